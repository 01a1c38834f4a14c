#!/bin/sh
# Runs a command in a PID namespace, where no signal of a test's can reach another process. The
# shell stays as the first process, to reap orphans.
exec unshare --pid --fork --mount-proc --kill-child sh -c '"$@"; exit $?' sh "$@"
