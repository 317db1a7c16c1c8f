"""Stops a parser's own Python code when its guard's time is up, or its job is cancelled.

One thread looks at every guard in turn. If one is overdue, and a thread is in a parser on its
behalf, the interpreter raises `Overdue` in that thread. Nothing is raised in the caller's own
code, unless the parser has called it, nor in another task on the same thread.

No thread can read another's context variables. So a guard knows its threads by anchors: frames
that are on a thread's stack only while that thread works under the guard.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from inspect import CO_COROUTINE
from types import FrameType
from typing import Any, NoReturn

from pdfbound import _native
from pdfbound._errors import LimitError

_SECONDS_BETWEEN_LOOKS = 0.02
_PARSERS = frozenset(["pypdf", "pdfminer", "pdfplumber"])
# An exception from nowhere could leave one of these with a lock that is held, or a child that runs.
_DELICATE = frozenset(["importlib", "logging", "pdfbound", "queue", "subprocess", "threading"])


class Overdue(LimitError):
    """What is raised in the parser. On leaving the block, the budget's error takes its place."""

    def __init__(self, *_: object) -> None:
        super().__init__("extraction-timeout", "the parser was stopped, since its time is up")

    def __del__(self) -> None:
        """If a parser has swallowed this, it gets another at its next line, outside that `try`."""
        frame = sys._getframe().f_back
        if frame and sys.gettrace() is None and _watch.is_overdue(threading.get_ident(), frame):
            frame.f_trace = _raise_overdue
            # The interpreter takes this off again when the frame's own function raises.
            sys.settrace(lambda *_: None)


def _raise_overdue(*_: Any) -> NoReturn:
    raise Overdue


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _may_be_stopped(frame: FrameType) -> bool:
    """Whether this is a parser's code, or code that one has called and that is not delicate."""
    for package in map(_package, _outwards(frame)):
        if package in _PARSERS or package in _DELICATE:
            return package in _PARSERS
    return False


class Deadline:
    """The threads that work under one guard."""

    def __init__(self, budget: _native.Budget) -> None:
        """The block is the caller's task if it is in one, and else all of its thread."""
        self.budget = budget
        frames = list(_outwards(sys._getframe()))
        coroutines = [frame for frame in frames if frame.f_code.co_flags & CO_COROUTINE]
        self._thread = threading.get_ident()
        self._block: FrameType | None = (coroutines or frames)[-1]
        self._has_whole_thread = not coroutines
        # By thread, the code that last called a parser with the guard's context.
        self._callers: dict[int, FrameType] = {}
        _watch.add(self)

    def notice_caller(self) -> None:
        """Hooks call this, so that a thread or a task that has inherited the guard is known."""
        thread = threading.get_ident()
        if thread == self._thread and self._has_whole_thread:
            return
        frames = _outwards(sys._getframe())
        *_, outermost = (it for it in frames if _package(it) in (*_PARSERS, "pdfbound"))
        self._callers[thread] = outermost.f_back or outermost
        _watch.add(self)

    def close(self) -> None:
        """The block has ended. A thread that it has left running stays under the deadline."""
        self._block, self._has_whole_thread = None, False
        self._callers.pop(self._thread, None)

    def is_open(self) -> bool:
        return self._block is not None

    def covers(self, thread: int, frame: FrameType) -> bool:
        anchors = (self._block, self._callers.get(thread))
        return any(each in anchors for each in _outwards(frame))


class _Watch:
    """The thread that looks. It runs only while there is a guard to look at."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._deadlines: set[Deadline] = set()
        self._is_running = False

    def add(self, deadline: Deadline) -> None:
        with self._lock:
            if not self._is_running:
                threading.Thread(target=self._run, name="pdfbound deadlines", daemon=True).start()
                self._is_running = True
            self._deadlines.add(deadline)

    def is_overdue(self, thread: int, frame: FrameType) -> bool:
        """Whether `thread`, which stands in `frame`, is to be stopped."""
        overdue = (each for each in self._deadlines.copy() if each.budget.is_overdue())
        return _may_be_stopped(frame) and any(each.covers(thread, frame) for each in overdue)

    def _run(self) -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            for deadline in self._deadlines.copy():
                if deadline.budget.is_overdue() or not deadline.is_open():
                    self._look_at(deadline)
            with self._lock:
                if not self._deadlines:
                    self._is_running = False
                    return

    def _look_at(self, deadline: Deadline) -> None:
        with self._lock:
            stacks = sys._current_frames().items()
            covered = [
                (thread, frame) for thread, frame in stacks if deadline.covers(thread, frame)
            ]
            if not covered and not deadline.is_open():
                self._deadlines.discard(deadline)
        for thread, frame in covered:
            if deadline.budget.is_overdue() and _may_be_stopped(frame):
                with contextlib.suppress(LimitError):
                    deadline.budget.charge()  # This trips it, so that it is the block's result.
                _raise_in(thread, frame)


def _raise_in(thread: int, frame: FrameType) -> None:
    import ctypes  # Few programs ever get here.

    arguments = ctypes.c_ulong(thread), ctypes.py_object(Overdue)
    _native.interrupt(
        thread, frame, partial(ctypes.pythonapi.PyThreadState_SetAsyncExc, *arguments)
    )


_watch = _Watch()
if hasattr(os, "register_at_fork"):
    # A child has none of its parent's threads.
    os.register_at_fork(after_in_child=partial(_Watch.__init__, _watch))
