"""Runs the C examples under valgrind, many at a time, and reads what they print."""

import io
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "fixtures" / "pdfs"
MIB = 1 << 20


@dataclass(frozen=True)
class Stream:
    path: Path
    offset: int
    length: int
    filters: tuple[str, ...]
    n: int = 0
    first: int = 0

    def raw(self) -> bytes:
        return self.path.read_bytes()[self.offset : self.offset + self.length]


@dataclass(frozen=True)
class Run:
    arguments: tuple[object, ...]
    stdin: bytes


@dataclass(frozen=True)
class Result:
    stdout: bytes
    facts: dict[str, str]

    def objects(self) -> list[tuple[int, str, bytes]]:
        """The number, outcome and bytes of each answer of `lookup`."""
        answers, source = [], io.BytesIO(self.stdout)
        while line := source.readline():
            number, outcome, size = line.split()
            answers.append((int(number), outcome.decode(), source.read(int(size))))
        return answers


def decode(stream: Stream, mode: str, limit: int) -> Run:
    return Run(("decode", mode, limit, *stream.filters), stream.raw())


def lookup(stream: Stream, mode: str, limit: int, memory: int, slots: list[tuple[int, int]]) -> Run:
    place = (stream.path, stream.offset, stream.length, stream.n, stream.first)
    lines = "".join(f"{number} {index}\n" for number, index in slots)
    return Run(("lookup", mode, limit, memory, *place, *stream.filters), lines.encode())


def run_all(runs: list[Run]) -> list[Result]:
    """Fails on any memory error or leak. The test script sets VALGRIND_OPTS."""
    with tempfile.TemporaryDirectory() as folder:
        prefixes = [Path(folder, str(place)) for place in range(len(runs))]
        listing, log = Path(folder, "list"), Path(folder, "log")
        with listing.open("w") as lines:
            for prefix, run in zip(prefixes, runs, strict=True):
                prefix.with_suffix(".in").write_bytes(run.stdin)
                print(prefix, *run.arguments, sep="\t", file=lines)
        command = ["valgrind", f"--log-file={log}", os.environ["PDFBOUND_BATCH"], str(listing)]
        status = subprocess.run(command, timeout=600, check=False).returncode
        if status != 0:
            raise AssertionError(f"the batch ended with status {status}\n{log.read_text()}")
        return [result_at(prefix) for prefix in prefixes]


def result_at(prefix: Path) -> Result:
    lines = prefix.with_suffix(".err").read_text().splitlines()
    facts = dict(line.split(": ", 1) for line in lines)
    return Result(prefix.with_suffix(".out").read_bytes(), facts)
