"""The gate, from threads and from asyncio. Jobs wait on latches, so no test depends on speed."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import pdfbound
import pytest
from support import FIXTURES, HELLO, SMALL, ends_as, pdfminer_text, pypdf_text
from test_guard_deadline import called_by_pypdf, spin

Run = Callable[..., Any]


def blocking(gate: pdfbound.Gate, job: Run, *arguments: Any) -> Any:
    return gate.run(job, *arguments)


def awaiting(gate: pdfbound.Gate, job: Run, *arguments: Any) -> Any:
    return asyncio.run(gate.run_async(job, *arguments))


each_way = pytest.mark.parametrize("run", [blocking, awaiting])


def await_idle(gate: pdfbound.Gate) -> None:
    while gate.counts.running:
        time.sleep(0.01)


@each_way
def test_a_job_that_ignores_its_deadline_keeps_its_permit(run: Run) -> None:
    gate, latch, started = pdfbound.Gate(workers=1, timeout=1), threading.Event(), list[int]()
    with ends_as("extraction-timeout"):
        run(gate, latch.wait)
    with ends_as("too-many-requests", pdfbound.TooManyRequestsError):
        run(gate, started.append, 1)
    assert (gate.counts, started) == ((1, 1, 1), [])
    latch.set()
    await_idle(gate)
    assert (run(gate, abs, -3), gate.counts) == (3, (0, 0, 1))


@each_way
def test_of_eight_submitters_two_run_and_six_are_refused(run: Run) -> None:
    gate, latch = pdfbound.Gate(timeout=None), threading.Event()
    with ThreadPoolExecutor(8) as pool:
        ended = as_completed([pool.submit(run, gate, latch.wait) for _ in range(8)])
        refusals = [type(next(ended).exception()) for _ in range(6)]
        counts = gate.counts
        latch.set()
        assert [job.result() for job in ended] == [True, True]
    assert (refusals, counts) == ([pdfbound.TooManyRequestsError] * 6, (2, 0, 6))
    assert gate.counts == (0, 0, 6)


@each_way
def test_a_parser_is_stopped_at_the_deadline_and_gives_its_permit_back(run: Run) -> None:
    gate = pdfbound.Gate(timeout=0.2)
    with ends_as("extraction-timeout"):
        run(gate, called_by_pypdf, spin)
    await_idle(gate)
    assert gate.counts == (0, 0, 0)


def test_cancelling_frees_the_caller_and_stops_the_parser() -> None:
    gate, has_started, latch = pdfbound.Gate(timeout=None), threading.Event(), threading.Event()

    def work() -> None:
        has_started.set()
        latch.wait()
        spin()

    async def cancel() -> None:
        task = asyncio.create_task(gate.run_async(called_by_pypdf, work))
        await asyncio.to_thread(has_started.wait)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel())
    assert gate.counts == (1, 1, 0)
    latch.set()
    await_idle(gate)


@each_way
@pytest.mark.parametrize("text_of", [pypdf_text, pdfminer_text])
def test_a_job_is_guarded_and_a_limit_that_it_swallows_is_the_result(
    run: Run, text_of: Run
) -> None:
    def swallow() -> None:
        with contextlib.suppress(Exception):
            text_of(FIXTURES / "documents" / "amplified" / "forms-draw-nothing.pdf")

    gate = pdfbound.Gate(workers=1, timeout=None)
    with ends_as("drawing-limit"):
        run(gate, swallow)
    assert HELLO in run(gate, text_of, SMALL)


@each_way
def test_a_jobs_own_exception_passes_and_gives_the_permit_back(run: Run) -> None:
    gate = pdfbound.Gate(timeout=None)
    with pytest.raises(ZeroDivisionError):
        run(gate, divmod, 1, 0)
    with ends_as("invalid-use", pdfbound.UsageError):
        run(gate, asyncio.sleep, 0)
    assert gate.counts == (0, 0, 0)


@pytest.mark.parametrize("workers", [-1, 0, 65])
def test_the_range_of_workers(workers: int) -> None:
    with pytest.raises(ValueError, match="workers"):
        pdfbound.Gate(workers)
