"""Follows the work that is no turn, from inside Hermes's own calls."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from typing import TYPE_CHECKING, Any

from .. import trace
from . import daemon
from .folder import folder_of
from .lookup import TITLES, TUI, loaded
from .prompts import Panel
from .turns import Turn, in_review, is_side, is_subagent
from .wrapping import observing, surround, surrounded

if TYPE_CHECKING:
    from ..work import Work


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
            facts["model"], facts["cwd"] = (cli.agent or cli).model, folder_of(None)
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

    def undid(_: None, response: dict[str, Any], _request: Any, params: dict[str, Any]) -> None:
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
    """From 0.22, /btw fires no hook. It imports this module only when it is used."""

    def asked(*given: Any) -> str:
        runtime = next((value for value in given if isinstance(value, dict) and "session_id" in value), {})
        return work.began_aside(runtime.get("session_id"))

    with contextlib.suppress(ImportError):
        module = importlib.import_module("agent.side_question")
        surround(module, "answer_side_question", observing(asked, lambda key, *_: work.ended_aside(key)))


def watch_daemon(work: Work) -> None:
    """The daemon imports each of these small modules only as it calls it, which is too late to step in."""

    def compressing(authority: Any, live: Any, *_: Any) -> str:
        return work.began("/compress", daemon.conversation_of(authority, live))

    def compressed(key: str | None, *_: Any) -> None:
        if key:
            work.ended(key)

    def admitted(_: None, admission: tuple[Any, ...] | None, _connection: Any, ref: Any, *_rest: Any) -> None:
        if admission and is_side(admission[-1]):
            daemon.note_side(admission[-1], ref)

    def published(_: None, _result: Any, authority: Any, ref: Any, *_rest: Any) -> None:
        daemon.note_queue(authority, ref)

    if daemon.authority_class() is None:
        return
    surround(daemon.authority_class(), "_publish_pending", observing(after=published))
    for module, name, around in (
        ("gateway.session_mutation_compress", "prepare_compress", observing(compressing, compressed)),
        ("gateway.session_tui_side", "_admit", observing(after=admitted)),
    ):
        with trace.contained:
            surround(importlib.import_module(module), name, around)
    watch_side_questions(work)


def watch_titles(work: Work) -> None:
    def titled(_: None, changed: Any, database: Any, conversation: str, *_rest: Any) -> None:
        if changed:
            work.retitled(conversation, database.get_session_title(conversation))

    def titled_in_transaction(
        _: None, changed: Any, _holder: Any, _connection: Any, conversation: str, title: str, *_rest: Any
    ) -> None:
        if changed and conversation in changed:
            work.retitled(conversation, title)

    newer = "_set_session_title_in_transaction"
    if loaded(TITLES, newer):
        surround(sys.modules[TITLES], newer, observing(after=titled_in_transaction))
    elif hasattr(database := loaded("hermes_state", "SessionDB"), newer):
        surround(database, newer, observing(after=titled_in_transaction))
    else:
        surround(database, "_set_session_title", observing(after=titled))


def watch_shared(work: Work) -> None:
    """Follows what every surface uses. It is called again at each turn, as Hermes loads its parts late."""
    for watch in (watch_tui, watch_daemon, watch_titles, watch_agents):
        with trace.contained:
            watch(work)


def watch_agents(work: Work) -> None:
    def judging(goals: Any, *_: Any) -> str | None:
        return work.began("goal", goals.session_id) if goals.is_active() else None

    def judged(key: str | None, decision: dict[str, Any] | None, *_: Any) -> None:
        goes_on, status = bool(decision and decision.get("should_continue")), decision and decision.get("status")
        if key:
            work.ended(key, followed=goes_on, goal="parked" if status == "active" and not goes_on else status or None)

    def compressing(agent: Any, *_: Any) -> str | None:
        unseen = in_review() or is_subagent(agent) or is_side(agent.session_id)
        return None if unseen else work.began("/compress", agent.session_id, in_turn=Turn().watched)

    def compressed(key: str | None, _: Any, agent: Any, *_rest: Any) -> None:
        if key:
            work.ended(key, agent=agent, in_turn=Turn().watched)

    def spawned(_: Any, process: Any, *_rest: Any) -> None:
        turn = loaded("tools.approval_context", "_approval_turn_id") or loaded("tools.approval", "_approval_turn_id")
        work.spawned(process.pid, turn.get())

    if work.reporting.wrapped is False:
        commands = loaded("tools.environments.base", "BaseEnvironment")
        surround(commands, "_wait_for_process", observing(before=spawned))
    surround(loaded("hermes_cli.goals", "GoalManager"), "evaluate_after_turn", observing(judging, judged))
    surround(loaded("run_agent", "AIAgent"), "_compress_context", observing(compressing, compressed))
