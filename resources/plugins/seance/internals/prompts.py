"""Finds the way to answer each approval and question."""

from __future__ import annotations

import contextlib
import enum
import json
import re
import sys
import threading
from collections.abc import Callable
from typing import Any

from .. import trace
from . import daemon
from .lookup import TUI, call, loaded, session_variable, tui_session
from .wrapping import surround


class Applied(enum.Enum):
    YES = "yes"
    NOT_YET = "not-ready"
    LATE = "late"
    UNABLE = "unable"


class Means:
    """The way to answer one prompt."""

    on_shown: Callable[[], None] | None = None  # Called if it had to queue for the screen.

    def settle(self, answer: str) -> Applied:
        raise NotImplementedError


def approval_timeout() -> Any:
    return call("tools.approval", "_get_approval_timeout") or call("tools.approval_context", "_get_approval_timeout")


def question_timeout(panel: Panel | None) -> Any:
    if panel is not None and not loaded("tools.clarify_gateway", "resolve_clarify_timeout"):
        return (loaded(type(panel.cli).__module__, "CLI_CONFIG") or {}).get("clarify", {}).get("timeout", 120)
    if loaded(TUI, "_pending_prompt_payloads") is not None and not loaded(TUI, "_clarify_timeout_seconds"):
        return 300
    return call(TUI, "_clarify_timeout_seconds") or call("tools.clarify_gateway", "get_clarify_timeout")


def unmasked(shown: str, calls: list[dict[str, Any]]) -> set[str]:
    """Returns what a command that Hermes has masked may be, given the arguments of tool calls."""
    wholes = set()
    for raw in (args.get(name) for args in calls for name in ("command", "code")):
        if raw and isinstance(raw, str):
            masked = call("agent.redact", "redact_sensitive_text", raw) or raw
            if shown in (raw, masked):
                wholes.add(raw)
            elif f"\n{masked}\n" in shown:  # A script, inside a line of Hermes's own.
                wholes.add(shown.replace(masked, raw, 1))
    return wholes


def looks_masked(shown: str) -> bool:
    return re.search(r"\*\*\*|\w\.\.\.\w|\[REDACTED", shown) is not None


def answer_in(result: Any) -> str:
    """Returns the answer that the clarify tool gives the model, or "" for none."""
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        reply = json.loads(result)
        answer = reply.get("responses", [reply])[0]["user_response"] or ""
        answer = answer[0] if isinstance(answer, list) else answer
        return "" if answer.startswith(("The user did not provide a response", "[user did not respond")) else answer
    return ""


def approval_means(given: dict[str, Any], panel: Panel | None, taken: list[Means | None]) -> Means | None:
    key, command = given.get("session_key"), given.get("command")
    claimed = [means.entry for means in taken if isinstance(means, QueuedApproval)]
    for entry in list((loaded("tools.approval", "_gateway_queues") or {}).get(key, ())):
        # The very string, since two commands that differ may be masked alike.
        if entry.data.get("command") is command and entry not in claimed:
            return QueuedApproval(key, entry)
    return panel.expect() if panel is not None and given.get("surface") == "cli" else None


class QueuedApproval(Means):
    """An approval of the TUI, a gateway or the daemon."""

    def __init__(self, key: Any, entry: Any) -> None:
        self.key, self.entry = key, entry

    def settle(self, answer: str) -> Applied:
        approvals: Any = sys.modules["tools.approval"]
        if request := self.entry.data.get("request_id"):
            resolved = approvals.resolve_gateway_approval(self.key, answer, request_id=request)
            daemon.withdraw_settled(self.key)
            return Applied.YES if resolved else Applied.LATE
        with approvals._lock:  # 0.19's own function takes only the oldest.
            queue = approvals._gateway_queues.get(self.key, [])
            if self.entry not in queue:
                return Applied.LATE
            queue.remove(self.entry)
        with trace.contained:
            self.redraw(approvals, queue)
        self.entry.result = answer
        self.entry.event.set()
        return Applied.YES

    def redraw(self, approvals: Any, queue: list[Any]) -> None:
        """Nothing closes the box of 0.19's TUI, so make it show what a key pressed there would answer."""
        if found := tui_session(self.key):
            found[1]["seance_left_box"] = True
            note = {"description": "already answered from elsewhere; Esc closes this box", "choices": ["deny"]}
            drawn = None
            while drawn != (oldest := queue[:1]):  # Another may open meanwhile, and must be drawn last.
                approvals._gateway_notify_cbs[self.key](oldest[0].data if oldest else {**self.entry.data, **note})
                drawn = oldest


class Panel:
    """The classic UI's one panel. Approvals queue for it here, so that it is known whose it is."""

    def __init__(self, cli: Any) -> None:
        self.cli = cli
        self.turnstile = threading.Condition()
        self.holder: PanelApproval | None = None
        self.expected = threading.local()
        surround(cli, "_approval_callback", self.show)

    def expect(self) -> Means | None:
        if not hasattr(getattr(self.cli, "_approval_callback", None), "seance"):
            return None
        approval = self.expected.approval = PanelApproval(self)
        return approval

    def show(self, proceed: Callable[[], Any], command: Any = None, *_: Any) -> Any:
        approval = vars(self.expected).pop("approval", None) or PanelApproval(self)
        with self.turnstile:
            approval.command, approval.queued = command, self.holder is not None
            self.turnstile.wait_for(lambda: self.holder is None or approval.early)
            if approval.early:
                return approval.early
            waited, approval.queued, self.holder = approval.queued, False, approval
        try:
            if waited and approval.on_shown:
                with trace.contained:
                    approval.on_shown()
            return proceed()
        finally:
            with self.turnstile:
                self.holder = None
                self.turnstile.notify_all()


class PanelApproval(Means):
    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.command: Any = None
        self.queued = False
        self.early: str | None = None

    def settle(self, answer: str) -> Applied:
        with self.panel.turnstile:
            if self.queued:
                self.early = answer
                self.panel.turnstile.notify_all()
                return Applied.YES
            state = self.panel.cli._approval_state if self.panel.holder is self else None
            if not state or state["command"] is not self.command or not state["response_queue"].empty():
                return Applied.NOT_YET  # It is not drawn yet, or a key has answered and the hook will say so.
            state["response_queue"].put(answer)
        return Applied.YES


def question_means(given: dict[str, Any], panel: Panel | None) -> Means | None:
    args = given.get("args") or {}
    questions = args.get("questions") or [args]
    if len(questions) != 1 or not isinstance(questions[0], dict):
        return None  # A form of several questions takes an answer for each.
    return Question(str(questions[0].get("question")).strip(), given.get("session_id"), panel)


def wordings(question: str) -> list[str]:
    """Returns the question as asked and, from the newest Hermes, as that masks and tidies it for its UIs."""
    with trace.contained:
        if for_display := loaded("agent.redact", "redact_approval_display"):
            return [question, for_display(question, prose=True)]
    return [question]


class Question(Means):
    """A question, which Hermes puts to its UI only after the hook. One conversation asks one at a time."""

    def __init__(self, text: str, conversation: Any, panel: Panel | None) -> None:
        self.wordings, self.conversation, self.panel = wordings(text), conversation, panel
        self.key = session_variable("HERMES_SESSION_KEY")
        self.logical = daemon.calling_conversation()

    def settle(self, answer: str) -> Applied:
        if found := tui_session(self.conversation):
            settled = self.in_tui(found[0], answer) or self.in_newer_tui(found[0], answer)
        else:
            settled = (
                self.in_gateway(answer)
                or self.in_classic(answer)
                or daemon.answer_question(self.logical, self.wordings, answer)
            )
        return Applied.YES if settled else Applied.NOT_YET

    def in_classic(self, answer: str) -> bool:
        cli: Any = self.panel and self.panel.cli
        state = cli and cli._clarify_state
        if not state or state["question"] not in self.wordings or not state["response_queue"].empty():
            return False
        if "questions" in state:
            cli._clarify_batch_lock(state, answer)
        else:
            cli._clarify_state, cli._clarify_freetext = None, False
            state["response_queue"].put(answer)
        cli._paint_now()
        return True

    def in_tui(self, sid: str, answer: str) -> bool:
        server: Any = sys.modules[TUI]
        for request, (kind, payload) in list(getattr(server, "_pending_prompt_payloads", {}).items()):
            owner, settled = server._pending.get(request, (None, None))
            is_this = kind == "clarify.request" and owner == sid and payload["question"] in self.wordings
            if is_this and not settled.is_set():
                return "result" in server._respond("seance", {"request_id": request, "answer": answer}, "answer")
        return False

    def in_newer_tui(self, sid: str, answer: str) -> bool:
        requests: Any = sys.modules.get("tui_gateway.server_requests")
        for request in list(getattr(requests, "_open", {}).values()):
            if request.method == "clarify" and request.sid == sid and daemon.sole_question(request) in self.wordings:
                if requests.lock_answer(request.id, request.qids[0], answer) is None:
                    return False
                requests._emit_cancel(request, "resolved")
                return True
        return False

    def in_gateway(self, answer: str) -> bool:
        for entry in list((loaded("tools.clarify_gateway", "_entries") or {}).values()):
            if entry.session_key == self.key and entry.question in self.wordings and not entry.event.is_set():
                resolved = call("tools.clarify_gateway", "resolve_gateway_clarify", entry.clarify_id, answer)
                daemon.withdraw_settled(self.key)
                return bool(resolved)
        return False
