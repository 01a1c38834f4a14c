"""Turns each of Hermes's hooks into an event."""

from __future__ import annotations

from typing import Any

from . import internals, trace
from .prompts import Prompts
from .reporting import Event, Reporting
from .work import Work

# Hermes's hook, our event, and the arguments that go with it.
# pre_api_request is left out: merely registering it makes Hermes copy every request.
HOOKS: dict[str, tuple[str, tuple[str, ...]]] = {
    "on_session_start": ("session-start", ("platform",)),
    "pre_llm_call": ("prompt-submit", ("platform", "model", "user_message")),
    "pre_tool_call": ("pre-tool-use", ("tool_name", "tool_call_id")),
    "post_tool_call": ("post-tool-use", ("tool_name", "tool_call_id")),
    "post_llm_call": ("llm-complete", ("assistant_response",)),
    "pre_approval_request": ("approval-request", ("command", "surface", "tool_call_id")),
    "post_approval_response": ("approval-response", ("choice", "surface", "tool_call_id")),
    "on_session_end": ("session-end", ("completed", "interrupted")),
    "on_session_reset": ("interrupt", ("platform",)),
    "on_session_finalize": ("conversation-end", ()),
    "post_api_request": ("api-response", ("model",)),
    "api_request_error": ("api-error", ("status_code", "base_url", "retryable", "retry_count", "max_retries")),
    "on_human_input_request": ("input-request", ("kind", "request_id", "prompt")),
    "on_human_input_resolved": ("input-resolved", ("kind", "request_id")),
    "subagent_start": ("subagent-start", ("parent_session_id", "child_session_id")),
    "subagent_stop": ("subagent-stop", ("parent_session_id", "child_session_id")),
}
# One more than a session keeps, so that it can tell what was clipped.
LIMITS = {"assistant_response": 1_000_001, "command": 1_000_001}
TEXT_LIMIT = 4096


def describe(hook: str, given: dict[str, Any]) -> Event:
    name, fields = HOOKS[hook]
    event: Event = {"event": name}
    for field in ("session_id", "turn_id", *fields):
        value = given.get(field)
        if isinstance(value, str):
            event[field] = value[: LIMITS.get(field, TEXT_LIMIT)]
        elif isinstance(value, int):
            event[field] = value
    if name == "api-response" and isinstance(usage := given.get("usage"), dict):
        event["tokens"] = usage.get("total_tokens")
    elif name == "api-error" and isinstance(error := given.get("error"), dict):
        event["error_type"] = error.get("type")
    return event


class Observer:
    """All that the plugin knows in one process."""

    def __init__(self) -> None:
        self.reporting = Reporting()
        self.prompts = Prompts(self.reporting)
        self.work = Work(self.reporting, self.prompts)

    def hear(self, hook: str, given: dict[str, Any]) -> None:
        # The review runs a whole turn under the user's conversation. A coalesced approval asks nobody.
        if self.reporting.declined or given.get("coalesced") or hook == "pre_llm_call" and internals.in_review():
            return
        event = describe(hook, given)
        # Each of these costs only its own precision if Hermes has changed.
        with trace.contained:
            self.prompts.annotate(event, given)
        with trace.contained:
            self.work.annotate(event, given)
        if self.reporting.report(event):
            self.work.follow(event, given)
