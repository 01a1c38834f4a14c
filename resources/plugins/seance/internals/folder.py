"""Finds the folder that a conversation works in."""

from __future__ import annotations

import os
from typing import Any

from .lookup import tui_session


def folder_of(conversation: str) -> Any:
    found = tui_session(conversation)
    return found[1].get("cwd") if found else os.getcwd()
