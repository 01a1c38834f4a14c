package hermes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheChoiceOfProfile(t *testing.T) {
	home := t.TempDir()
	root := filepath.Join(home, ".hermes")
	t.Setenv("HOME", home)
	_ = os.Mkdir(root, 0o700)
	_ = os.WriteFile(filepath.Join(root, "active_profile"), []byte("active\n"), 0o600)
	for _, test := range []struct{ variable, args, want string }{
		{"", "", root + "/profiles/active"},
		{"", "chat -p a", root + "/profiles/a"},
		{"", "--profile=default", root},
		{"", "-z -p a", root + "/profiles/active"},
		{"", "-- -p a", root + "/profiles/active"},
		{"", "-p ../a", root + "/profiles/active"},
		{root + "/profiles/b", "", root + "/profiles/b"},
		{home + "/else", "-p c", home + "/else/profiles/c"},
	} {
		t.Setenv("HERMES_HOME", test.variable)
		if got := ChosenProfile(strings.Fields(test.args)).Home; got != test.want {
			t.Errorf("%+v gave %s", test, got)
		}
	}
}
