// Command fetch installs the real programs that the tests run.
package main

import (
	"flag"
	"fmt"
	"os"

	"seance/internal/lab"
)

func main() {
	system := flag.Bool("system", false, "fetch for `make test-system`")
	flag.Parse()
	if err := lab.Fetch(*system); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
