"""The way back: reads a session's orders from a named pipe, only while there is something to order."""

from __future__ import annotations

import contextlib
import json
import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass

from . import trace
from .internals import Applied

LINE_LIMIT = 1 << 16
# Hermes fires a hook a moment before it is ready for the answer.
PATIENCE = 3.0


@dataclass
class Order:
    id: str
    handle: str  # Names a prompt or a turn. Only the session's memory has it.
    turn_id: str
    text: str
    give_up: float


class Orders:
    """All but expect and forget belong to the watching thread, or to whoever is about to start it."""

    def __init__(self) -> None:
        self.path: str | None = None
        self.fd: int | None = None
        self.unfinished = b""
        self.waiting: list[Order] = []
        self.expected: dict[str, Callable[[Order], Applied]] = {}

    def expect(self, handle: str, apply: Callable[[Order], Applied]) -> None:
        self.expected[handle] = apply

    def forget(self, handle: str) -> None:
        self.expected.pop(handle, None)

    def listen(self) -> None:
        """Opens the pipe, also anew if someone has deleted it."""
        if self.fd is not None and os.fstat(self.fd).st_nlink == 0:
            self.close()
        if self.fd is not None or self.path is None:
            return
        with contextlib.suppress(OSError):
            # As a writer too, so that the pipe does not end each time that a writer does.
            self.fd = os.open(self.path, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW)
            if not stat.S_ISFIFO(os.fstat(self.fd).st_mode):
                self.close()

    def close(self) -> None:
        fd, self.fd, self.unfinished = self.fd, None, b""
        if fd is not None:
            os.close(fd)

    def read(self) -> bool:
        """Takes in one bufferful, and returns whether it held only orders."""
        if self.fd is None:
            return True
        try:
            *lines, rest = (self.unfinished + os.read(self.fd, LINE_LIMIT)).split(b"\n")
        except BlockingIOError:
            return True
        self.unfinished = rest[-LINE_LIMIT:]
        sound = len(rest) < LINE_LIMIT
        for line in [line for line in lines if line][:16]:
            try:
                fields = json.loads(line)
                texts = [str(fields[name]) for name in ("order", "handle", "turn_id", "text")]
            except (ValueError, LookupError, TypeError, RecursionError):
                sound = False
                continue
            self.waiting.append(Order(texts[0], texts[1], texts[2], texts[3], time.monotonic() + PATIENCE))
        return sound

    def carry_out(self) -> list[tuple[Order, Applied]]:
        """Returns the orders that could not be applied. Of the rest, Hermes's own hooks will tell."""
        refused: list[tuple[Order, Applied]] = []
        waiting, self.waiting = self.waiting, []
        for order in waiting:
            applied = Applied.UNABLE
            with trace.contained:
                apply = self.expected.get(order.handle)
                applied = apply(order) if apply else Applied.LATE
            if applied is Applied.NOT_YET and time.monotonic() < order.give_up:
                self.waiting.append(order)
            elif applied is not Applied.YES:
                refused.append((order, applied))
        return refused
