package usercommand

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seance/status"
)

func TestTextReachesTheCommandAsText(t *testing.T) {
	const hostile = `$(touch ran); "quoted" 'too'`
	t.Chdir(t.TempDir())
	script := `printf '%s\n' "$TITLE" > heard; cat >> heard`
	if err := Run(t.Context(), []string{"sh", "-c", script}, status.Row{Name: hostile}, "TITLE="+hostile); err != nil {
		t.Fatal(err)
	}
	heard, _ := os.ReadFile("heard")
	title, encoded, _ := strings.Cut(string(heard), "\n")
	var row status.Row
	if err := json.Unmarshal([]byte(encoded), &row); err != nil || title != hostile || row.Name != hostile {
		t.Errorf("the command heard %q: %v", heard, err)
	}
	if files, _ := filepath.Glob("*"); len(files) != 1 {
		t.Errorf("the text was run, and left %q", files)
	}
}

func TestAFailureIsReported(t *testing.T) {
	for _, program := range []string{"false", filepath.Join(t.TempDir(), "missing")} {
		if Run(t.Context(), []string{program}, status.Row{}) == nil {
			t.Errorf("%s passed for a success", program)
		}
	}
}
