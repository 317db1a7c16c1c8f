"""The C examples on the fixtures. Python's zlib gives the answers."""

import random
import unittest
import zlib

from fixture_streams import container_of, largest_of, streams_of
from runs import FIXTURES, MIB, decode, lookup, run_all

CHUNK_BYTES = 64 << 10


class Fixtures(unittest.TestCase):
    def test_a_small_file_and_an_unknown_filter(self) -> None:
        content, unknown = streams_of("good-small.pdf")[0], largest_of("unsupported-filter.pdf")
        good, refused = run_all([decode(content, "strict", MIB), decode(unknown, "lenient", MIB)])
        self.assertEqual(good.stdout, zlib.decompress(content.raw()))
        self.assertEqual((good.facts["outcome"], good.facts["checksum"]), ("ok", "verified"))
        self.assertEqual((refused.facts["outcome"], refused.stdout), ("unsupported", b""))

    def test_the_large_object_stream(self) -> None:
        stream = container_of("good-large-object-stream.pdf")
        data = zlib.decompress(stream.raw())
        header = [int(token) for token in data[: stream.first].split()]
        numbers, starts = header[::2], [*(stream.first + at for at in header[1::2]), len(data)]
        indexes = [stream.n - 1, 0, *random.Random(1).sample(range(stream.n), 200)]
        slots = [(numbers[index], index) for index in indexes]
        expected = [(numbers[i], "ok", data[starts[i] : starts[i + 1]]) for i in indexes]

        # The batch gets exactly one pass. Without its index, the other would need 202.
        batch, indexed = run_all(
            [
                lookup(stream, "strict", len(data), 0, slots),
                lookup(stream, "strict", 128 * MIB, 8 * MIB, slots),
            ]
        )
        self.assertEqual(batch.objects(), expected)
        self.assertEqual(indexed.objects(), expected)
        self.assertEqual(int(batch.facts["decoded_bytes"]), len(data))
        self.assertLess(int(batch.facts["peak_buffer_bytes"]), MIB)
        self.assertLess(int(indexed.facts["peak_buffer_bytes"]), 9 * MIB)

    def test_over_expanding_streams_stop_at_the_limit(self) -> None:
        # The default limit would be slow under valgrind.
        names = sorted(path.name for path in FIXTURES.glob("bad-expand-*.pdf"))
        jobs = [(name, mode) for name in names for mode in ("strict", "lenient")]
        self.assertGreaterEqual(len(names), 8)
        results = run_all([decode(largest_of(name), mode, MIB) for name, mode in jobs])
        for job, result in zip(jobs, results, strict=True):
            with self.subTest(job):
                self.assertEqual(result.facts["outcome"], "decoded-size-limit")
                self.assertLessEqual(len(result.stdout), MIB)

    def test_an_over_expanding_container_gives_no_object(self) -> None:
        stream = container_of("bad-expand-object-stream.pdf")
        for result in run_all([lookup(stream, "lenient", MIB, m, [(1, 0)]) for m in (0, MIB)]):
            self.assertEqual((result.facts["outcome"], result.stdout), ("decoded-size-limit", b""))
            self.assertLessEqual(int(result.facts["decoded_bytes"]), MIB + CHUNK_BYTES)

    def test_slow_streams_run_out_of_work(self) -> None:
        # The other slow fixtures are slow in their file structure, which the host reads.
        names = [
            f"bad-slow-{kind}.pdf" for kind in ("fixed-blocks", "dynamic-blocks", "lzw-clears")
        ]
        results = run_all([decode(largest_of(name), "lenient", 16 * MIB) for name in names])
        for name, result in zip(names, results, strict=True):
            with self.subTest(name):
                self.assertEqual((result.facts["outcome"], result.stdout), ("work-limit", b""))
