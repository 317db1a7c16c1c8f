"""Whom a guard binds, and which parsers it accepts."""

import asyncio
import contextlib
import subprocess
import sys
import textwrap
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pdfbound
import pytest
from support import HELLO, KIB, Extract, each_parser, ends_as, flate, hello, page

SIZE = 100 * KIB
FILE = page(flate(hello(SIZE)))
# The least limit that the file passes, since its own size is allowed besides.
FIT = SIZE - len(FILE)


@each_parser
def test_threads_have_their_own_guard_or_none(text_of: Extract) -> None:
    together = threading.Barrier(3, timeout=60)

    def job(limit: int | None) -> str:
        try:
            with pdfbound.guard(max_decoded=limit) if limit else contextlib.nullcontext():
                together.wait()
                try:
                    return str(text_of(FILE)).strip()
                finally:
                    together.wait()
        except pdfbound.LimitError as error:
            return error.outcome

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(job, [FIT, FIT - 1, None])) == [HELLO, "decoded-size-limit", HELLO]


@each_parser
def test_leaving_one_guard_does_not_lift_another(text_of: Extract) -> None:
    def other() -> None:
        with pdfbound.guard():
            text_of(FILE)

    with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=FIT - 1):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(other).result()
        text_of(FILE)
    assert HELLO in text_of(FILE)


@each_parser
def test_tasks_have_their_own_guard_and_take_it_to_a_thread(text_of: Extract) -> None:
    async def job(limit: int) -> int | str:
        try:
            with pdfbound.guard(max_decoded=limit) as guard:
                await asyncio.sleep(0)
                text_of(FILE)
                await asyncio.to_thread(text_of, FILE)
            return guard.decoded_bytes
        except pdfbound.LimitError as error:
            return error.outcome

    async def both() -> list[int | str]:
        return list(await asyncio.gather(job(SIZE + FIT - 1), job(SIZE + FIT)))

    assert asyncio.run(both()) == ["decoded-size-limit", 2 * SIZE]


@each_parser
def test_nested_guards(text_of: Extract) -> None:
    with pdfbound.guard() as outer:
        with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=FIT - 1):
            text_of(FILE)
        before = outer.decoded_bytes
        with pdfbound.guard() as inner:
            text_of(FILE)
        assert outer.decoded_bytes - before == inner.decoded_bytes == SIZE

    tight = pdfbound.guard(max_decoded=FIT - 1, max_stream=SIZE)
    with ends_as("decoded-size-limit"), tight, ends_as("decoded-size-limit"), pdfbound.guard():
        text_of(FILE)


@each_parser
def test_other_exceptions_pass(text_of: Extract) -> None:
    with pytest.raises(ZeroDivisionError), pdfbound.guard():
        raise ZeroDivisionError
    with pytest.raises(KeyboardInterrupt), pdfbound.guard(max_decoded=FIT - 1):
        with contextlib.suppress(Exception):
            text_of(FILE)
        raise KeyboardInterrupt


def test_the_programs_own_zlib_is_left_alone() -> None:
    with pdfbound.guard(max_decoded=FIT - 1):
        assert len(zlib.decompress(zlib.compress(bytes(SIZE)))) == SIZE


def test_misuse() -> None:
    with pytest.raises(TypeError, match="max_bytes"):
        pdfbound.guard(max_bytes=1)  # type: ignore[call-arg]
    with pdfbound.guard() as guard, ends_as("invalid-use", pdfbound.UsageError), guard:
        pass


def run_fresh(program: str) -> None:
    """Runs `program` in an interpreter that has imported no parser."""
    start = "import sys, pytest, pdfbound\nfrom support import *\nfile = page(flate(hello(MIB)))\n"
    command = [sys.executable, "-c", start + textwrap.dedent(program)]
    subprocess.run(command, cwd=Path(__file__).parent, check=True, timeout=120)


@pytest.mark.parametrize(("used", "absent"), [("pypdf", "pdfminer"), ("pdfminer", "pypdf")])
def test_a_parser_that_is_imported_in_the_block(used: str, absent: str) -> None:
    run_fresh(f"""
        sys.modules["{absent}"] = None
        with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=MIB // 2):
            assert "{used}" not in sys.modules
            {used}_text(file)
    """)


def test_a_module_that_was_reloaded_between_guards() -> None:
    run_fresh("""
        import importlib, pypdf.filters
        with pdfbound.guard():
            pass
        importlib.reload(pypdf.filters)
        with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=MIB // 2):
            pypdf_text(file)
    """)


def test_a_function_that_was_imported_before_the_guard() -> None:
    run_fresh("""
        from pypdf.filters import decode_stream_data
        from pypdf.generic import DecodedStreamObject
        plain = DecodedStreamObject()
        plain.set_data(bytes(MIB))
        with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=MIB // 2):
            decode_stream_data(plain.flate_encode())
    """)


@pytest.mark.parametrize(
    "change",
    [
        "import pypdf.filters as f; del f.LZWDecode",
        "import pypdf.filters as f; f.ZstdDecode = object",
        "import pypdf.filters as f; f.decode_stream_data = lambda s: b'-----A---B'",
        "import pypdf; del pypdf.PdfReader.read",
        "import pdfminer.pdftypes as t; del t.rldecode",
        "import pdfminer.pdftypes as t; t.LITERALS_BROTLI_DECODE = ()",
        "import pdfminer.pdftypes as t; t.PDFStream.get_data = lambda s: b'-----A---B'",
    ],
)
def test_a_parser_that_is_built_otherwise_is_refused(change: str) -> None:
    run_fresh(f"""
        {change}
        for _ in range(2):
            with pytest.raises(pdfbound.GuardError, match="cannot be guarded"), pdfbound.guard():
                sys.exit("the block ran")
    """)


def test_a_swallowed_refusal_is_raised_on_leaving(tmp_path: Path) -> None:
    (tmp_path / "pypdf.py").write_text("__version__ = '99'")
    run_fresh(f"""
        sys.path.insert(0, {str(tmp_path)!r})
        with pytest.raises(pdfbound.GuardError, match="pypdf 99"), pdfbound.guard():
            with pytest.raises(pdfbound.GuardError):
                import pypdf
        import pypdf
    """)
