"""Names each approval and question, and applies an answer to that one or to none."""

from __future__ import annotations

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import internals
from .internals import Applied
from .orders import Order
from .reporting import Event, Reporting

COMMAND_LIMIT = 1_000_001
# Hermes starts its clock just after the hook, or a little before ours where we are slow.
DEADLINE_SLACK = 0.25


@dataclass(eq=False)
class Prompt:
    opening: Event
    means: internals.Means | None
    thread: int = field(default_factory=threading.get_ident)
    applied: Order | None = None


class Prompts:
    def __init__(self, reporting: Reporting) -> None:
        self.reporting = reporting
        self.lock = threading.RLock()
        self.open: list[Prompt] = []
        self.calls: deque[tuple[Any, dict[str, Any]]] = deque(maxlen=64)  # Tools at work, with their arguments.
        self.panel: internals.Panel | None = None
        reporting.on_turn_end = self.abandon

    def annotate(self, event: Event, given: dict[str, Any]) -> None:
        name, call = event["event"], event.get("tool_call_id")
        asks = event.get("tool_name") == "clarify"
        if event.get("surface") == "smart":
            return
        if name == "pre-tool-use" and asks:
            event["tool_input"] = given.get("args")
            self.begin(event, internals.question_means(given, self.panel), internals.question_timeout(self.panel))
        elif name == "pre-tool-use" and isinstance(given.get("args"), dict):
            self.calls.append((call, given["args"]))
        elif name == "post-tool-use" and asks:
            if prompt := self.finish(event, lambda p: p.opening.get("tool_call_id") == call):
                self.judge_question(prompt, event, given.get("result"))
        elif name == "post-tool-use":
            self.forget_call(call)
        elif name == "approval-request":
            self.begin_approval(event, given)
        elif name == "approval-response":
            self.finish_approval(event)
        elif name == "session-end":
            self.abandon(event.get("turn_id"))

    def forget_call(self, call: Any) -> None:
        with self.lock:
            for entry in reversed(self.calls.copy()):
                if entry[0] == call:
                    self.calls.remove(entry)
                    return

    def begin_approval(self, event: Event, given: dict[str, Any]) -> None:
        with self.lock:
            means = internals.approval_means(given, self.panel, [prompt.means for prompt in self.open])
            self.begin(event, means, internals.approval_timeout())
        if means is not None:
            means.on_shown = lambda: self.restart_clock(event)
        # Hermes masks what it takes for secrets, and with them, at times, what would run.
        calls = self.calls.copy()
        named = [args for call, args in calls if call == event.get("tool_call_id")]
        shown = str(given.get("command"))
        wholes = internals.unmasked(shown, named) or internals.unmasked(shown, [args for _, args in calls])
        if len(wholes) == 1:
            event["command"] = wholes.pop()[:COMMAND_LIMIT]
        elif wholes or internals.looks_masked(shown):
            event["partial"] = True

    def begin(self, event: Event, means: internals.Means | None, timeout: float | None) -> None:
        prompt = Prompt(event, means)
        event["handle"] = os.urandom(12).hex()
        if timeout is not None and timeout > 0:
            event["expires"] = time.time() + timeout
        with self.lock:
            self.open.append(prompt)
        if means is not None:
            event["takes_orders"] = True
            self.reporting.orders.expect(event["handle"], lambda order: self.apply(prompt, order))

    def restart_clock(self, opening: Event) -> None:
        """The classic UI starts to count only when a prompt that had to queue is shown."""
        opening["expires"] = time.time() + (internals.approval_timeout() or 0)
        self.reporting.report(opening)

    def apply(self, prompt: Prompt, order: Order) -> Applied:
        with self.lock:  # Or the closing hook could come between the answer and our note of it.
            if prompt.means is None or prompt not in self.open or prompt.applied:
                return Applied.LATE
            applied = prompt.means.settle(order.text)
            if applied is Applied.YES:
                prompt.applied = order
            return applied

    def finish(self, event: Event, is_it: Callable[[Prompt], bool]) -> Prompt | None:
        with self.lock:
            prompt = next(filter(is_it, reversed(self.open)), None)
            if prompt is None:
                return None
            self.close(prompt)
        event["handle"] = prompt.opening["handle"]
        if prompt.applied:
            event["order"] = prompt.applied.id
        return prompt

    def close(self, prompt: Prompt) -> None:
        self.open.remove(prompt)
        self.reporting.orders.forget(prompt.opening["handle"])

    def finish_approval(self, event: Event) -> None:
        thread, call = threading.get_ident(), event.get("tool_call_id")

        def likeness(other: Prompt) -> tuple[bool, bool]:
            """Not every version names the call, and not every one fires both hooks on the thread that waits."""
            return bool(call) and other.opening.get("tool_call_id") == call, other.thread == thread

        with self.lock:
            approvals = [p for p in self.open if p.opening["event"] == "approval-request" and any(likeness(p))]
            likeliest = max(reversed(approvals), key=likeness, default=None)
            prompt = self.finish(event, lambda p: p is likeliest)
        if prompt is None:
            return
        choice = event.get("choice")
        event["obeyed"] = prompt.applied is not None and choice == prompt.applied.text
        # The classic UI of 0.19 calls a timeout a denial.
        event["timed_out"] = choice == "timeout" or choice == "deny" and not event["obeyed"] and overdue(prompt)

    def judge_question(self, prompt: Prompt, event: Event, result: Any) -> None:
        answer = internals.answer_in(result)
        event["obeyed"] = prompt.applied is not None and answer == prompt.applied.text.strip()
        event["timed_out"] = not answer and overdue(prompt)

    def abandon(self, turn_id: Any) -> None:
        with self.lock:
            for prompt in [p for p in self.open if p.opening.get("turn_id") == turn_id]:
                self.close(prompt)

    def dismiss(self, turn_id: str) -> None:
        """Lets go of the questions of a turn that is being stopped: Hermes's wait for one ignores that."""
        with self.lock:
            for prompt in self.open:
                if prompt.opening.get("turn_id") == turn_id and prompt.means is not None:
                    prompt.means.settle("deny" if prompt.opening["event"] == "approval-request" else "")


def overdue(prompt: Prompt) -> bool:
    return bool(time.time() >= prompt.opening.get("expires", float("inf")) - DEADLINE_SLACK)
