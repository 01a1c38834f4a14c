"""The shared daemon of the newest Hermes, which uses neither UI's backend. Known only from its source."""

from __future__ import annotations

import sys
from typing import Any

from .. import trace
from .lookup import call, loaded, session_variable

# In seconds: the daemon stores a turn's result, and may build an agent, before the next turn's first hook.
CLAIM_TIME = 2.5
KEPT_SIDES = 256

# Both by the logical id of a conversation, which is the one that its terminal knows.
with_queued_turn: set[str] = set()
side_owners: dict[str, str] = {}  # The conversation in which each /bg was typed.


def calling_conversation() -> Any:
    return session_variable("HERMES_SESSION_CHAT_ID")


def conversation_of(authority: Any, live: Any) -> str:
    return str(next(name for name, other in authority.sessions.items() if other is live))


def note_queue(authority: Any, ref: Any) -> None:
    """Reads the database where the daemon just has. On our own thread, that could deadlock with a title's report."""
    with_queued_turn.discard(ref.session_id)
    if any(
        (row["status"] if isinstance(row, dict) else row.status) == "queued" for row in authority._pending_rows(ref)
    ):
        with_queued_turn.add(ref.session_id)


def note_side(side: str, ref: Any) -> None:
    side_owners[side] = ref.session_id
    if len(side_owners) > KEPT_SIDES:
        del side_owners[next(iter(side_owners))]


def withdraw_settled(route: Any) -> None:
    """Closes, on each terminal, the prompts that have their answers. Turns' threads publish this way too."""
    with trace.contained:
        for authority in call("gateway.session_authorities", "all_authorities", runner()) or ():
            for conversation, live in list(authority.sessions.items() if authority else ()):
                if live.route == route:
                    # With a turn's number that has gone stale, the next turn's prompts would be closed too.
                    with live.event_stream.lock:
                        live.controls.snapshot(conversation, authority.executing.get(conversation))


def runner() -> Any:
    return call("gateway.run", "_gateway_runner_ref")


def sole_question(request: Any) -> Any:
    questions = request.params.get("questions", ())
    return questions[0]["question"] if len(questions) == 1 else None


def answer_question(conversation: Any, wordings: list[str], answer: str) -> bool:
    """The turn that asked then closes the question on each terminal."""
    requests: Any = sys.modules.get("gateway.session_server_requests")
    for name, request in list(getattr(requests, "_open", {}).items()):
        if request.method != "clarify" or request.session_id != conversation:
            continue
        if sole_question(request) in wordings:
            return requests.lock_answer(name, request.qids[0], answer, session_ok=lambda *_: True) is not None
    return False


def authority_class() -> Any:
    return loaded("gateway.session_authority", "SessionAuthority")
