package jump

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"seance/internal/proc"
)

// window is a top-level window, and the process that says it is its own, or 0.
type window struct {
	id  uint32
	pid int
}

// windowOf picks the window of the nearest of these processes that has any, or returns 0. WINDOWID
// only tells one process's windows apart, or names one that has no owner: a terminal that does not
// set it passes on that of the terminal which opened it.
func windowOf(lineage []proc.ID, windowID uint32, windows []window) uint32 {
	if slices.Contains(windows, window{id: windowID}) {
		return windowID
	}
	for _, ancestor := range lineage {
		own := slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return w.pid != ancestor.PID })
		switch {
		case slices.Contains(own, window{windowID, ancestor.PID}):
			return windowID
		case len(own) == 1:
			return own[0].id
		case len(own) > 1:
			return 0
		}
	}
	return 0
}

func (t terminal) raiseOnX11() bool {
	name := t.occupant.Getenv("DISPLAY")
	if !strings.HasPrefix(name, ":") { // A forwarded display's windows are another machine's processes.
		return false
	}
	raised := make(chan bool, 1)
	go func() { raised <- t.raiseOnDisplay(name) }() // The library takes no deadline.
	select {
	case done := <-raised:
		return done
	case <-time.After(patience):
		return false
	}
}

func (t terminal) raiseOnDisplay(name string) bool {
	xgb.Logger.SetOutput(io.Discard)
	conn, err := xgb.NewConnDisplay(name)
	if err != nil {
		return false
	}
	defer conn.Close()
	screens := xproto.Setup(conn).Roots
	if conn.DefaultScreen >= len(screens) {
		return false
	}
	d := display{conn, screens[conn.DefaultScreen].Root}
	ids := d.numbers(d.root, "_NET_CLIENT_LIST")
	managed := len(ids) > 0
	if !managed {
		ids = d.visible()
	}
	windows := make([]window, len(ids))
	for at, id := range ids {
		windows[at].id = id
		for _, pid := range d.numbers(xproto.Window(id), "_NET_WM_PID") {
			windows[at].pid = int(pid)
		}
	}
	windowID, _ := strconv.ParseUint(t.occupant.Getenv("WINDOWID"), 10, 32)
	chosen := xproto.Window(windowOf(proc.Lineage(t.occupant.PID), uint32(windowID), windows))
	switch {
	case chosen == 0:
		return false
	case managed:
		return d.activate(chosen) == nil
	}
	xproto.ConfigureWindow(conn, chosen, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	return xproto.SetInputFocusChecked(conn, xproto.InputFocusParent, chosen, xproto.TimeCurrentTime).Check() == nil
}

type display struct {
	conn *xgb.Conn
	root xproto.Window
}

func (d display) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(d.conn, true, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return xproto.AtomNone
	}
	return reply.Atom
}

// numbers returns a property that is a list of 32-bit values, or nothing.
func (d display) numbers(of xproto.Window, property string) (values []uint32) {
	const most = 4096
	reply, err := xproto.GetProperty(d.conn, false, of, d.atom(property), xproto.GetPropertyTypeAny, 0, most).Reply()
	if err != nil || reply == nil || reply.Format != 32 {
		return nil
	}
	for at := range reply.ValueLen {
		values = append(values, xgb.Get32(reply.Value[4*at:]))
	}
	return values
}

// visible returns the top-level windows of a display that has no window manager to list them.
func (d display) visible() (ids []uint32) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil || tree == nil {
		return nil
	}
	for _, child := range tree.Children {
		if is, _ := xproto.GetWindowAttributes(d.conn, child).Reply(); is != nil && is.MapState == xproto.MapStateViewable {
			ids = append(ids, uint32(child))
		}
	}
	return ids
}

// activate asks as a pager does, which window managers take for the user's own wish.
func (d display) activate(chosen xproto.Window) error {
	const fromPager, allDesktops = 2, 0xFFFFFFFF
	if desktop := d.numbers(chosen, "_NET_WM_DESKTOP"); len(desktop) == 1 && desktop[0] != allDesktops {
		_ = d.ask(d.root, "_NET_CURRENT_DESKTOP", desktop[0]) // Most managers go there unasked.
	}
	return d.ask(chosen, "_NET_ACTIVE_WINDOW", fromPager)
}

func (d display) ask(about xproto.Window, request string, value uint32) error {
	event := xproto.ClientMessageEvent{
		Format: 32, Window: about, Type: d.atom(request), Data: xproto.ClientMessageDataUnionData32New([]uint32{value, 0, 0, 0, 0}),
	}
	const toManager = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
	return xproto.SendEventChecked(d.conn, false, d.root, toManager, string(event.Bytes())).Check()
}
