"""Tells whose a turn is, watches for its end, and stops it."""

from __future__ import annotations

import os
import sys
import threading
from types import FrameType
from typing import TYPE_CHECKING, Any

from .. import trace
from . import daemon
from .lookup import TUI, call, loaded, tui_session

if TYPE_CHECKING:
    from .prompts import Panel


def in_review() -> bool:
    return threading.current_thread().name == "bg-review"


def is_side(conversation: str) -> bool:
    return conversation.startswith("bg_")


def is_subagent(agent: Any) -> bool:
    return getattr(agent, "platform", None) == "subagent"


def current_context() -> Any:
    """Returns the object that Hermes 0.20 and later keeps for the calling turn, or None."""
    return call("agent.relay_runtime", "current_turn")


def logical_conversation(conversation: str | None) -> Any:
    """Returns the id that a daemon's client knows, which stays when the transcript's changes."""
    if found := tui_session(conversation):
        return found[1].setdefault("seance_first_key", found[1].get("session_key"))
    return daemon.side_owners.get(conversation or "") or daemon.calling_conversation()


def results_wait() -> bool:
    results = getattr(loaded("tools.process_registry", "process_registry"), "completion_queue", None)
    return results is not None and not results.empty()


class Turn:
    """The turn on whose behalf the caller runs. Hermes often ends one with no hook."""

    def __init__(self) -> None:
        self.handle = os.urandom(12).hex()
        self.panel: Panel | None = None  # The classic UI's, if there is one.
        self.results_waited = False  # The TUI keeps taking them off the queue for an instant.
        self.conversation = None  # Its logical id, in the daemon.
        with trace.contained:
            self.conversation = daemon.calling_conversation()
        context = current_context()
        self.context = context if hasattr(context, "closed") else None
        self.frames: list[FrameType] = []  # Innermost first.
        frame: FrameType | None = sys._getframe() if self.context is None else None
        while frame and len(self.frames) < 2:
            if frame.f_code.co_name == "run_conversation":
                self.frames.append(frame)
            frame = frame.f_back
        self.agent = call("agent.subagent_lifecycle", "get_active_subagent_parent")
        if self.agent is None and len(self.frames) == 2:
            self.agent = self.frames[1].f_locals.get("self")

    @property
    def watched(self) -> bool:
        return self.context is not None or bool(self.frames)

    def ending(self) -> dict[str, Any] | None:
        """Returns what is known of the turn's end, or None while it goes on."""
        with trace.contained:
            self.results_waited = self.results_waited or results_wait()
        if self.context is not None:
            return self.sequel() if self.context.closed else None
        if not self.frames:
            return None
        # Only a frame that has returned can be cleared. Looking for it in sys._current_frames()
        # instead can deadlock Python 3.11 when a garbage collection starts inside that call.
        try:
            self.frames[-1].clear()
        except RuntimeError:
            return None
        left = self.frames[0].f_locals
        cause = {"interrupted": "_interrupt_text" in left, "finish_reason": str(left.get("finish_reason"))}
        return {**cause, **self.sequel()}

    def sequel(self) -> dict[str, Any]:
        """Returns whether another turn follows this one, and how much later it may come."""
        if self.conversation in daemon.with_queued_turn:
            return {"followed": True, "delay": daemon.CLAIM_TIME}
        return {"followed": self.is_followed()}

    def is_followed(self) -> bool:
        """Returns whether a prompt, or the result of a job or subagent, waits for a turn after this one."""
        with trace.contained:
            waiting = self.results_waited or results_wait()
            if found := tui_session(getattr(self.agent, "session_id", None)):
                return waiting or bool(found[1].get("queued_prompt"))
            if self.panel is not None:
                return waiting or not self.panel.cli._pending_input.empty()
        return False

    def stop(self) -> None:
        """Does what each UI does for Ctrl-C in a turn."""
        if found := tui_session(self.agent.session_id):
            loaded(TUI, "_methods")["session.interrupt"]("seance", {"session_id": found[0]})
            return
        getattr(self.agent, "hard_interrupt", self.agent.interrupt)()
        if self.panel is not None and self.panel.cli.agent is self.agent:
            self.panel.cli._clear_active_overlays_for_interrupt()
