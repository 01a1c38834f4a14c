"""Reads a conversation's cost, context, stored row, goal and jobs."""

from __future__ import annotations

import json
from typing import Any

from .. import trace
from .lookup import TUI, call, loaded, tui_session

DATABASE_PATIENCE = 0.2  # In seconds. Hermes waits for us meanwhile.


def cost_so_far(agent: Any) -> float | None:
    cost = float(agent.session_estimated_cost_usd)
    return cost if cost > 0 or agent.session_cost_status in ("estimated", "actual") else None


def context_used(agent: Any) -> float:
    """Returns a percentage, or -1 while Hermes does not know, as after a compression."""
    used, length = agent.context_compressor.last_prompt_tokens, agent.context_compressor.context_length
    return float(100 * used / length) if used > 0 and length > 0 else -1


def stored(conversation: str, holder: Any) -> dict[str, Any]:
    """Returns the conversation's title and message_count. The holder is an agent, a UI or None."""
    with trace.contained:
        return stored_row(conversation, holder)
    found = tui_session(conversation)
    return {
        "message_count": len((found[1].get("history") if found else getattr(holder, "conversation_history", ())) or ())
    }


def stored_row(conversation: str, holder: Any) -> dict[str, Any]:
    if open_reader := loaded("persistence_assembly", "open_persistence_reader"):
        with open_reader(call("hermes_constants", "get_hermes_home"), patience_s=DATABASE_PATIENCE) as store:
            row = store.sessions.get(conversation)
        return {name: getattr(row, name) for name in ("title", "message_count")} if row else {}
    database = getattr(holder, "_session_db", None) or call(TUI, "_get_db")
    return (database.get_session(conversation) if database else None) or {}


def pursues_goal(conversation: str | None) -> bool:
    goal = call("hermes_cli.goals", "load_goal", conversation)
    return goal is not None and goal.status == "active"


class Job:
    """A command that a tool left running in the background."""

    def __init__(self, entry: Any) -> None:
        self.entry, self.id, self.wait = entry, entry.id, entry._completion_event.wait
        self.pid = entry.pid if entry.pid_scope == "host" else None

    def sequel(self) -> dict[str, Any]:
        """Returns whether its end starts a turn, and the seconds between a gateway's or the daemon's looks at it."""
        notifies = bool(getattr(self.entry, "notify_on_complete", False))
        return {"followed": notifies, "delay": getattr(self.entry, "watcher_interval", 0)}


def job_started_by(given: dict[str, Any]) -> Job | None:
    result = given.get("result")
    # Newer Hermes also moves a slow command to the background by itself.
    if given.get("tool_name") != "terminal" or not isinstance(result, str) or '"session_id"' not in result:
        return None
    entry = loaded("tools.process_registry", "process_registry").get(json.loads(result).get("session_id"))
    return Job(entry) if entry else None
