"""The timeout stops a parser's own code. No test measures time: one that fails never ends."""

import asyncio
import contextlib
import io
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pdfbound
import pypdf
import pytest
from support import HELLO, Extract, each_parser, ends_as, flate, hello, page, pypdf_text

SOON = 0.2
FILE = page(flate(hello(100)))


def called_by_pypdf(work: Callable[[], None]) -> None:
    """Has pypdf run `work`, as it would a loop of its own."""
    reader = pypdf.PdfReader(io.BytesIO(FILE))
    reader.pages[0].extract_text(visitor_operand_before=lambda *_: work())


def spin() -> None:
    while True:
        sum(range(100))


def swallow_everything() -> None:
    while True:
        with contextlib.suppress(BaseException):
            for _ in iter(int, 1):
                try:  # noqa: SIM105
                    spin()
                except BaseException:
                    pass


def endless(work: Callable[[], None] = spin) -> None:
    with ends_as("extraction-timeout"), pdfbound.guard(timeout=SOON):
        called_by_pypdf(work)


@each_parser
def test_a_long_page_is_stopped_in_the_parsers_own_loop(text_of: Extract) -> None:
    file, has_ended = page(flate(b"1 0 0 1 0 0 cm " * 600_000 + hello(100))), False
    with ends_as("extraction-timeout"), pdfbound.guard(timeout=0.5):
        text_of(file)
        has_ended = True
    assert not has_ended
    assert HELLO in text_of(FILE)


@pytest.mark.parametrize("work", [spin, swallow_everything])
def test_on_any_thread_whatever_is_swallowed(work: Callable[[], None]) -> None:
    endless(work)
    assert sys.gettrace() is None
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(endless, [work, work]))


def test_the_callers_own_code_is_left_alone() -> None:
    with pdfbound.guard(timeout=SOON):
        until = time.monotonic() + 2 * SOON
        while time.monotonic() < until:
            pass


def outlast() -> None:
    """Keeps pypdf busy until well after a deadline."""
    until = time.monotonic() + 3 * SOON

    def wait() -> None:
        while time.monotonic() < until:
            pass

    called_by_pypdf(wait)


def test_another_thread_or_task_is_left_alone() -> None:
    async def guarded(ended: asyncio.Event) -> None:
        with pdfbound.guard(timeout=SOON):
            await ended.wait()

    async def both() -> None:
        ended = asyncio.Event()
        task = asyncio.create_task(guarded(ended))
        await asyncio.sleep(0)
        outlast()
        ended.set()
        await task

    asyncio.run(both())
    with pdfbound.guard(timeout=SOON), ThreadPoolExecutor(1) as pool:
        pool.submit(outlast).result()


def test_a_task_and_what_inherits_its_guard_are_stopped() -> None:
    async def child() -> None:
        called_by_pypdf(spin)

    async def each() -> None:
        endless()
        with ends_as("extraction-timeout"), pdfbound.guard(timeout=SOON):
            await asyncio.create_task(child())
        with ends_as("extraction-timeout"), pdfbound.guard(timeout=SOON):
            await asyncio.to_thread(called_by_pypdf, spin)
        outlast()

    asyncio.run(each())


def test_a_thread_that_outlives_the_block_is_stopped() -> None:
    has_started = threading.Event()

    def work() -> None:
        has_started.set()
        spin()

    async def leave() -> None:
        with pdfbound.guard(timeout=1):
            left = asyncio.ensure_future(asyncio.to_thread(called_by_pypdf, work))
            await asyncio.to_thread(has_started.wait, 1)
        with ends_as("extraction-timeout"):
            await left

    asyncio.run(leave())


def test_jbig2dec_is_ended(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    program = tmp_path / "jbig2dec"
    program.write_text("#!/bin/sh\nexec sleep 100000\n")
    program.chmod(0o755)
    module: Any = pypdf
    with contextlib.ExitStack() as stack:
        if hasattr(module, "apply_configuration"):
            stack.enter_context(module.apply_configuration(jbig2dec_binary=str(program)))
        else:
            name = next(
                name for name in vars(module.filters) if name.startswith(("JBIG2DEC", "_JBIG2DEC"))
            )
            monkeypatch.setattr(module.filters, name, str(program))
        with ends_as("extraction-timeout"), pdfbound.guard(timeout=SOON):
            pypdf.filters.JBIG2Decode.decode(b"")
    assert HELLO in pypdf_text(FILE)
