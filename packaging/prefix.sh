#!/bin/sh
# Copies seance into a prefix, or takes it out: prefix.sh install PREFIX SEANCE | uninstall PREFIX
# The Séance app installs under the same names, so whatever is not ours is left as it is.
set -eu
action=$1 prefix=$2
binary=$prefix/lib/seance/seance
link=$prefix/bin/seance
target=../lib/seance/seance
shared='man/man1/seance.1 bash-completion/completions/seance zsh/site-functions/_seance fish/vendor_completions.d/seance.fish'

absent() { [ ! -e "$1" ] && [ ! -L "$1" ]; }

# Every build names its main package, in the record that Go puts into it.
our_program() {
	[ "$(readlink "$1")" = "$target" ] || { [ -f "$1" ] && LC_ALL=C grep -q "path$(printf '\t')seance/cmd/seance\$" "$1"; }
}

our_page() { [ -f "$1" ] && [ ! -L "$1" ] && grep -q -e '__seance_debug' -e '^seance \\- See which' "$1"; }

if [ "$action" = uninstall ]; then
	for program in "$link" "$binary"; do
		if our_program "$program"; then rm "$program"; fi
	done
	rmdir "$prefix/lib/seance" 2> /dev/null || true
	for page in $shared; do
		if our_page "$prefix/share/$page"; then rm "$prefix/share/$page"; fi
	done
	exit
fi

if ! absent "$binary" && ! our_program "$binary"; then
	echo "Cannot install: $binary is another program. Choose another PREFIX." >&2
	exit 1
fi
mkdir -p "$prefix/lib/seance" "$prefix/bin"
staged=$(mktemp -d "$prefix/lib/seance/.next.XXXXXX")
trap 'rm -rf "$staged"' EXIT

# Renamed into place, so that sessions which run the old binary are undisturbed.
install -m 755 "$3" "$staged/seance"
mv -f "$staged/seance" "$binary"
if absent "$link" || our_program "$link"; then
	ln -sf "$target" "$link"
else
	echo "Left $link, which is another program. seance passes it whatever is not one of its own commands."
fi

"$(dirname "$0")/share.sh" "$3" "$staged"
for page in $shared; do
	if absent "$prefix/share/$page" || our_page "$prefix/share/$page"; then
		mkdir -p "$(dirname "$prefix/share/$page")"
		mv -f "$staged/$page" "$prefix/share/$page"
	else
		echo "Left $prefix/share/$page, which is another program's."
	fi
done
