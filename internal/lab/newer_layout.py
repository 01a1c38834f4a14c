"""Starts Hermes 0.19's classic UI, made to draw the layout that later versions have by default."""

import importlib
import re
import sys
import time
from typing import Any

launcher = importlib.import_module("hermes_cli.main")  # First, since it chooses the profile.
cli = importlib.import_module("cli")
toolkit = importlib.import_module("prompt_toolkit.layout")
processors = importlib.import_module("prompt_toolkit.layout.processors")

old_print = cli._cprint
old_prompt = cli.HermesCLI._get_tui_prompt_fragments
old_children = cli.HermesCLI._build_tui_layout_children


def print_unframed(text: str) -> None:
    """Replies start in the first column, between short bars, and a prompt is echoed after its symbol."""
    for line in text.split("\n"):
        plain = re.sub(r"\x1b\[[0-9;]*m", "", line)
        if plain.startswith(("╭", "╰")):
            old_print("─" * 40)
        elif plain.startswith("● "):
            old_print("\u276f " + plain[2:])
        else:
            old_print(plain.removeprefix("    "))


def prompt(hermes: Any) -> list[tuple[str, str]]:
    return [(style, text.replace("⚕", "☤")) for style, text in old_prompt(hermes)]


def children(hermes: Any, **parts: Any) -> list[Any]:
    def rule_with_words() -> str:
        activity = f"── ⠹ Working… · {int(time.time()) % 60}s " if hermes._agent_running else ""
        title = " A title ─" if hermes.conversation_history else ""
        return activity.ljust(hermes._get_tui_terminal_width() - len(title), "─") + title

    def placeholder() -> list[tuple[str, str]]:
        fresh = not (hermes.conversation_history or hermes._agent_running or parts["input_area"].text)
        return [("class:placeholder", "Ask anything" if fresh else "")]

    parts["input_rule_top"].char = None
    parts["input_rule_top"].content = toolkit.FormattedTextControl(rule_with_words)
    parts["input_area"].control.input_processors.append(processors.AfterInput(placeholder))
    ordered: list[Any] = old_children(hermes, **parts)
    ordered.remove(parts["spinner_widget"])
    ordered.remove(parts["status_bar"])
    ordered.insert(ordered.index(parts["input_rule_bot"]) + 1, parts["status_bar"])
    return ordered


vars(cli)["_cprint"] = print_unframed
cli.HermesCLI._get_tui_prompt_fragments = prompt
cli.HermesCLI._build_tui_layout_children = children
sys.exit(launcher.main())
