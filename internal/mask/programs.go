package mask

import (
	"path"
	"slices"
	"strings"
)

// role is what a program does with its arguments. A later role outweighs an earlier one.
type role int

const (
	unknown   role = iota
	fileTool       // They name files or patterns.
	runner         // They may be a command.
	shell          // The one after -c is a script.
	evaluator      // Each is part of a script.
)

func roleOf(program string) role {
	switch path.Base(program) {
	case "rm", "rmdir", "mv", "cp", "ln", "dd", "cat", "ls", "cd", "mkdir", "touch", "chmod", "chown", "shred", "truncate", "tee",
		"tar", "grep", "rg", "sed", "awk", "head", "tail", "diff", "kill", "pkill", "killall", "reboot", "shutdown", "mkfs", "delete":
		return fileTool
	case "sudo", "doas", "env", "exec", "xargs", "nohup", "nice", "timeout", "setsid", "chroot", "find", "command", "docker", "podman":
		return runner
	case "sh", "bash", "zsh", "dash", "ksh", "fish", "su", "runuser", "flock":
		return shell
	case "eval", "ssh", "watch", "trap", "tmux", "screen", "parallel":
		return evaluator
	}
	return unknown
}

// programOf returns the name of the program that a command runs, with or without sudo.
func programOf(words []word) string {
	for _, w := range words {
		if w.text != "sudo" && !strings.HasPrefix(w.text, "-") {
			return path.Base(w.text)
		}
	}
	return ""
}

// destroys reports whether a command's arguments say what will be lost, and so hold no secret.
func destroys(words []word) bool {
	return slices.Contains([]string{"rm", "rmdir", "mv", "shred", "truncate", "dd", "chmod", "chown"}, programOf(words))
}

// isShell reports whether a command runs what it reads.
func isShell(words []word) bool { return len(words) <= 3 && roleOf(programOf(words)) == shell }

// runsText reports whether a command could run what another has printed, from a pipe or a file.
func runsText(words []word) bool {
	return slices.Contains([]string{".", "source"}, programOf(words)) || slices.ContainsFunc(words, func(w word) bool { return roleOf(w.text) >= shell })
}

func prints(words []word) bool { return slices.Contains([]string{"echo", "printf"}, programOf(words)) }

// client says how a program takes a password, other than by a flag with a telling name.
type client struct {
	flags []string
	// joined is set where `-p word` asks for the password, and only `-pword` gives it.
	joined bool
	// afterUser holds the characters that end the user's name, where the flag takes both.
	afterUser   string
	runsAnother bool
}

func (c client) equals(other client) bool {
	return slices.Equal(c.flags, other.flags) && c.joined == other.joined && c.afterUser == other.afterUser && c.runsAnother == other.runsAnother
}

// clientAt returns the client that these words start with.
func clientAt(words []word) (client, bool) {
	flags := func(names ...string) (client, bool) { return client{flags: names}, true }
	name := path.Base(words[0].text)
	for _, family := range []string{"mysql", "mariadb", "mongo", "ldap", "mosquitto", "7z"} {
		if strings.HasPrefix(name, family) && isName(name) {
			name = family
		}
	}
	switch name {
	case "mysql", "mariadb", "7z", "rar", "unrar":
		return client{flags: []string{"-p"}, joined: true}, true
	case "sshpass":
		return client{flags: []string{"-p"}, runsAnother: true}, true
	case "login", "mongo", "twine", "cqlsh", "useradd", "usermod", "rabbitmqadmin", "cypher-shell":
		return flags("-p")
	case "sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto":
		return flags("-P")
	case "redis-cli", "valkey-cli":
		return flags("-a")
	case "ldap":
		return flags("-w")
	case "security":
		return flags("-w", "-p", "-P")
	case "ssh-keygen":
		return flags("-N", "-P")
	case "openssl":
		return flags("-k", "-K")
	case "secret":
		return flags("-b", "--body")
	case "vault", "cargo":
		return flags("login", "unseal")
	case "snmpwalk", "snmpget", "snmpset":
		return flags("-A", "-X", "-c")
	case "curl", "http", "https", "xh":
		return client{flags: []string{"-u", "-U", "--user", "--proxy-user", "-a", "--cert"}, afterUser: ":"}, true
	case "smbclient", "rpcclient":
		return client{flags: []string{"-U", "--user"}, afterUser: "%"}, true
	case "lftp":
		return client{flags: []string{"-u"}, afterUser: ",:"}, true
	case "sqlplus":
		return client{flags: []string{"sqlplus", "-s", "-S"}, afterUser: "/"}, true
	case "htpasswd":
		// With -b, the password follows the user's name, and ends the command.
		if len(words) > 3 && strings.HasPrefix(words[1].text, "-") && strings.Contains(words[1].text, "b") {
			return flags(words[len(words)-2].text)
		}
	}
	return client{}, false
}

// secret locates the password that the word holds, as a flag's value or joined to the flag.
func (c client) secret(previous string, w word) []span {
	for _, flag := range c.flags {
		short := len(flag) == 2 && flag[0] == '-'
		// curl's flags are often run together: -sSu.
		grouped := short && c.afterUser != "" && len(previous) > 2 && previous[0] == '-' && previous[1] != '-' && previous[len(previous)-1] == flag[1]
		switch {
		case (previous == flag || grouped) && !c.joined && !strings.HasPrefix(w.text, "-"):
			return c.password(w, 0)
		case strings.HasPrefix(w.text, flag+"="):
			return c.password(w, len(flag)+1)
		case short && strings.HasPrefix(w.text, flag):
			return c.password(w, len(flag))
		}
	}
	return nil
}

func (c client) password(w word, start int) []span {
	if c.afterUser == "" {
		return w.from(start)
	}
	user := strings.IndexAny(w.text[start:], c.afterUser)
	if user < 0 || strings.HasPrefix(w.text[start+user:], "://") {
		return nil
	}
	return w.from(start + user + 1)
}

// readsSecret reports whether a command takes a password on its standard input.
func readsSecret(words []word) bool {
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(w word) bool { return slices.Contains(wanted, w.text) })
	}
	return has("--password-stdin", "--with-token", "--passphrase-fd", "chpasswd", "passwd") || has("sudo") && has("-S", "-kS", "-Sk") ||
		has("secret") && has("set", "put", "create")
}
