package hermes

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"seance/pty"
	"seance/status"
)

// scene is one step of a recording of real Hermes, made by internal/lab/capture.
type scene struct {
	name    string
	columns int
	touch   pty.Touch
	output  string
}

// meanings lists what each scene may be read as.
var meanings = map[string][]string{
	"fresh":      {"idle typable"},
	"idle":       {"idle typable"},
	"cleared":    {"idle typable"},
	"skin":       {"idle typable"},
	"narrow":     {"idle typable"},
	"forgery":    {"idle typable"},
	"draft":      {"idle typable draft"},
	"long draft": {"idle typable draft", "typable draft"}, // The classic prompt scrolls away.
	"busy":       {"running typable"},
	"approval":   {"needs_input approval"},
	"question":   {"needs_input question"},
	"password":   {"needs_input password"},
	"dialog":     {"needs_input question"},
}

func meaning(reading Reading) string {
	words := fmt.Sprint(reading.State, " ", reading.Ask)
	if reading.Typable {
		words += " typable"
	}
	if reading.Draft {
		words += " draft"
	}
	return strings.Join(strings.Fields(words), " ")
}

func load(t *testing.T, path string) (scenes []scene) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := os.Open(path)
	check(err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	check(err)
	content, err := io.ReadAll(unpacked)
	check(err)
	for line := range strings.Lines(string(content)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		columns, err := strconv.Atoi(fields[1])
		check(err)
		touch, err := strconv.Atoi(fields[2])
		check(err)
		output, err := strconv.Unquote(fields[3])
		check(err)
		scenes = append(scenes, scene{fields[0], columns, pty.Touch(touch), output})
	}
	return scenes
}

// replay feeds each recording in pieces of at most this size, and reads the screen after each.
func replay(t *testing.T, pieceSize int, check func(t *testing.T, before, now scene, whole bool, reading Reading)) {
	paths, _ := filepath.Glob("testdata/*/*.gz")
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, "testdata/"), func(t *testing.T) {
			t.Parallel()
			var reader Reader
			var before scene
			screen := pty.NewScreen()
			for _, now := range load(t, path) {
				screen.Resize(now.columns, 30)
				for left := now.output; left != ""; {
					piece := left[:min(pieceSize, len(left))]
					left = left[len(piece):]
					screen.Feed([]byte(piece))
					check(t, before, now, left == "", reader.Read(screen.Snapshot(), now.touch))
				}
				before = now
			}
		})
	}
}

func misread(t *testing.T, now scene, reading Reading) {
	t.Helper()
	t.Errorf("%q reads as %q, with the cursor after %q:\n%s", now.name, meaning(reading), reading.Shot.BeforeCursor, strings.Join(reading.Shot.Lines, "\n"))
}

func TestCapturedScreensAreReadRight(t *testing.T) {
	replay(t, 1<<20, func(t *testing.T, _, now scene, _ bool, reading Reading) {
		if !slices.Contains(meanings[now.name], meaning(reading)) {
			misread(t, now, reading)
		}
	})
}

func TestAHalfDrawnScreenInventsNoPromptAndTeachesNothingWrong(t *testing.T) {
	asks := func(s scene) bool { return s.name != "" && strings.HasPrefix(meanings[s.name][0], "needs_input") }
	replay(t, 211, func(t *testing.T, before, now scene, whole bool, reading Reading) {
		invented := reading.State == status.NeedsInput && !asks(before) && !asks(now)
		if invented || whole && !slices.Contains(meanings[now.name], meaning(reading)) {
			misread(t, now, reading)
		}
	})
}
