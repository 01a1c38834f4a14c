package main

import (
	"fmt"
	"regexp"
	"strings"

	"seance/internal/lab"
)

func setUp(t lab.T) {
	l := lab.New(t)
	l.Env["SHELL"] = "/bin/bash"
	small := l.Read(".hermes/config.yaml")
	for _, settings := range []int{0, 2000, 40_000} {
		config := small
		for i := range settings {
			config += fmt.Sprintf("setting_%d: [one, two] # A comment.\n", i)
		}
		l.Write(".hermes/config.yaml", config)
		m := alternating(3, timed(l, "seance", "install", "--headroom"), timed(l, "seance", "uninstall"))
		show(fmt.Sprintf("install, uninstall; a %d KB config (ms)", len(config)/1000), "%.0f, %.0f", m[0], m[1])
	}
	l.Write(".hermes/config.yaml", small+"tool_output: {max_bytes: 100000}\n")
	l.Headroom()
	l.Run("seance", "install", "--headroom")
	show("doctor, which starts Hermes (ms)", "%.0f", alternating(3, timed(l, "seance", "doctor"))[0])

	for _, lines := range []int{400, 12_000} {
		l.Run("hermes", "-z", fmt.Sprint("do run seq ", lines))
		hashes := regexp.MustCompile(`ccr:\w+`).FindAllString(fmt.Sprint(l.Model.Requests()), -1)
		marker := hashes[len(hashes)-1]
		const throughTool = `
import runpy, statistics, sys, timeit
retrieve = runpy.run_path(".hermes/plugins/headroom_retrieve/__init__.py")["retrieve"]
print(round(statistics.median(timeit.repeat(lambda: retrieve({"hash": sys.argv[1]}), number=1, repeat=15)) * 1e3, 1))`
		show(fmt.Sprintf("retrieve %d KB (ms)", len(l.Run("seance", "retrieve", marker))/1000), "the command %.1f, the tool %s",
			alternating(15, timed(l, "seance", "retrieve", marker))[0], strings.TrimSpace(l.Run("python", "-c", throughTool, marker)))
	}
}
