#!/bin/sh
# Fails once, naming all that a tier of the tests lacks: needs.sh unit | test | test-system
# packages.txt has a line for each Debian package of the last tier, with a program or file that it brings.
tier=$1 missing=

has() { command -v "$1" > /dev/null; }
lack() { missing="$missing
  $1"; }

has go || lack 'Go: https://go.dev/dl'

if [ "$tier" != unit ]; then
	python3 -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2> /dev/null ||
		lack 'Python 3.11 to 3.13 as python3, for Hermes: apt install python3'
	python3 -c 'import ensurepip, venv' 2> /dev/null || lack "Python's venv module: apt install python3-venv"
	node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2> /dev/null ||
		lack "Node 20 or later, for Hermes's TUI: https://nodejs.org"
	has bash || lack 'bash: apt install bash'
fi

if [ "$tier" = test-system ]; then
	has npm || lack 'npm, to fetch Codex: https://nodejs.org'
	packages=
	while read -r package program; do
		[ -f "$program" ] || has "$program" || packages="$packages $package"
	done < "$(dirname "$0")/packages.txt"
	[ -z "$packages" ] || lack "Debian's packages: apt install$packages"
	if [ "$(id -u)" != 0 ]; then
		lack 'root, for mounts and a second user: run it with sudo'
	elif has unshare && ! "$(dirname "$0")/isolated.sh" true; then
		lack 'a PID namespace: in a container, add --privileged'
	fi
fi

if [ -n "$missing" ]; then
	echo "make $tier needs:$missing" >&2
	exit 1
fi
