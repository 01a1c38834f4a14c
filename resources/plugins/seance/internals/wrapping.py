"""Puts our code around a function of Hermes's."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .. import trace

Around = Callable[..., Any]  # Takes the original, bound to its arguments, and then those arguments.


def surrounded(original: Any, around: Around) -> Any:
    if original is None or hasattr(original, "seance"):
        return original

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(functools.partial(original, *args, **kwargs), *args, *kwargs.values())

    wrapper.seance = True  # type: ignore[attr-defined]
    return wrapper


def surround(owner: Any, name: str, around: Around) -> None:
    original = getattr(owner, name, None)
    if (wrapper := surrounded(original, around)) is not original:
        setattr(owner, name, wrapper)


def observing(before: Callable[..., Any] = lambda *_: None, after: Callable[..., None] = lambda *_: None) -> Around:
    """Returns an Around that changes nothing of the call, whatever the two do."""

    def around(proceed: Callable[[], Any], *args: Any) -> Any:
        state = result = None
        with trace.contained:
            state = before(*args)
        try:
            result = proceed()
            return result
        finally:
            with trace.contained:
                after(state, result, *args)

    return around
