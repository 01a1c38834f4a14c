package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"seance/internal/lab"
	"seance/internal/proc"
)

// total sums a field of /proc status files, over the wrapper and its monitor.
func total(l *lab.Lab, wrapper int, files, field string) (sum float64) {
	table, err := proc.Snapshot()
	l.Check(err)
	for _, pid := range []int{wrapper, table.Children(proc.Identify(wrapper))[0].PID} {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, files))
		for _, path := range paths {
			for _, match := range regexp.MustCompile(field+`:\s*(\d+)`).FindAllStringSubmatch(l.Read(path), -1) {
				value, _ := strconv.ParseFloat(match[1], 64)
				sum += value
			}
		}
	}
	return sum
}

func footprint(t lab.T) {
	if runtime.GOOS != "linux" {
		show("Memory and wake-ups", "measured on Linux only")
		return
	}
	l := lab.NewStandIn(t)
	l.Run("hermes", "true")
	l.Write("flood", floodOf(100<<20, true))
	// The flood is mostly skipped. The trickle is slow enough for every byte to be drawn.
	l.Script("bin/hermes", `stty raw -echo; printf "$1@"; while head -c1 > /dev/null; do
cat flood; for i in $(seq 150); do head -c 20000 flood; sleep 0.02; done; printf '~'; done`)
	for screen, enter := range map[string]string{"main": "", "alternate": `\033[?1049h`} {
		line := dial(l, "hermes", enter)
		wrapper := line.command.Process.Pid
		var megabytes [2]float64
		for i := range megabytes {
			line.press("f")
			line.await('~')
			time.Sleep(time.Second)
			megabytes[i] = total(l, wrapper, "status", "RssAnon") / 1024
		}
		show("Memory, "+screen+" screen (MB anonymous)", "%.1f after 100 MB, %.1f after 200 MB  %s", megabytes[0], megabytes[1], target(max(megabytes[0], megabytes[1]) <= 12, "12 MB"))
		if enter == "" {
			time.Sleep(5 * time.Second)
			before := total(l, wrapper, "task/*/status", "ctxt_switches")
			time.Sleep(10 * time.Second)
			wakeUps := total(l, wrapper, "task/*/status", "ctxt_switches") - before
			show("Wake-ups of an idle session in 10 s", "%.0f  %s", wakeUps, target(wakeUps == 0, "none"))
		}
		line.hangUp()
	}
	hugeTerminal(l)
}

// hugeTerminal fills every cell of both screens, slowly enough for all of it to be drawn.
func hugeTerminal(l *lab.Lab) {
	l.Write("rows", strings.Repeat("\x1b[31m─\x1b[m"+strings.Repeat("word ", 199)+"日本", 10))
	l.Script("bin/hermes", `stty raw -echo; for screen in '' '\033[?1049h'; do printf "$screen"
for i in $(seq 60); do cat rows; sleep 0.02; done; done; printf @; exec cat`)
	line := dialSized(l, 1000, 300, "hermes")
	defer line.hangUp()
	time.Sleep(time.Second)
	megabytes := total(l, line.command.Process.Pid, "status", "RssAnon") / 1024
	show("Memory, 1000×300 terminal (MB anonymous)", "%.1f  %s", megabytes, target(megabytes <= 30, "30 MB"))
}
