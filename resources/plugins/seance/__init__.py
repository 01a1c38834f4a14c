"""Reports what Hermes does to seance, and applies its answers. What the facts mean is decided in Go."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from . import internals, trace
from .observer import HOOKS, Observer

# Hermes imports a plugin again at each reload and for each profile, and one process is one row.
observer: Observer = vars(sys).get("_seance_observer") or vars(sys).setdefault("_seance_observer", Observer())


def callback(hook: str) -> Callable[..., None]:
    def hear(**given: Any) -> None:
        with trace.contained:  # Newer Hermes blocks a tool whose hook raises.
            observer.hear(hook, given)

    return hear


def register(ctx: Any) -> None:
    if os.name != "posix" or os.environ.get("SEANCE_HERMES_HOOKS_DISABLED") == "1":
        return
    known = internals.known_hooks()
    for hook in HOOKS:
        if known is None or hook in known:
            ctx.register_hook(hook, callback(hook))
    with trace.contained:
        observer.work.enter(ctx)
    if "SEANCE_PROBE" in os.environ:  # For `seance doctor`.
        abilities = "".join(f"seance-probe: can {ability}\n" for ability in internals.abilities())
        os.write(2, f"seance-probe: loaded seance\n{abilities}".encode())
