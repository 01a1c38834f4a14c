"""Appends lines to the file that SEANCE_DEBUG names, and keeps our faults from Hermes."""

from __future__ import annotations

import contextlib
import os
import traceback
from datetime import datetime
from types import TracebackType

PATH = os.environ.get("SEANCE_DEBUG")


def line(text: str) -> None:
    if not PATH:
        return
    private = lambda path, flags: os.open(path, flags, 0o600)  # noqa: E731
    with contextlib.suppress(OSError), open(PATH, "a", opener=private) as file:
        file.write(f"{datetime.now():%H:%M:%S.%f} plugin[{os.getpid()}] {text}\n")


class Contained:
    """Swallows an exception. It traces the place and not the message, which could quote a prompt."""

    def __enter__(self) -> None:
        return

    def __exit__(self, kind: type[BaseException] | None, _: object, place: TracebackType | None) -> bool:
        if kind is None or not issubclass(kind, Exception):
            return False
        if PATH:
            line(f"{kind.__name__} in\n{''.join(traceback.format_tb(place))}")
        return True


contained = Contained()
