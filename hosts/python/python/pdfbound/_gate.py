"""Bounds how many jobs run at once, and how long each caller waits."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, ParamSpec, TypeVar

from pdfbound import _native
from pdfbound._errors import Error, UsageError
from pdfbound._guard import Guard, with_defaults
from pdfbound._limits import Limits

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class GateCounts(NamedTuple):
    """A reading of a `Gate`."""

    running: int
    """Permits that are taken now."""
    abandoned: int
    """Of those, the ones whose job was cancelled or timed out, and has not yet ended."""
    refused: int
    """Jobs refused since the gate was made."""


class Gate:
    """Runs each job on a thread of its own, under a guard with these limits.

    A permit stands for a running worker, never for a waiting request. With all `workers` permits
    taken, a call raises `TooManyRequestsError` at once. At the deadline, or when it is cancelled,
    the caller is free at once, and the job keeps its permit until it really ends.

    Keep one gate for the whole process.
    """

    def __init__(self, workers: int = 2, **limits: Unpack[Limits]) -> None:
        self._limits = limits
        self._gate = _native.Gate(workers, with_defaults(limits))

    @property
    def counts(self) -> GateCounts:
        return GateCounts(*self._gate.counts())

    def run(
        self,
        job: Callable[_Arguments, _Result],
        /,
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> _Result:
        """Waits for `job(*arguments, **keywords)`. Ctrl-C cancels it."""
        running = self._start(partial(job, *arguments, **keywords))
        try:
            running.wait()
        except BaseException:
            running.permit.cancel()
            raise
        return running.result()

    async def run_async(
        self,
        job: Callable[_Arguments, _Result],
        /,
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> _Result:
        """As `run`, for asyncio. To cancel the task is to cancel the job."""
        running = self._start(partial(job, *arguments, **keywords))
        try:
            await running.wait_async()
        except BaseException:
            running.permit.cancel()
            raise
        return running.result()

    def _start(self, job: Callable[[], _Result]) -> _Job[_Result]:
        if inspect.iscoroutinefunction(job):
            raise UsageError("invalid-use", "a job must not be async: it would outlive its permit")
        return _Job(self._gate.acquire(), self._limits, job)


class _Job(Generic[_Result]):
    """A job that has started."""

    def __init__(self, permit: _native.Permit, limits: Limits, job: Callable[[], _Result]) -> None:
        from concurrent.futures import Future  # It takes longer to import than this whole package.

        self.permit = permit
        self._ended = Future[None]()
        self._ended.set_running_or_notify_cancel()
        self._value: _Result
        self._error: BaseException | None = None
        work = partial(copy_context().run, self._work, Guard(limits, permit.budget), job)
        try:
            threading.Thread(target=work, name="pdfbound", daemon=True).start()
        except RuntimeError as error:
            permit.release()
            raise Error("worker-failed", "the job's thread could not start") from error

    def _work(self, guard: Guard, job: Callable[[], _Result]) -> None:
        try:
            with guard:
                self._value = job()
        except BaseException as error:
            self._error = error
        self.permit.release()
        self._ended.set_result(None)

    def _seconds_left(self) -> float | None:
        seconds = self.permit.budget.seconds_left
        return None if seconds is None or seconds > threading.TIMEOUT_MAX else seconds

    def wait(self) -> None:
        from concurrent.futures import wait

        wait([self._ended], self._seconds_left())

    async def wait_async(self) -> None:
        import asyncio

        ended = asyncio.wrap_future(self._ended)
        try:
            await asyncio.wait([ended], timeout=self._seconds_left())
        finally:
            ended.cancel()  # The job may outlive the loop.

    def result(self) -> _Result:
        if not self._ended.done():
            # This does nothing if the job has just ended, and then its own result stands.
            self.permit.expire()
            self.permit.budget.check()
            self._ended.result()
        if self._error:
            raise self._error
        return self._value
