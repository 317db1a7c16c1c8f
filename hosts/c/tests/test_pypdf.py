"""The ctypes example guards pypdf with one budget for the document."""

import contextlib
import logging
import subprocess
import sys
import unittest
import zlib
from collections.abc import Iterator
from ctypes import c_uint64

import guard_pypdf
import pypdf
from fixture_streams import largest_of, streams_of
from guard_pypdf import PdfboundError, decode, guard, handle, text_of
from runs import FIXTURES, MIB

SMALL = str(FIXTURES / "good-small.pdf")
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


class Guard(unittest.TestCase):
    @contextlib.contextmanager
    def ends_as(self, outcome: str) -> Iterator[None]:
        with self.assertRaises(PdfboundError) as caught:
            yield
        self.assertEqual(caught.exception.outcome, outcome)

    def test_the_command_prints_an_honest_file(self) -> None:
        printed = subprocess.check_output([sys.executable, guard_pypdf.__file__, SMALL], text=True)
        self.assertEqual(printed.strip(), "Hello from pdfbound")

    def test_all_streams_share_the_budget(self) -> None:
        total = sum(len(zlib.decompress(stream.raw())) for stream in streams_of("good-small.pdf"))
        self.assertEqual(text_of(SMALL, total).strip(), "Hello from pdfbound")
        with self.ends_as("decoded-size-limit"):
            text_of(SMALL, total - 1)

    def test_over_expanding_files_end_as_the_limit(self) -> None:
        paths = sorted(FIXTURES.glob("bad-expand-*.pdf"))
        self.assertGreaterEqual(len(paths), 8)
        for path in paths:
            # pypdf has a limit of its own on a page's joined streams, which is below the default.
            limit = 16 * MIB if "many-streams" in path.name else 128 * MIB
            with self.subTest(path.name), self.ends_as("decoded-size-limit"):
                text_of(str(path), limit)

    def test_slow_streams_end_as_the_limit(self) -> None:
        for kind in ("fixed-blocks", "dynamic-blocks", "lzw-clears"):
            with self.subTest(kind), self.ends_as("work-limit"):
                text_of(str(FIXTURES / f"bad-slow-{kind}.pdf"))

    def test_work_adds_up_over_streams(self) -> None:
        raw = largest_of("bad-slow-shared-input.pdf").raw()
        with handle("budget", c_uint64(MIB)) as budget:
            self.assertEqual(decode(budget, [b"FlateDecode"], raw), zlib.decompress(raw))
            with self.ends_as("work-limit"):
                for _ in range(3000):
                    decode(budget, [b"FlateDecode"], raw)

    def test_a_swallowed_limit_still_ends_the_document(self) -> None:
        with self.ends_as("decoded-size-limit"), guard(MIB), contextlib.suppress(Exception):
            pypdf.PdfReader(FIXTURES / "bad-expand-xref-stream.pdf")

    def test_an_unknown_filter_is_unsupported(self) -> None:
        with self.ends_as("unsupported"):
            text_of(str(FIXTURES / "unsupported-filter.pdf"))
