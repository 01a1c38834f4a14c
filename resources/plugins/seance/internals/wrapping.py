"""Puts our code around a function of Hermes's."""

from __future__ import annotations

import functools
import inspect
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

    @functools.wraps(original)
    async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
        return await wrapper(*args, **kwargs)

    chosen: Any = async_wrapper if inspect.iscoroutinefunction(original) else wrapper
    chosen.seance = True
    return chosen


def surround(owner: Any, name: str, around: Around) -> None:
    original = getattr(owner, name, None)
    if (wrapper := surrounded(original, around)) is not original:
        setattr(owner, name, wrapper)


def observing(before: Callable[..., Any] = lambda *_: None, after: Callable[..., None] = lambda *_: None) -> Around:
    """Returns an Around that changes nothing of the call, whatever the two do."""

    def begin(args: tuple[Any, ...]) -> Any:
        with trace.contained:
            return before(*args)

    def end(state: Any, result: Any, args: tuple[Any, ...]) -> None:
        with trace.contained:
            after(state, result, *args)

    async def async_around(proceed: Callable[[], Any], *args: Any) -> Any:
        state, result = begin(args), None
        try:
            result = await proceed()
            return result
        finally:
            end(state, result, args)

    def around(proceed: Callable[[], Any], *args: Any) -> Any:
        if inspect.iscoroutinefunction(proceed):
            return async_around(proceed, *args)
        state, result = begin(args), None
        try:
            result = proceed()
            return result
        finally:
            end(state, result, args)

    return around
