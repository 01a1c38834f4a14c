package remote

import "os"

// IsLogin reports whether the user came by SSH, and so is not at this machine's desktop.
func IsLogin() bool {
	return os.Getenv("SSH_CONNECTION") != "" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == ""
}
