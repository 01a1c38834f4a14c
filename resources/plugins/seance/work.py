"""Reports what has no hook: commands, goals, background jobs, titles, costs and changes of conversation."""

from __future__ import annotations

import itertools
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

from . import internals, trace
from .internals import Applied
from .prompts import Prompts
from .reporting import WATCH_EVERY, Event, Reporting


class Work:
    def __init__(self, reporting: Reporting, prompts: Prompts) -> None:
        self.reporting = reporting
        self.prompts = prompts
        self.serials = itertools.count(1)
        self.counted: weakref.WeakKeyDictionary[Any, float] = weakref.WeakKeyDictionary()  # Each agent's cost so far.
        self.titled: set[str] = set()
        self.shown: str | None = None  # The conversation that was last reported to be on display.

    def enter(self, ctx: Any) -> None:
        internals.watch_classic(ctx, self)
        internals.watch_shared(self)

    # What the hooks lead to.

    def annotate(self, event: Event, given: dict[str, Any]) -> None:
        name = event["event"]
        if name in ("session-start", "prompt-submit"):
            event["side"] = internals.is_side(event.get("session_id", ""))
        if name == "prompt-submit" and event.get("turn_id"):
            self.annotate_start(event)
        elif name in ("api-response", "session-end") and (turn := self.reporting.turns.get(event.get("turn_id", ""))):
            if name == "session-end":
                event.update(turn.sequel())
            self.add_usage(event, turn.agent)
        elif name == "llm-complete" and internals.pursues_goal(event.get("session_id")):
            event["goal"] = "active"

    def annotate_start(self, event: Event) -> None:
        turn_id, conversation = event["turn_id"], event.get("session_id", "")
        turn = self.reporting.begin_turn(turn_id)
        turn.panel = self.prompts.panel
        event["chat_id"] = internals.logical_conversation(conversation)
        event["cwd"] = internals.worktree_of(conversation)
        if turn.agent is not None:
            event["handle"], event["takes_orders"] = turn.handle, True
            self.reporting.orders.expect(turn.handle, lambda order: self.obey(order.text, turn_id, turn))
        if conversation not in self.titled and not event["side"] and event.get("platform") != "subagent":
            self.titled = {conversation}
            event["title"] = internals.stored(conversation, turn.agent).get("title")

    def obey(self, order: str, turn_id: str, turn: internals.Turn) -> Applied:
        if turn.ending() is not None:
            return Applied.LATE
        if order == "stop":
            turn.stop()
            self.prompts.dismiss(turn_id)
        else:
            self.reporting.repeat_turn(turn_id)
        return Applied.YES

    def add_usage(self, event: Event, agent: Any) -> None:
        if agent is None or internals.is_subagent(agent):  # Hermes adds a subagent's cost to its parent's.
            return
        event["context"] = internals.context_used(agent)
        if (cost := internals.cost_so_far(agent)) is not None:
            before = self.counted.get(agent, 0.0)
            event["cost"] = cost - before if cost >= before else cost  # /new starts again from nothing.
            self.counted[agent] = cost

    def follow(self, event: Event, given: dict[str, Any]) -> None:
        if event["event"] == "post-tool-use" and (job := internals.job_started_by(given)) is not None:
            self.follow_job(job, event)
        elif event["event"] == "prompt-submit":
            internals.watch_shared(self)
        elif event["event"] == "interrupt":
            internals.watch_shared(self)
            self.opened(event.get("session_id"), None)

    def follow_job(self, job: internals.Job, tool: Event) -> None:
        self.tell("job-start", tool.get("session_id"), key=job.id)
        self.spawned(job.pid, tool.get("turn_id"))

        def await_end() -> None:
            with trace.contained:
                job.wait()
            self.reporting.report({"event": "job-end", "key": job.id, **job.sequel()})

        threading.Thread(target=await_end, name="seance-job", daemon=True).start()

    # What the internals package reports from inside Hermes's own calls.

    def classic_started(self, panel: internals.Panel) -> None:
        self.prompts.panel = panel
        self.reporting.report({"event": "ready", "platform": "cli", "cwd": internals.folder_of(None)})

    def began(self, kind: str, conversation: str | None, in_turn: bool = False) -> str:
        key = f"work-{next(self.serials)}"
        self.tell("work-start", conversation, key=key, kind=kind, in_turn=in_turn)
        return key

    def ended(self, key: str, agent: Any = None, **facts: Any) -> None:
        event: Event = {"event": "work-end", "key": key, **facts}
        with trace.contained:
            self.add_usage(event, agent)
        self.reporting.report(event)

    def began_aside(self, conversation: str | None) -> str:
        key = f"aside-{next(self.serials)}"
        self.tell("job-start", conversation, key=key)
        return key

    def ended_aside(self, key: str) -> None:
        self.reporting.report({"event": "job-end", "key": key})

    def password_asked(self, conversation: str | None) -> Event:
        asked: Event = {"session_id": conversation, "kind": "sudo", "request_id": f"password-{next(self.serials)}"}
        self.reporting.report({"event": "input-request", **asked})
        return asked

    def password_given(self, asked: Event | None) -> None:
        if asked:
            self.reporting.report({"event": "input-resolved", **asked})

    def stopping(self, conversation: str | None, busy: Callable[[], bool]) -> None:
        """Reports a turn that was told to stop before its first hook, until that hook or its end."""

        def unannounced() -> bool:
            return busy() and not self.reporting.has_turn_in(conversation)

        def await_end(key: str) -> None:
            while unannounced():
                time.sleep(WATCH_EVERY)
            self.ended(key, kind="stop")

        if unannounced():
            key = self.began("stop", conversation, in_turn=True)
            threading.Thread(target=await_end, args=(key,), name="seance-stop", daemon=True).start()

    def opened(self, conversation: str | None, holder: Any) -> None:
        """Reports the conversation on display, if it is one that can be resumed."""
        if not conversation or conversation == self.shown:
            return
        self.shown = conversation
        internals.logical_conversation(conversation)  # Before a compression can change it.
        stored = internals.stored(conversation, holder)
        if stored.get("message_count"):
            self.titled = {conversation}
            self.tell(
                "conversation-open", conversation, title=stored.get("title"), cwd=internals.folder_of(conversation)
            )

    def retitled(self, conversation: str, title: str) -> None:
        self.tell("title", conversation, title=title)

    def spawned(self, pid: int | None, turn_id: str | None) -> None:
        """A daemon's tools are not below the terminal that they work for, so their session is told of them."""
        if pid and turn_id and not self.reporting.wrapped:
            self.reporting.report({"event": "tool-process", "turn_id": turn_id, "tool_pid": pid})

    def tell(self, name: str, conversation: str | None, **facts: Any) -> None:
        chat = internals.logical_conversation(conversation)
        self.reporting.report({"event": name, "session_id": conversation, "chat_id": chat, **facts})
