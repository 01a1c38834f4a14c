"""Finds the folder that a conversation works in."""

from __future__ import annotations

import os
from typing import Any

from .lookup import tui_session


def folder_of(conversation: str | None) -> Any:
    found = tui_session(conversation)
    return found[1].get("cwd") if found else worktree() or os.getcwd()


def worktree() -> str | None:
    """Returns the worktree of `hermes -w`, where the tools run though the process stays outside."""
    folder = os.environ.get("TERMINAL_CWD", "")
    return folder if "/.worktrees/hermes-" in folder else None


def worktree_of(conversation: str | None) -> str | None:
    """A server's other conversations are not in the worktree that it may have been started from."""
    found = tui_session(conversation)
    return worktree() if found and found[1].get("cwd") == worktree() else None
