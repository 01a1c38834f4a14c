package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"seance/internal/text"
)

const (
	socketNameLength = 16
	// folderLimit keeps a socket's path, with the 17 bytes that ssh adds at first, within macOS's 104.
	folderLimit = 103 - 17 - socketNameLength - 1
)

// sharedSocket returns where ssh may keep the connection to a host for the next call, or "" if
// that is the user's to say, or cannot be private.
func sharedSocket(ctx context.Context, host string) string {
	var settings, log bytes.Buffer
	ask := exec.CommandContext(ctx, "ssh", "-G", "-v", "-T", "--", host)
	ask.Stdout, ask.Stderr = &settings, &log
	ask.WaitDelay = time.Second
	if ask.Run() != nil || userDecides(settings.String(), log.String()) {
		return ""
	}
	folder := socketFolder(os.Getenv("XDG_RUNTIME_DIR"), os.TempDir(), "/tmp")
	if folder == "" {
		return ""
	}
	// Named after all the settings, so that a changed one never meets the old connection.
	sum := sha256.Sum256(settings.Bytes())
	return filepath.Join(folder, hex.EncodeToString(sum[:socketNameLength/2]))
}

// sharingOptions forward nothing, since the connection outlives the command, and would keep the
// user's ports and agent with it.
func sharingOptions(socket string) []string {
	return []string{
		"-S", socket, "-o", "ControlMaster=auto", "-o", "ControlPersist=60", "-o", "ServerAliveInterval=5",
		"-o", "ClearAllForwardings=yes", "-o", "ForwardAgent=no",
	}
}

// userDecides reads the output of `ssh -G -v`. A refusal to share looks like the default there,
// so it is sought in the files that ssh read.
func userDecides(settings, log string) bool {
	if strings.Contains(settings, "\ncontrolpath ") {
		return true
	}
	refusal := regexp.MustCompile(`(?im)^\s*control(master[\s=]+"?(no|false)|path[\s=]+"?none)\b`)
	for line := range strings.Lines(log) {
		if path, read := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "debug1: Reading configuration data "); read {
			if content, _ := os.ReadFile(path); refusal.Match(content) {
				return true
			}
		}
	}
	return false
}

// socketFolder makes a private folder in the first parent that will do.
func socketFolder(parents ...string) string {
	for _, parent := range parents {
		folder := filepath.Join(parent, "seance-ssh-"+strconv.Itoa(os.Geteuid()))
		// ssh expands %, ~ and $ in a socket's path.
		if !filepath.IsAbs(folder) || len(folder) > folderLimit || text.ShellWord(folder) != folder {
			continue
		}
		_ = os.Mkdir(folder, 0o700) // Whoever made it, what matters is whose it is.
		info, err := os.Lstat(folder)
		if err == nil && info.IsDir() && info.Mode().Perm() == 0o700 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() {
			return folder
		}
	}
	return ""
}

// withoutSharingNotes drops what ssh says when it cannot share after all, and connects by itself.
func withoutSharingNotes(said string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(said)), func(line string) bool {
		return strings.HasPrefix(line, "ControlSocket ") || strings.HasPrefix(line, "mux_client_")
	}), "")
}
