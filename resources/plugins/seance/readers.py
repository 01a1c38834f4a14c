"""Finds who reads our events: the wrapper above us, or else a reporter that we start."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

ORDERS = "orders"  # The pipe, in a session's folder, that leads back to us.


def open_wrapper() -> tuple[int, str] | None:
    """Opens the wrapper's pipe and names the one for orders, if this process is the Hermes that it runs.

    Tools, daemons and other Hermeses inherit the environment. Most are in another terminal
    session; the rest were started by the process that holds the pipe, which leaves its mark.
    """
    me = str(os.getpid())
    if os.environ.get("SEANCE_SID") != str(os.getsid(0)) or os.environ.get("SEANCE_HOLDER", me) != me:
        return None
    try:
        fd = os.open(os.environ["SEANCE_PIPE"], os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except (KeyError, OSError):
        return None
    os.environ["SEANCE_HOLDER"] = me
    return fd, os.path.join(os.path.dirname(os.environ["SEANCE_PIPE"]), ORDERS)


def mark_descendants() -> None:
    """Lets a tool be known as ours once it is an orphan, since with no wrapper nobody adopts it.

    The mark is our process and not the row, which does not exist yet, and changes with the reporter.
    """
    marks = os.environ.get("SEANCE_REPORTED", "").split()
    if str(os.getpid()) not in marks:
        os.environ["SEANCE_REPORTED"] = " ".join([*marks, str(os.getpid())])


def start_reporter() -> tuple[int, subprocess.Popen[bytes]]:
    """Starts `seance report`, and returns its pipe. It prints its folder, and ends when this process does."""
    plugin = Path(__file__).parent
    binary = os.fsdecode((plugin / "seance-path").read_bytes())
    reading, writing = os.pipe()
    try:
        reporter = subprocess.Popen(
            [binary, "report", str(os.getpid()), str(plugin.parent.parent)],
            stdin=reading,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        os.close(writing)
        raise
    finally:
        os.close(reading)
    os.set_blocking(writing, False)
    return writing, reporter


def await_orders_path(reporter: subprocess.Popen[bytes]) -> str | None:
    if reporter.stdout is None:
        return None
    with reporter.stdout:
        folder = os.fsdecode(reporter.stdout.readline()).rstrip("\n")
    return os.path.join(folder, ORDERS) if folder else None
