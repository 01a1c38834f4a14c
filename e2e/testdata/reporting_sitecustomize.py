"""Makes Hermes 0.19 report its status with OSC 7501, by the rules of the versions that do so themselves."""

from __future__ import annotations

import base64
import functools
import importlib.machinery
import sys
import threading
from collections.abc import Callable
from typing import Any


def report(state: str, kind: str = "", message: str = "") -> None:
    fields = [f"state={state}", "app=hermes"]
    if kind:
        fields += [f"kind={kind}", "msg=" + base64.b64encode(message.encode()).decode()]
    with open("/dev/tty", "wb", buffering=0) as terminal:
        terminal.write(f"\x1b]7501;{':'.join(fields)}\x1b\\".encode())


def starts(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    report("idle")
    return original(*args, **kwargs)


def turn(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if threading.current_thread().name == "bg-review":  # No UI shows it.
        return original(*args, **kwargs)
    report("working")
    result = original(*args, **kwargs)
    report("idle" if result.get("interrupted") else "done" if result.get("completed") else "error")
    return result


def blocks(kind: str, message: Callable[..., str]) -> Callable[..., Any]:
    def around(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        report("blocked", kind, message(*args, **kwargs))
        try:
            return original(*args, **kwargs)
        finally:
            report("working")

    return around


CHANGES: dict[str, dict[str, Callable[..., Any]]] = {
    "cli": {"HermesCLI.run": starts},
    "tui_gateway.server": {"_make_agent": starts},
    "run_agent": {"AIAgent.run_conversation": turn},
    "tools.approval": {
        "prompt_dangerous_approval": blocks("permission", lambda command, *_, **__: command),
        "_await_gateway_decision": blocks("permission", lambda _key, _notify, data, **_: data["command"]),
    },
    "tools.clarify_tool": {"clarify_tool": blocks("question", lambda question, **_: question)},
    "tools.terminal_tool": {"_prompt_for_sudo_password": blocks("auth", lambda *_, **__: "sudo")},
}


def change(module: Any, path: str, around: Callable[..., Any]) -> None:
    *owners, name = path.split(".")
    owner = functools.reduce(getattr, owners, module)
    original = getattr(owner, name)
    setattr(owner, name, functools.wraps(original)(lambda *args, **kwargs: around(original, *args, **kwargs)))


def execute(self: Any, module: Any, original: Any = importlib.machinery.SourceFileLoader.exec_module) -> None:
    original(self, module)
    for path, around in CHANGES.get(module.__name__, {}).items():
        change(module, path, around)


if "tui_gateway.slash_worker" not in sys.orig_argv:
    importlib.machinery.SourceFileLoader.exec_module = execute  # type: ignore[method-assign]
