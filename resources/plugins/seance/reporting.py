"""Sends events from the hook itself, since Hermes may leave through os._exit at any moment."""

from __future__ import annotations

import contextlib
import os
import selectors
import threading
import time
from collections.abc import Callable
from typing import Any

from . import readers, trace
from .internals import Turn, current_context
from .orders import Orders
from .pipe import BACKLOG_LIMIT, Pipe

Event = dict[str, Any]

WATCH_EVERY = 0.02
RESTART_AFTER = 0.25

# An event that opens something stands until the one that closes it; the field pairs the two.
OPENS = {
    "prompt-submit": "turn_id",
    "pre-tool-use": "tool_call_id",
    "approval-request": "handle",
    "input-request": "request_id",
    "subagent-start": "child_session_id",
    "work-start": "key",
    "job-start": "key",
}
CLOSES = {
    "post-tool-use": "pre-tool-use",
    "approval-response": "approval-request",
    "input-resolved": "input-request",
    "subagent-stop": "subagent-start",
    "work-end": "work-start",
    "job-end": "job-start",
}


def pause(seconds: float, readable: int | None, writable: int | None) -> None:
    """Returns early once either file is ready."""
    # Some Macs' Pythons have no poll, and the default would cost a file each time round.
    selector = getattr(selectors, "PollSelector", selectors.SelectSelector)()
    try:
        for fd, event in ((readable, selectors.EVENT_READ), (writable, selectors.EVENT_WRITE)):
            if fd is not None:
                selector.register(fd, event)
        selector.select(seconds)
    except (OSError, ValueError):  # Another thread has closed one, or it is beyond select's range.
        time.sleep(seconds)


class Reporting:
    """What this process has open, and the one thread that watches it while there is any."""

    def __init__(self) -> None:
        self.pipe = Pipe()
        self.orders = Orders()
        self.on_turn_end: Callable[[str], None] = lambda _: None  # For an end that no hook tells of.
        self.begin()
        os.register_at_fork(after_in_child=self.forked)

    def begin(self) -> None:
        self.pid = os.getpid()
        self.lock = threading.RLock()
        self.turns: dict[str, Turn] = {}
        self.standing: dict[tuple[str, Any, Any], Event] = {}
        self.watching = False
        self.wrapped: bool | None = None  # Unknown until the first event.
        self.has_reporter = False
        self.declined = False

    def forked(self) -> None:
        self.begin()
        self.orders.close()
        self.decline()  # A copy of Hermes's memory is no Hermes.

    def begin_turn(self, turn_id: str) -> Turn:
        with self.lock:
            return self.turns.get(turn_id) or self.turns.setdefault(turn_id, Turn())

    def report(self, event: Event) -> bool:
        """Returns False if the event is of a turn that is not ours, or if nobody reads any."""
        with self.lock:
            if self.declined or not self.track(event):
                return False
            trace.line(event["event"])
            if self.wrapped is None:
                self.pipe.fd, self.orders.path = readers.open_wrapper() or (None, None)
                self.wrapped = self.pipe.fd is not None
            if not self.wrapped and not self.has_reporter:
                # Loading the plugin, or opening a conversation, is no reason for a row.
                if event["event"] != "prompt-submit":
                    return True
                readers.mark_descendants()
                threading.Thread(target=self.keep_reporter, name="seance-reporter", daemon=True).start()
                self.has_reporter = True
            event["pid"] = self.pid
            if self.pipe.size > BACKLOG_LIMIT:
                self.pipe.discard()
                self.repeat_what_stands()
            self.pipe.add(event)
            self.flush()
            return True

    def track(self, event: Event) -> bool:
        """Notes what the event opens or closes. Returns False if its turn is not one of ours."""
        name = event["event"]
        if name.startswith("input-") and (context := current_context()) is not None:
            # These name no turn, and their session id cannot be trusted.
            event.pop("session_id", None)
            event["turn_id"] = next((key for key, turn in self.turns.items() if turn.context is context), "?")
        turn_id = event.get("turn_id")
        if name == "prompt-submit" and turn_id:
            event["watched"] = self.begin_turn(turn_id).watched
        elif turn_id and turn_id not in self.turns and name != "refusal":
            return False
        if name in OPENS and (turn_id or name.endswith("-start") or "handle" in event):
            self.standing[name, turn_id, event.get(OPENS[name])] = event
        elif opener := CLOSES.get(name):
            self.standing.pop((opener, turn_id, event.get(OPENS[opener])), None)
        elif name in ("session-end", "turn-end") and turn_id:
            self.orders.forget(self.turns.pop(turn_id).handle)
            self.standing = {key: kept for key, kept in self.standing.items() if key[1] != turn_id}
        return True

    def flush(self) -> None:
        self.pipe.flush()
        if self.wrapped and self.pipe.fd is None:
            self.decline()  # The wrapper is gone, and Hermes is about to follow it.
        if not self.watching and self.needs_watching():
            threading.Thread(target=self.watch, name="seance", daemon=True).start()
            self.watching = True

    def repeat_what_stands(self) -> None:
        self.pipe.add({"event": "resync", "pid": self.pid, "open_turns": list(self.turns)})
        for event in self.standing.values():
            self.pipe.add({**event, "pid": self.pid})

    def repeat_turn(self, turn_id: str) -> None:
        with self.lock:
            for (_, its_turn, _), event in self.standing.items():
                if its_turn == turn_id:
                    self.pipe.add(event)

    def has_turn_in(self, conversation: str | None) -> bool:
        with self.lock:
            return any(
                key[0] == "prompt-submit" and start.get("session_id") == conversation
                for key, start in self.standing.items()
            )

    def needs_watching(self) -> bool:
        return bool(self.turns or self.pipe.backlog or self.orders.expected and not self.declined)

    def watch(self) -> None:
        while True:
            sound = False
            with trace.contained:
                self.report_endings()
            with trace.contained:
                sound = self.take_orders()
            with self.lock:
                self.flush()
                if not self.needs_watching():
                    self.watching = False
                    self.orders.close()
                    return
                full = self.pipe.fd if self.pipe.backlog else None
            # A flood of garbage gets one read each time round.
            pause(0.002 if self.orders.waiting else WATCH_EVERY, self.orders.fd if sound else None, full)

    def take_orders(self) -> bool:
        self.orders.listen()
        sound = self.orders.read()
        for order, why in self.orders.carry_out():
            self.report({"event": "refusal", "order": order.id, "turn_id": order.turn_id, "kind": why.value})
        return sound

    def report_endings(self) -> None:
        ended = []
        with self.lock:
            for turn_id, turn in list(self.turns.items()):
                if (ending := turn.ending()) is not None:
                    self.report({"event": "turn-end", "turn_id": turn_id, **ending})
                    ended.append(turn_id)
        for turn_id in ended:
            self.on_turn_end(turn_id)

    def keep_reporter(self) -> None:
        """Runs a reporter, and another if it is killed. One that gives up has its reasons."""
        replacing = False
        with contextlib.suppress(OSError):
            while True:
                fd, reporter = readers.start_reporter()
                self.connect(fd, replacing)
                self.orders.path = readers.await_orders_path(reporter)
                if reporter.wait() >= 0:
                    break
                replacing = True
                time.sleep(RESTART_AFTER)
        with self.lock:
            self.decline()

    def connect(self, fd: int, replacing: bool) -> None:
        with self.lock:
            self.pipe.close()
            self.pipe.fd = fd
            if replacing:
                self.pipe.discard()
                self.repeat_what_stands()
            self.flush()

    def decline(self) -> None:
        self.declined = True
        self.turns.clear()
        self.standing.clear()
        self.pipe.close()
        self.pipe.discard()
