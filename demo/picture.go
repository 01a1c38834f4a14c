package main

import (
	"fmt"
	"html"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"

	"seance/internal/lab"
	"seance/status"
)

const columns, rows = 100, 27

func drawPictures(l *lab.Lab, folder string) {
	l.Configure("", "agent: {api_max_retries: 1}\n")
	l.Configure("timeout: 600", "timeout: 60") // Hermes's default.
	l.Model.Priced.Store(true)
	for _, work := range []struct {
		folder, branch, title, prompt string
		state                         status.State
		detail                        string
	}{
		{"docs", "main", "Release notes", "do say The changelog is up to date.", status.Idle, ""},
		{"billing", "main", "Refund webhooks", "do http 401", status.Idle, "Failed"},
		{"web", "dark-mode", "Dark mode", "do run sleep 600", status.Running, "terminal"},
		{"search", "ranking", "Tune the ranking", "do hold forever", status.Running, ""},
		{"orders/api", "index", "Index the orders", "do say Should I apply it to production?", status.Idle, ""},
		{"infra", "staging", "Set up staging", "do ask Which region?", status.NeedsInput, ""},
		{"api", "cleanup", "Squash migrations", "do run rm -rf ./migrations", status.NeedsInput, ""},
	} {
		folder := "src/" + work.folder
		l.Write(folder+"/.git/HEAD", "ref: refs/heads/"+work.branch+"\n")
		// It gets its folder's name last, since the lab tells sessions apart by name.
		s := l.Watch(work.title, "sh", "-c", "cd "+folder+" && exec hermes")
		l.Run("seance", "send", "--raw", work.title, "/title "+work.title)
		l.Run("seance", "send", work.title, work.prompt)
		row := s.AwaitState(work.state, work.detail)
		l.Run("seance", "rename", row.ID, filepath.Base(folder))
	}
	l.Run("seance", "read", "docs", "billing")
	size := fmt.Sprintf("stty cols %d rows %d; ", columns, rows)
	ps := l.Start("sh", "-c", size+"echo '$ seance ps'; seance ps").Finish()
	top := l.Start("sh", "-c", size+"exec seance top")
	top.Await("api:")
	top.Press("j")
	l.Until("top to settle", func() bool {
		return strings.Contains(top.Text(), "Allow once") && strings.Contains(top.Text(), "% CPU")
	}, top.Text)
	l.Check(os.WriteFile(filepath.Join(folder, "ps.svg"), svg(ps, strings.Count(ps, "\n")), 0o644))
	l.Check(os.WriteFile(filepath.Join(folder, "top.svg"), svg(top.Output(), rows), 0o644))
}

// svg draws a terminal's output, light or dark as the viewer prefers.
func svg(output string, lines int) []byte {
	const cellWidth, cellHeight, margin = 8.4, 18, 14
	screen := vt.NewEmulator(columns, rows)
	_ = screen.InputPipe().(io.Closer).Close()
	_, _ = screen.WriteString(output)
	picture := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="DejaVu Sans Mono, Menlo, monospace" font-size="14">
<style>rect{fill:#fff} g{fill:#1f2328} @media (prefers-color-scheme: dark){rect{fill:#16181d} g{fill:#e6e6e6}}</style>
<rect width="100%%" height="100%%" rx="8"/><g>
`, columns*cellWidth+2*margin, lines*cellHeight+2*margin)
	for y := range lines {
		for x := 0; x < columns; {
			start, style, word := x, screen.CellAt(x, y).Style, ""
			for ; x < columns && screen.CellAt(x, y).Content != " " && screen.CellAt(x, y).Style.Equal(&style); x++ {
				word += screen.CellAt(x, y).Content
			}
			x = max(x, start+1)
			if word != "" {
				picture = fmt.Appendf(picture, `<text x="%.1f" y="%d"%s>%s</text>`, margin+float64(start)*cellWidth, margin+y*cellHeight+13, attributes(style), html.EscapeString(word))
			}
		}
		picture = append(picture, '\n')
	}
	return append(picture, "</g></svg>\n"...)
}

func attributes(style uv.Style) (text string) {
	if style.Fg != nil {
		rgb := color.RGBAModel.Convert(style.Fg).(color.RGBA)
		text += fmt.Sprintf(` fill="#%02x%02x%02x"`, rgb.R, rgb.G, rgb.B)
	}
	if style.Attrs&uv.AttrBold != 0 {
		text += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		text += ` opacity=".6"`
	}
	return text
}
