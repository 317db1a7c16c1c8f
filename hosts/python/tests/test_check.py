"""`check` gives the command line's report, from any source."""

import array
import io
import json
import mmap
import os
import pickle
import re
import subprocess
from pathlib import Path
from typing import Any

import pdfbound
import pytest
from support import FIXTURES, KIB, PDFS, SMALL, flate, hello, page, shared


def keywords(line: bytes) -> bytes:
    """The command line's text, with each flag spelt as a keyword."""
    line = line.replace(b"--password or --password-file", b"password=...")
    line = re.sub(rb"--(max[-a-z]+)", lambda flag: flag[1].replace(b"-", b"_"), line)
    return re.sub(rb"--(lenient|upload)", rb"\1=True", line)


def assert_as_the_command_line(files: list[Path], flags: list[str], **options: Any) -> None:
    command = [os.environ["PDFBOUND_CLI"], "check", "--json", "--timeout=600", *flags]
    command += map(str, files)
    lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    assert len(lines) == len(files)
    for file, line in zip(files, lines, strict=True):
        report = pdfbound.check(file, timeout=600, **options)
        assert report.to_dict() == json.loads(keywords(line))
        assert " --" not in (report.error or "")


@pytest.mark.parametrize("folder", ["corpus", "cases", "documents"])
def test_shared_files_get_the_command_lines_report(folder: str) -> None:
    assert_as_the_command_line(shared(folder), ["--sha256"], sha256=True)
    assert_as_the_command_line(shared(folder), ["--upload"], upload=True)


def test_fixtures_get_the_command_lines_report() -> None:
    files = sorted([*PDFS.glob("*.pdf"), *(FIXTURES / "cases").glob("*.pdf")])
    flags = ["--lenient", "--size-only", "--max-decoded=4MiB", "--max-image=100"]
    options = {"lenient": True, "size_only": True, "max_decoded": 4 << 20, "max_image": 100}
    assert_as_the_command_line(files, flags, **options)


def test_an_upload_whose_checksum_fails_passes_only_if_lenient() -> None:
    file = (FIXTURES / "cases" / "flate-adler-wrong.pdf").read_bytes()
    assert pdfbound.check(file, upload=True).outcome == "damaged"
    report = pdfbound.check(file, upload=True, lenient=True)
    assert report.ok and any(stream.loses_data for stream in report.streams)


def test_a_report_has_attributes_and_keys() -> None:
    image = flate(bytes(6), "/Subtype /Image /Width 3 /Height 2 /BitsPerComponent 8")
    report = pdfbound.check(page(flate(hello(100)), image), upload=True, sha256=True)
    assert report and report.ok and report.outcome == report["outcome"] == "ok"
    assert (report.error, report.file, "error" in report) == (None, None, False)
    assert [(stream.object, stream["bytes"]) for stream in report.streams] == [(4, 100), (5, 6)]
    assert report.streams[1]["image"] == {"width": 3, "height": 2, "bytes": 6}
    for record in (report, *report.streams, report.streams[1].image):
        assert record is not None
        assert {key: getattr(record, key) for key in record} == dict(record)
    assert json.loads(json.dumps(report.to_dict())) == report == pickle.loads(pickle.dumps(report))


@pytest.mark.parametrize(
    ("source", "outcome"),
    [
        (b"", "damaged"),
        (b"no PDF", "damaged"),
        (PDFS / "absent.pdf", "io-error"),
        (PDFS, "io-error"),
        (PDFS / "bad-expand-xref-stream.pdf", "decoded-size-limit"),
        (PDFS / "unsupported-filter.pdf", "unsupported"),
    ],
)
def test_a_refused_file_gets_a_report(source: pdfbound.Source, outcome: str) -> None:
    report = pdfbound.check(source, upload=True)
    assert (report.outcome, report.ok, bool(report)) == (outcome, False, False)
    assert report.error


def test_the_deadline_is_an_outcome() -> None:
    report = pdfbound.check(PDFS / "bad-expand-nested-flate.pdf", max_decoded=1 << 40, timeout=0.01)
    assert report.outcome == "extraction-timeout"


class Trickle:
    """It can only be read, and gives few bytes at a time."""

    def __init__(self, data: bytes) -> None:
        self.file = io.BytesIO(data)

    def read(self, size: int) -> bytes:
        return self.file.read(min(size, 7))


class SeekableTrickle(Trickle):
    def seek(self, offset: int, whence: int = 0) -> int:
        return self.file.seek(offset, whence)

    def tell(self) -> int:
        return self.file.tell()


def test_every_kind_of_source_gives_one_report() -> None:
    data = SMALL.read_bytes()
    due = {**pdfbound.check(str(SMALL)), "file": None}
    assert due["outcome"] == "ok"
    near, far = os.pipe()
    os.write(far, data)
    os.close(far)
    doubled = bytes(byte for byte in data for _ in range(2))
    with (
        SMALL.open("rb") as file,
        open(near, "rb") as pipe,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        buffers: list[Any] = [bytearray(data), memoryview(doubled)[::2], array.array("B", data)]
        files: list[Any] = [file, pipe, mapped, io.BytesIO(data)]
        files += [Trickle(data), SeekableTrickle(data)]
        for source in [data, *buffers, *files]:
            assert pdfbound.check(source) == due, source


def test_a_file_object_is_read_whole_and_left_as_it_was() -> None:
    file = io.BytesIO(SMALL.read_bytes())
    file.seek(20)
    assert pdfbound.check(file, upload=True).outcome == "ok"
    assert file.tell() == 20


def test_an_endless_pipe_ends_at_a_limit() -> None:
    class Endless:
        def read(self, size: int) -> bytes:
            return bytes(size)

    assert pdfbound.check(Endless(), max_decoded=64 * KIB).outcome == "work-limit"


def test_a_failing_file_object() -> None:
    class Failing(io.BytesIO):
        error: Exception

        def read(self, size: int | None = -1) -> bytes:
            raise self.error

    file = Failing(SMALL.read_bytes())
    file.error = ConnectionResetError("the peer left")
    report = pdfbound.check(file)
    assert report.outcome == "io-error" and "the peer left" in str(report.error)
    file.error = ZeroDivisionError()
    with pytest.raises(ZeroDivisionError):
        pdfbound.check(file)


@pytest.mark.parametrize(
    ("source", "options", "kind", "words"),
    [
        (None, {}, TypeError, "a path, bytes or a binary file object"),
        (3, {}, TypeError, "not int"),
        (io.StringIO("%PDF"), {}, TypeError, "text mode"),
        (SMALL, {"maxDecoded": 1}, TypeError, "maxDecoded"),
        (SMALL, {"max_decoded": "1MiB"}, TypeError, "max_decoded"),
        (SMALL, {"max_image": True}, TypeError, "max_image"),
        (SMALL, {"lenient": "no"}, TypeError, "lenient"),
        (SMALL, {"max_decoded": 1}, ValueError, "64 KiB or more"),
        (SMALL, {"max_object": -1}, ValueError, "negative"),
        (SMALL, {"timeout": 0}, ValueError, "above 0"),
        (SMALL, {"timeout": float("nan")}, ValueError, "above 0"),
    ],
)
def test_misuse(source: Any, options: dict[str, Any], kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        pdfbound.check(source, **options)


def test_the_drawing_is_reported_and_limited() -> None:
    assert pdfbound.check(SMALL).drawing is None
    drawing = pdfbound.check(SMALL, upload=True).drawing
    assert drawing is not None
    assert (drawing.pages, drawing.operations, drawing.text_bytes) == (1, 5, 19)
    assert drawing.largest_page is not None
    assert (drawing.largest_page.width, drawing.largest_page.height) == (612, 792)
    assert pdfbound.check(SMALL, max_page_text=19).ok
    report = pdfbound.check(SMALL, max_page_text=18)
    assert report.outcome == "drawing-limit"
    assert "raise max_page_text" in (report.error or "")
