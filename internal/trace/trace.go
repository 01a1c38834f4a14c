// Package trace appends lines to the file that SEANCE_DEBUG names. The plugin writes there too.
package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const variable = "SEANCE_DEBUG"

// file is nil unless tracing is on. The variable is made absolute, since Hermes may change folder.
var file = sync.OnceValue(func() *os.File {
	if os.Getenv(variable) == "" {
		return nil
	}
	path, _ := filepath.Abs(os.Getenv(variable))
	_ = os.Setenv(variable, path)
	opened, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		fmt.Fprintf(os.Stderr, "seance: cannot trace to %s: %v\n", variable, err)
	}
	return opened
})

// Printf writes one line for an actor, such as the wrapper. Lines hold no keys, prompts or replies.
func Printf(actor, format string, args ...any) {
	if out := file(); out != nil {
		fmt.Fprintf(out, "%s %s[%d] %s\n", time.Now().Format("15:04:05.000000"), actor, os.Getpid(), fmt.Sprintf(format, args...))
	}
}
