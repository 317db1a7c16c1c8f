"""Files to test with, and the two parsers' ways to their text."""

import io
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pdfbound
import pytest

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "fixtures"
PDFS = FIXTURES / "pdfs"
SMALL = PDFS / "good-small.pdf"
HELLO = "Hello from pdfbound"
KIB, MIB = 1 << 10, 1 << 20


def shared(folder: str) -> list[Path]:
    """Other people's PDFs, which lie beside the checkout."""
    files = sorted((ROOT.parent / "shared" / folder).rglob("*.pdf"))
    if not files:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no ../shared/{folder}")
    return files


def answers(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]


def pypdf_text(file: Path | bytes, pages: int | None = None) -> str:
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(file) if isinstance(file, bytes) else file)
    return "\n".join(page.extract_text() for page in reader.pages[:pages])


def pdfminer_text(file: Path | bytes, pages: int | None = None) -> str:
    """Without layout analysis, which breaks ties by memory address, and so varies by itself."""
    from pdfminer.high_level import extract_text_to_fp

    text = io.StringIO()
    source = io.BytesIO(file if isinstance(file, bytes) else file.read_bytes())
    extract_text_to_fp(source, text, laparams=None, maxpages=pages or 0)
    return text.getvalue()


Extract = Callable[..., Any]
each_parser = pytest.mark.parametrize("text_of", [pypdf_text, pdfminer_text])


@contextmanager
def ends_as(outcome: str, kind: type[pdfbound.Error] = pdfbound.LimitError) -> Iterator[None]:
    with pytest.raises(kind) as caught:
        yield
    assert caught.value.outcome == outcome


def stream(entries: str, data: bytes) -> bytes:
    return b"<<%s /Length %d>>\nstream\n%s\nendstream" % (entries.encode(), len(data), data)


def page(content: bytes, *extra: bytes) -> bytes:
    """A file of one page. `content` is object 4, and `extra` begins with 5, the XObject /X."""
    font = b"/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >>"
    resources = font + (b" /XObject <</X 5 0 R>>" if extra else b"")
    objects = [
        b"<</Type /Catalog /Pages 2 0 R>>",
        b"<</Type /Pages /Kids [3 0 R] /Count 1>>",
        b"<</Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents 4 0 R"
        b" /Resources <<%s>> >>" % resources,
        content,
        *extra,
    ]
    file, rows = b"%PDF-1.7\n", b"0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        rows += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, text)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<</Size %d /Root 1 0 R>>\n" % (size, rows, size)
    return file + end + b"startxref\n%d\n%%%%EOF\n" % len(file)


def hello(size: int) -> bytes:
    """Content of exactly `size` bytes that shows HELLO. Parsers skip its padding quickly."""
    text = b"BT /F 12 Tf (%s) Tj ET\n%%" % HELLO.encode()
    return text.ljust(size - 1, b"x") + b"\n"


def flate(data: bytes, entries: str = "") -> bytes:
    return stream(f"{entries} /Filter /FlateDecode", zlib.compress(data))
