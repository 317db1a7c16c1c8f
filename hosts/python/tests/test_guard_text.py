"""Under a guard, the parsers give what they give without one."""

import hashlib
import io
import os
import random
import zlib
from pathlib import Path
from typing import Any

import pdfbound
import pdfplumber
import pypdf
import pytest
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream
from pdfminer.psparser import LIT
from pypdf.filters import FlateDecode
from support import FIXTURES, HELLO, SMALL, Extract, answers, each_parser, pdfminer_text, shared

WHOLE_CORPUS = os.environ.get("PDFBOUND_WHOLE_CORPUS") == "1"


def result(text_of: Extract, file: Path, pages: int | None) -> str | None:
    try:
        return str(text_of(file, pages))
    except Exception:
        return None


def differing(text_of: Extract, files: list[Path], pages: int | None = None) -> list[str]:
    """The files whose text the guard changes. Those that the plain parser fails on have none."""
    names, compared = [], 0
    for file in files:
        if (plain := result(text_of, file, pages)) is not None:
            compared += 1
            try:
                with pdfbound.guard(timeout=None):
                    is_same = result(text_of, file, pages) == plain
            except pdfbound.DamagedError as error:
                # The whole file is judged, so the damage may lie after the pages that are read.
                is_same = error.outcome == "ambiguous" and result(text_of, file, None) is None
            if not is_same:
                names.append(file.name)
    print(f"{compared} of {len(files)} files compared")
    assert compared > len(files) / 2
    return names


@each_parser
def test_the_corpus(text_of: Extract) -> None:
    files = [*shared("corpus"), *shared("documents/real")]
    if WHOLE_CORPUS:
        assert differing(text_of, files) == []
    else:
        assert differing(text_of, files[:: 2 if text_of is pdfminer_text else 1], pages=2) == []


@each_parser
def test_the_ordinary_files_beside_the_corpus(text_of: Extract) -> None:
    files = shared("documents/ordinary")
    if WHOLE_CORPUS:
        assert differing(text_of, files) == []
    else:
        # The one page of a scatter plot takes pdfminer.six a minute.
        assert differing(text_of, [it for it in files if it.stem != "scatter-plot"], pages=2) == []


@each_parser
def test_odd_structures(text_of: Extract) -> None:
    assert differing(text_of, sorted((FIXTURES / "documents" / "structure").glob("*.pdf"))) == []


def through_pypdf(data: bytes) -> bytes:
    return FlateDecode.decode(data)


def through_pdfminer(data: bytes) -> bytes:
    return PDFStream({"Filter": LIT("FlateDecode")}, data).get_data()


@pytest.mark.parametrize("inflate", [through_pypdf, through_pdfminer])
def test_damaged_flate_data_is_recovered_as_the_parser_does(inflate: Extract) -> None:
    chance = random.Random(1)
    payload = b" ".join(b"%d" % chance.randrange(5000) for _ in range(4000))
    sound = zlib.compress(payload)
    samples = [sound[2:-4], sound[2:], b"\r\n" + sound, sound + b"\r\n", b"", b"\n"]
    samples += [sound[:-4] + bytes(4 + extra) for extra in range(10)]
    samples += [sound[:-cut] for cut in (*range(1, 10), 1000)]
    for place in (chance.randrange(len(sound)) for _ in range(40)):
        samples.append(sound[:place] + chance.randbytes(2) + sound[place + 2 :])
    for case in answers(FIXTURES / "cases"):
        if case["name"].startswith("flate") and case.get("decoded_len", 0) < 200_000:
            file = (FIXTURES / "cases" / f"{case['name']}.pdf").read_bytes()
            samples.append(file[case["offset"] :][: case["length"]])
    assert len(samples) > 80

    plain = [inflate(data) for data in samples]
    with pdfbound.guard() as guard:
        assert [inflate(data) for data in samples] == plain
    assert guard.repairs


def test_every_case_with_one_reading_that_a_parser_gets_right_stays_right() -> None:
    def of_pypdf(file: bytes) -> Any:
        return pypdf.PdfReader(io.BytesIO(file)).get_object(4).get_data()  # type: ignore[union-attr]

    def of_pdfminer(file: bytes) -> Any:
        return PDFDocument(PDFParser(io.BytesIO(file))).getobj(4).get_data()  # type: ignore[attr-defined]

    def is_right(read: Extract, file: bytes, due: str) -> bool:
        try:
            return hashlib.sha256(read(file)).hexdigest() == due
        except Exception:
            return False

    right, lost = 0, []
    for case in answers(FIXTURES / "cases"):
        file = (FIXTURES / "cases" / f"{case['name']}.pdf").read_bytes()
        if pdfbound.check(file, upload=True, lenient=True).outcome == "ambiguous":
            continue
        for read in (of_pypdf, of_pdfminer):
            if "decoded_sha256" in case and is_right(read, file, case["decoded_sha256"]):
                right += 1
                with pdfbound.guard():
                    if not is_right(read, file, case["decoded_sha256"]):
                        lost.append((case["name"], read.__name__))
    assert right > 50 and lost == []


def test_pdfplumber() -> None:
    with pdfbound.guard() as guard, pdfplumber.open(SMALL) as pdf:
        assert pdf.pages[0].extract_text() == HELLO
    assert guard.decoded_bytes == pdfbound.check(SMALL).decoded_bytes
