package hermes

import (
	"strings"
	"testing"
)

func TestAServiceIsKnownByItsProgramAndSubcommand(t *testing.T) {
	for line, want := range map[string]string{
		"/v/bin/python3.11|-m|hermes_cli.main|--profile|default|gateway|run|--quiet": "gateway",
		"/v/bin/python|/v/bin/hermes|gateway":                                        "gateway",
		"/F/Python|-X|utf8|/v/bin/hermes|gateway|-p|work|run":                        "gateway",
		"python3|-I|-c|from hermes_cli.main import main; main()|gateway|run":         "gateway",
		"python|-m|gateway.run":                                                      "gateway",
		"python|/src/hermes_cli/main.py|gateway|run":                                 "gateway",
		"/bin/sh|/bin/hermes|gateway|run":                                            "gateway",
		"hermes|serve|--port|1":                                                      "dashboard",
		"hermes|--profile=x|dashboard":                                               "dashboard",

		"tail|-f|/home/u/.hermes/logs|gateway":          "",
		"grep|-r|gateway.run|.":                         "",
		"sh|-c|sleep 9|hermes|gateway|run":              "",
		"sh|-c|hermes|gateway":                          "",
		"python|-c|import time|hermes|gateway|run":      "",
		"python|/home/u/.hermes/tool.py|gateway":        "",
		"python|-m|http.server|hermes_cli.main|gateway": "",
		"hermes|chat|-q|gateway":                        "",
		"hermes|-z|gateway":                             "",
		"hermes|-p|gateway":                             "",
		"hermes|gateway|status":                         "",
		"python|-m":                                     "",
		"":                                              "",
	} {
		if got := Service(strings.Split(line, "|")); got != want {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	}
}
