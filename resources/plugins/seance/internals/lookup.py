"""Finds the parts of Hermes that are loaded."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from typing import Any

TUI = "tui_gateway.server"
TITLES = "persistence.sqlite.conversation._store.titles"  # From 0.23.3, in place of SessionDB.


def loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def call(module: str, name: str, *args: Any) -> Any:
    function = loaded(module, name)
    return function(*args) if function else None


def session_variable(name: str) -> Any:
    """Returns what a gateway or the daemon has set for the calling turn."""
    return call("gateway.session_context", "get_session_env", name)


def known_hooks() -> Any:
    return loaded("hermes_cli.plugins", "VALID_HOOKS")


def tui_session(conversation: Any) -> tuple[str, dict[str, Any]] | None:
    for sid, session in list((loaded(TUI, "_sessions") or {}).items()):
        if conversation and conversation in (
            session.get("session_key"),
            getattr(session.get("agent"), "session_id", ""),
        ):
            return sid, session
    return None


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
        ("titles", TITLES, "_set_session_title_in_transaction"),
    ):
        with contextlib.suppress(Exception):
            functools.reduce(getattr, path.split("."), importlib.import_module(module))
            found.append(ability)
    return found
