"""Every use of Hermes's internals. Each is tested for, and none is imported on Hermes's path.

The shapes are those of 0.19, and of 0.22 and later where they differ.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import importlib
import json
import os
import re
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any

from . import trace

if TYPE_CHECKING:
    from .work import Work

TUI = "tui_gateway.server"


def loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def call(module: str, name: str, *args: Any) -> Any:
    function = loaded(module, name)
    return function(*args) if function else None


def known_hooks() -> Any:
    return loaded("hermes_cli.plugins", "VALID_HOOKS")


def abilities() -> list[str]:
    """Imports what a session would have loaded, and so is for `seance doctor` alone."""
    found = []
    for ability, module, path in (
        ("approvals", "tools.approval", "_gateway_queues"),
        ("questions", "tools.clarify_gateway", "resolve_gateway_clarify"),
        ("interrupt", "run_agent", "AIAgent.interrupt"),
        ("goals", "hermes_cli.goals", "GoalManager.evaluate_after_turn"),
        ("jobs", "tools.process_registry", "process_registry.get"),
        ("titles", "hermes_state", "SessionDB._set_session_title"),
    ):
        with contextlib.suppress(Exception):
            functools.reduce(getattr, path.split("."), importlib.import_module(module))
            found.append(ability)
    return found


# Turns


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
    return call("gateway.session_context", "get_session_env", "HERMES_SESSION_CHAT_ID")


def tui_session(conversation: Any) -> tuple[str, dict[str, Any]] | None:
    for sid, session in list((loaded(TUI, "_sessions") or {}).items()):
        if conversation and conversation in (
            session.get("session_key"),
            getattr(session.get("agent"), "session_id", ""),
        ):
            return sid, session
    return None


def results_wait() -> bool:
    results = getattr(loaded("tools.process_registry", "process_registry"), "completion_queue", None)
    return results is not None and not results.empty()


class Turn:
    """The turn on whose behalf the caller runs. Hermes often ends one with no hook."""

    def __init__(self) -> None:
        self.handle = os.urandom(12).hex()
        self.panel: Panel | None = None  # The classic UI's, if there is one.
        self.results_waited = False  # The TUI keeps taking them off the queue for an instant.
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
            return {"followed": self.is_followed()} if self.context.closed else None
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
        return {**cause, "followed": self.is_followed()}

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


# Facts


def cost_so_far(agent: Any) -> float | None:
    cost = float(agent.session_estimated_cost_usd)
    return cost if cost > 0 or agent.session_cost_status in ("estimated", "actual") else None


def context_used(agent: Any) -> float:
    """Returns a percentage, or -1 while Hermes does not know, as after a compression."""
    used, length = agent.context_compressor.last_prompt_tokens, agent.context_compressor.context_length
    return float(100 * used / length) if used > 0 and length > 0 else -1


def stored(conversation: str, holder: Any) -> dict[str, Any]:
    """Returns the conversation's row in Hermes's database, through the handle of an agent or a UI."""
    database = getattr(holder, "_session_db", None) or call(TUI, "_get_db")
    return (database.get_session(conversation) if database else None) or {}


def folder_of(conversation: str) -> Any:
    found = tui_session(conversation)
    return found[1].get("cwd") if found else os.getcwd()


def pursues_goal(conversation: str | None) -> bool:
    goal = call("hermes_cli.goals", "load_goal", conversation)
    return goal is not None and goal.status == "active"


class Job:
    """A command that a tool left running in the background."""

    def __init__(self, entry: Any) -> None:
        self.entry, self.id, self.wait = entry, entry.id, entry._completion_event.wait
        self.pid = entry.pid if entry.pid_scope == "host" else None

    def notifies(self) -> bool:
        return bool(getattr(self.entry, "notify_on_complete", False))


def job_started_by(given: dict[str, Any]) -> Job | None:
    result = given.get("result")
    # Newer Hermes also moves a slow command to the background by itself.
    if given.get("tool_name") != "terminal" or not isinstance(result, str) or '"session_id"' not in result:
        return None
    entry = loaded("tools.process_registry", "process_registry").get(json.loads(result).get("session_id"))
    return Job(entry) if entry else None


# Work that is no turn

Around = Callable[..., Any]  # Takes the original, bound to its arguments, and then those arguments.


def surrounded(original: Any, around: Around) -> Any:
    if original is None or hasattr(original, "seance"):
        return original

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(functools.partial(original, *args, **kwargs), *args, *kwargs.values())

    wrapper.seance = True  # type: ignore[attr-defined]
    return wrapper


def surround(owner: Any, name: str, around: Around) -> None:
    original = getattr(owner, name, None)
    if (wrapper := surrounded(original, around)) is not original:
        setattr(owner, name, wrapper)


def observing(before: Callable[..., Any] = lambda *_: None, after: Callable[..., None] = lambda *_: None) -> Around:
    """Returns an Around that changes nothing of the call, whatever the two do."""

    def around(proceed: Callable[[], Any], *args: Any) -> Any:
        state = result = None
        with trace.contained:
            state = before(*args)
        try:
            result = proceed()
            return result
        finally:
            with trace.contained:
                after(state, result, *args)

    return around


def watch_classic(ctx: Any, work: Work) -> None:
    """Follows the classic UI from when it introduces itself to the plugins' manager, for which there is no hook."""
    manager = getattr(ctx, "_manager", None)
    if manager is None or hasattr(manager, "seance"):
        return

    def assign(self: Any, name: str, value: Any) -> None:
        original.__setattr__(self, name, value)
        if name == "_cli_ref" and value is not None:
            with trace.contained:
                watch_commands(value, work)

    original: Any = type(manager)
    manager.__class__ = type(original.__name__, (original,), {"__setattr__": assign, "seance": True})


def command_kind(line: str) -> str:
    return "/" + line.lstrip("/ ").partition(" ")[0][:32].lower()


def watch_commands(cli: Any, work: Work) -> None:
    def before(line: str, *_: Any) -> tuple[str, str, int]:
        kind = command_kind(line)
        if kind == "/btw":
            watch_side_questions(work)
        return work.began(kind, cli.session_id), kind, len(getattr(cli, "conversation_history", ()))

    def after(began: tuple[str, str, int], *_: Any) -> None:
        key, kind, messages = began
        facts: dict[str, Any] = {}
        with trace.contained:
            facts["followed"] = not cli._pending_input.empty() or bool(getattr(cli, "_pending_agent_seed", None))
            facts["model"], facts["cwd"] = (cli.agent or cli).model, os.getcwd()
        with trace.contained:
            work.opened(cli.session_id, cli)
            if kind == "/undo" and len(cli.conversation_history) < messages:
                work.tell("undone", cli.session_id)
        work.ended(key, **facts)

    surround(cli, "process_command", observing(before, after))
    watch_shared(work)
    work.classic_started(Panel(cli))
    work.opened(cli.session_id, cli)


# The TUI's requests that can take a while, or that change its conversation.
TUI_WORK = {
    "slash.exec": None,
    "command.dispatch": None,
    "config.set": None,
    "session.compress": "/compress",
    "session.resume": "/resume",
    "session.activate": "/sessions",
    "session.branch": "/branch",
    "reload.mcp": "/reload-mcp",
    "skills.reload": "/reload-skills",
    "skills.manage": "/skills",
    "browser.manage": "/browser",
    "rollback.restore": "/rollback",
    "tools.configure": "/tools",
}


def watch_tui(work: Work) -> None:
    def session(sid: Any) -> Any:
        return loaded(TUI, "_sessions").get(sid, {})

    def conversation(sid: Any) -> Any:
        return session(sid).get("session_key")

    def before(method: str, _: Any, params: dict[str, Any]) -> str | None:
        if method == "config.set" and params["key"] != "model":  # The rest take no time.
            return None
        kind = TUI_WORK[method] or command_kind(params.get("command") or params.get("name") or params["key"])
        return work.began(kind, conversation(params.get("session_id")))

    def after(method: str, key: str | None, response: dict[str, Any] | None, _: Any, params: dict[str, Any]) -> None:
        if key is None:
            return
        result, model = (response or {}).get("result") or {}, None
        with trace.contained:
            work.opened(conversation(result.get("session_id")), None)
            model = getattr(session(params.get("session_id")).get("agent"), "model", None)
        # The UI goes on to submit what a command expands to, and to dispatch one that slash.exec declines.
        declined = method == "slash.exec" and not result
        followed = declined or result.get("type") in ("send", "skill", "alias")
        work.ended(key, followed=followed, model=model)

    def stopping(_: Any, params: dict[str, Any]) -> None:
        stopped = session(params.get("session_id"))
        work.stopping(stopped.get("session_key"), lambda: bool(stopped.get("running")))

    def undid(_: None, response: dict[str, Any], __: Any, params: dict[str, Any]) -> None:
        if response.get("result", {}).get("removed"):
            work.tell("undone", conversation(params.get("session_id")))

    def blocks(kind: str, sid: str, *_: Any) -> dict[str, Any] | None:
        """A password has no hook, and its prompt is not drawn while an answered approval's box is up."""
        if kind in ("sudo.request", "secret.request") and session(sid).get("seance_left_box"):
            return work.password_asked(conversation(sid))
        return None

    surround(sys.modules.get(TUI), "_block", observing(blocks, lambda asked, *_: work.password_given(asked)))
    arounds = {name: observing(functools.partial(before, name), functools.partial(after, name)) for name in TUI_WORK}
    arounds["session.interrupt"] = observing(before=stopping)
    arounds["session.undo"] = observing(after=undid)
    arounds["prompt.btw"] = observing(before=lambda *_: watch_side_questions(work))
    methods = loaded(TUI, "_methods") or {}
    for method in arounds.keys() & methods.keys():
        methods[method] = surrounded(methods[method], arounds[method])


def watch_side_questions(work: Work) -> None:
    """From 0.22, /btw fires no hook. The command is about to import this module anyway."""

    def asked(*given: Any) -> str:
        runtime = next((value for value in given if isinstance(value, dict) and "session_id" in value), {})
        return work.began_aside(runtime.get("session_id"))

    with contextlib.suppress(ImportError):
        module = importlib.import_module("agent.side_question")
        surround(module, "answer_side_question", observing(asked, lambda key, *_: work.ended_aside(key)))


def watch_shared(work: Work) -> None:
    """Follows what every surface uses. It is called again at each turn, as Hermes loads its parts late."""

    def judging(goals: Any, *_: Any) -> str | None:
        return work.began("goal", goals.session_id) if goals.is_active() else None

    def judged(key: str | None, decision: dict[str, Any] | None, *_: Any) -> None:
        goes_on, status = bool(decision and decision.get("should_continue")), decision and decision.get("status")
        if key:
            work.ended(key, followed=goes_on, goal="parked" if status == "active" and not goes_on else status or None)

    def compressing(agent: Any, *_: Any) -> str | None:
        unseen = in_review() or is_subagent(agent) or is_side(agent.session_id)
        return None if unseen else work.began("/compress", agent.session_id, in_turn=Turn().watched)

    def compressed(key: str | None, _: Any, agent: Any, *__: Any) -> None:
        if key:
            work.ended(key, agent=agent, in_turn=Turn().watched)

    def titled(_: None, changed: Any, database: Any, conversation: str, *__: Any) -> None:
        if changed:
            work.retitled(conversation, database.get_session_title(conversation))

    def spawned(_: Any, process: Any, *__: Any) -> None:
        turn = loaded("tools.approval_context", "_approval_turn_id") or loaded("tools.approval", "_approval_turn_id")
        work.spawned(process.pid, turn.get())

    watch_tui(work)
    if work.reporting.wrapped is False:
        commands = loaded("tools.environments.base", "BaseEnvironment")
        surround(commands, "_wait_for_process", observing(before=spawned))
    surround(loaded("hermes_cli.goals", "GoalManager"), "evaluate_after_turn", observing(judging, judged))
    surround(loaded("run_agent", "AIAgent"), "_compress_context", observing(compressing, compressed))
    surround(loaded("hermes_state", "SessionDB"), "_set_session_title", observing(after=titled))


# Prompts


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


class Question(Means):
    """A question, which Hermes puts to its UI only after the hook. One conversation asks one at a time."""

    def __init__(self, text: str, conversation: Any, panel: Panel | None) -> None:
        self.text, self.conversation, self.panel = text, conversation, panel
        self.key = call("gateway.session_context", "get_session_env", "HERMES_SESSION_KEY")

    def settle(self, answer: str) -> Applied:
        if found := tui_session(self.conversation):
            settled = self.in_tui(found[0], answer) or self.in_newer_tui(found[0], answer)
        else:
            settled = self.in_gateway(answer) or self.in_classic(answer)
        return Applied.YES if settled else Applied.NOT_YET

    def in_classic(self, answer: str) -> bool:
        cli: Any = self.panel and self.panel.cli
        state = cli and cli._clarify_state
        if not state or state["question"] != self.text or not state["response_queue"].empty():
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
            if kind == "clarify.request" and owner == sid and payload["question"] == self.text and not settled.is_set():
                return "result" in server._respond("seance", {"request_id": request, "answer": answer}, "answer")
        return False

    def in_newer_tui(self, sid: str, answer: str) -> bool:
        requests: Any = sys.modules.get("tui_gateway.server_requests")
        for request in list(getattr(requests, "_open", {}).values()):
            asked = [question["question"] for question in request.params.get("questions", ())]
            if request.method == "clarify" and request.sid == sid and asked == [self.text]:
                if requests.lock_answer(request.id, request.qids[0], answer) is None:
                    return False
                requests._emit_cancel(request, "resolved")
                return True
        return False

    def in_gateway(self, answer: str) -> bool:
        for entry in list((loaded("tools.clarify_gateway", "_entries") or {}).values()):
            if entry.session_key == self.key and entry.question == self.text and not entry.event.is_set():
                return bool(call("tools.clarify_gateway", "resolve_gateway_clarify", entry.clarify_id, answer))
        return False
