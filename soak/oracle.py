"""A plugin that writes down what Hermes 0.19 is really doing, from Hermes's own variables.

It shares nothing with seance's plugin, and takes no state from hooks, which is where that one looks.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from typing import Any

SAMPLE_EVERY = 0.01
# A sample stands for no longer than this, so time for which a busy machine stalls Hermes is not judged.
SAMPLE_LIFE = 0.02
WRITE_EVERY = 0.1

TUI = "tui_gateway.server"
PANELS = ("approval", "clarify", "sudo", "secret", "slash_confirm", "model_picker")
COMMANDS = ("slash.exec", "command.dispatch", "session.compress", "session.branch", "session.resume", "config.set")


def find(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def write(**line: Any) -> None:
    with open(os.environ["SOAK_ORACLE"], "a") as log:
        log.write(json.dumps({"at": time.time(), **line}) + "\n")


class Classic:
    """The UI's one loop takes each line off a queue, and is at work until it comes back for the next."""

    def __init__(self, cli: Any) -> None:
        self.cli, self.has_line, self.took_line_at = cli, False, 0.0
        take = cli._pending_input.get

        def get(*args: Any, **kwargs: Any) -> Any:
            self.has_line = False
            line = take(*args, **kwargs)
            self.has_line, self.took_line_at = True, time.time()
            return line

        cli._pending_input.get = get

    def leaving(self) -> str:
        return "" if not self.cli._should_exit else "command" if self.has_line else "key"

    def asking(self) -> str:
        return next((panel for panel in PANELS if getattr(self.cli, f"_{panel}_state", None)), "")

    def working(self) -> str:
        if not self.cli._pending_input.empty() or not self.cli._interrupt_queue.empty():
            return "queue"
        if self.cli._agent_running:
            return "" if self.is_drawing() else "turn"
        return "command" if self.has_line else ""

    def is_drawing(self) -> bool:
        """Once the agent has returned, the UI sleeps and draws the reply. That is neither work nor yet idleness."""
        return bool(self.cli._agent_running and (self.cli._last_turn_finished_at or 0) > self.took_line_at)

    def is_sure_of_idleness(self) -> bool:
        return not self.is_drawing()


class Backend:
    """The TUI's backend. The dialogs that its front end draws cannot be seen from here."""

    def __init__(self, server: Any) -> None:
        self.server = server
        self.requests: list[Any] = []
        handle = server.handle_request

        def handle_request(request: dict[str, Any]) -> Any:
            self.requests.append(request.get("method"))
            try:
                return handle(request)
            finally:
                self.requests.remove(request.get("method"))

        server.handle_request = handle_request

    def leaving(self) -> str:
        return ""  # It is killed.

    def asking(self) -> str:
        if any(list((find("tools.approval", "_gateway_queues") or {}).values())):
            return "approval"
        return next(
            (kind.removesuffix(".request") for kind, _ in list(self.server._pending_prompt_payloads.values())), ""
        )

    def working(self) -> str:
        sessions = list(self.server._sessions.values())
        if any(session.get("running") or session.get("queued_prompt") for session in sessions):
            return "turn"
        return "command" if any(method in COMMANDS for method in self.requests) else ""

    def is_sure_of_idleness(self) -> bool:
        return not self.requests  # A prompt that the front end has taken may wait behind one.


def find_ui() -> Classic | Backend:
    while True:
        if cli := getattr(find("hermes_cli.plugins", "_plugin_manager"), "_cli_ref", None):
            return Classic(cli)
        if find(TUI, "_sessions"):
            return Backend(sys.modules[TUI])
        time.sleep(WRITE_EVERY)


def sample(ui: Classic | Backend) -> tuple[str, str]:
    if why := ui.asking():
        return "needs_input", why
    if why := ui.working():
        return "running", why
    delegations = list((find("tools.async_delegation", "_records") or {}).values())
    if any(delegation["status"] in ("running", "finalizing") for delegation in delegations):
        return "running", "subagent"
    return "idle" if ui.is_sure_of_idleness() else "", ""


def watch() -> None:
    ui = find_ui()
    seen, start = sample(ui), time.time()
    last = start
    while not ui.leaving():
        time.sleep(SAMPLE_EVERY)
        now, state = time.time(), sample(ui)
        end = min(now, last + SAMPLE_LIFE)
        if end < now or state != seen or now - start > WRITE_EVERY:
            if seen[0]:
                write(kind="span", start=start, end=end, state=seen[0], why=seen[1])
            seen, start = state, now
        last = now
    write(kind="leaving", why=ui.leaving())


def took_prompt(user_message: Any = "", **_: Any) -> None:
    write(kind="prompt", text=str(user_message))


def took_verdict(command: str = "", choice: str = "", **_: Any) -> None:
    write(kind="answer", text=command, answer=choice)


def took_answer(tool_name: str = "", args: Any = None, result: Any = None, **_: Any) -> None:
    if tool_name == "clarify":
        write(kind="answer", text=args["question"], answer=json.loads(result).get("user_response"))


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", took_prompt)
    ctx.register_hook("post_approval_response", took_verdict)
    ctx.register_hook("post_tool_call", took_answer)
    if not any(thread.name == "oracle" for thread in threading.enumerate()):
        threading.Thread(target=watch, name="oracle", daemon=True).start()
