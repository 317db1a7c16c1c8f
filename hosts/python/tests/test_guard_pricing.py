"""A file is priced when a parser opens it, and its streams are charged as the parser asks."""

import contextlib
import io
import pickle
import zlib
from collections.abc import Iterator
from typing import Any

import pdfbound
import pypdf
import pytest
from pdfminer.high_level import extract_text
from pdfminer.pdfdocument import PDFPasswordIncorrect
from pdfminer.pdfparser import PDFSyntaxError
from support import (
    FIXTURES,
    HELLO,
    KIB,
    MIB,
    Extract,
    each_parser,
    ends_as,
    flate,
    hello,
    page,
    pdfminer_text,
    pypdf_text,
    shared,
    stream,
)

DOCUMENTS = FIXTURES / "documents"


@each_parser
@pytest.mark.parametrize("folder", ["amplified", "misread"])
def test_costly_files_are_refused_before_anything_is_decoded(text_of: Extract, folder: str) -> None:
    for file in shared(f"documents/{folder}"):
        with pytest.raises(pdfbound.Error) as caught, pdfbound.guard() as guard:
            text_of(file)
        assert isinstance(caught.value, pdfbound.LimitError) or caught.value.outcome == "ambiguous"
        assert guard.decoded_bytes == 0, file


@each_parser
@pytest.mark.parametrize(
    ("name", "outcome"),
    [("amplified/width-range", "drawing-limit"), ("misread/filter-twice", "ambiguous")],
)
def test_a_refusal_that_is_swallowed_is_the_result(
    text_of: Extract, name: str, outcome: str
) -> None:
    with ends_as(outcome, pdfbound.Error), pdfbound.guard(), contextlib.suppress(Exception):
        text_of(DOCUMENTS / f"{name}.pdf")


@each_parser
def test_a_limit_on_the_drawing_can_be_set(text_of: Extract) -> None:
    file = page(flate(hello(100)))
    with pdfbound.guard(max_text=len(HELLO)):
        assert HELLO in text_of(file)
    with (
        pytest.raises(pdfbound.LimitError, match="max_text"),
        pdfbound.guard(max_text=len(HELLO) - 1),
    ):
        text_of(file)


@pytest.mark.parametrize(
    ("text_of", "own"), [(pypdf_text, pypdf.errors.PdfReadError), (pdfminer_text, PDFSyntaxError)]
)
def test_what_is_no_pdf_fails_as_the_parsers_error_too(
    text_of: Extract, own: type[Exception]
) -> None:
    with pdfbound.guard():
        with pytest.raises(own) as caught:
            text_of(b"no PDF")
        assert HELLO in text_of(page(flate(hello(100))))
    assert type(pickle.loads(pickle.dumps(caught.value))) is pdfbound.DamagedError


def locked(file: bytes) -> io.BytesIO:
    writer, output = pypdf.PdfWriter(clone_from=io.BytesIO(file)), io.BytesIO()
    writer.encrypt("secret", algorithm="AES-128")
    writer.write(output)
    return output


def given_at_once(file: io.BytesIO, password: str) -> str:
    return pypdf.PdfReader(file, password=password).pages[0].extract_text()


def given_later(file: io.BytesIO, password: str) -> str:
    reader = pypdf.PdfReader(file)
    assert reader.is_encrypted and not reader.decrypt("wrong")
    with contextlib.suppress(pdfbound.Error):
        reader.decrypt(password)
    return reader.pages[0].extract_text()


def given_to_pdfminer(file: io.BytesIO, password: str) -> str:
    return extract_text(file, password=password)


@pytest.mark.parametrize(
    ("text_of", "wrong"),
    [
        (given_at_once, pypdf.errors.WrongPasswordError),
        (given_later, pypdf.errors.FileNotDecryptedError),
        (given_to_pdfminer, PDFPasswordIncorrect),
    ],
)
def test_a_locked_file_is_priced_with_its_password(
    text_of: Extract, wrong: type[Exception]
) -> None:
    file = locked(page(flate(hello(100))))
    with pdfbound.guard():
        with pytest.raises(wrong):
            text_of(file, "wrong")
        assert HELLO in text_of(file, "secret")
    with ends_as("drawing-limit"), pdfbound.guard(max_text=1):
        text_of(file, "secret")


@each_parser
def test_a_stream_with_no_filter_counts_its_length_beyond_the_files_size(text_of: Extract) -> None:
    file = page(stream("", hello(200 * KIB)))
    with pdfbound.guard(max_decoded=64 * KIB) as guard:
        assert HELLO in text_of(file)
    assert guard.decoded_bytes == 200 * KIB
    with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=64 * KIB):
        text_of(file)
        text_of(file)


def test_a_stream_that_is_decoded_again_is_charged_once() -> None:
    form = flate(hello(100 * KIB), "/Subtype /Form /BBox [0 0 9 9]")
    content = b"/X Do\n" * 20
    with pdfbound.guard() as guard:
        text = extract_text(io.BytesIO(page(stream("", content), form)), caching=False)
    assert text.count("H") == 20
    assert guard.decoded_bytes == 100 * KIB + len(content)


def test_the_second_pass_over_a_long_stream_is_work() -> None:
    def requests_until_the_limit(size: int) -> int:
        raw = zlib.compress(bytes(size))
        with ends_as("work-limit"), pdfbound.guard(max_decoded=4 * MIB):
            pypdf_text(page(stream("", b"")))
            for requests in range(1000):  # noqa: B007
                pypdf.filters.FlateDecode.decode(raw)
        return requests

    # Up to 2 MiB, a stream takes one pass.
    assert requests_until_the_limit(2 * MIB + 1) < 0.6 * requests_until_the_limit(2 * MIB)


def with_xfa(data: bytes) -> io.BytesIO:
    file = page(stream("", b""), flate(data))
    # The catalog's text grows, so pypdf rebuilds the table.
    return io.BytesIO(file.replace(b"/Catalog", b"/Catalog /AcroForm <</XFA [(a) 5 0 R]>>"))


def test_xfa_is_decoded_under_the_guard() -> None:
    with pdfbound.guard() as guard:
        assert pypdf.PdfReader(with_xfa(b"<xdp/>")).xfa == {"a": b"<xdp/>"}
    assert guard.decoded_bytes == len(b"<xdp/>")
    with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=MIB):
        _ = pypdf.PdfReader(with_xfa(bytes(2 * MIB))).xfa


@contextlib.contextmanager
def own_limit(field: str, constant: str, value: int) -> Iterator[None]:
    module: Any = pypdf
    if hasattr(module, "apply_configuration"):
        if not hasattr(module.get_configuration(), field):
            pytest.skip(f"this pypdf has no {field}")
        with module.apply_configuration(**{field: value}):
            yield
    else:
        if not hasattr(module.filters, constant):
            pytest.skip(f"this pypdf has no {constant}")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(module.filters, constant, value)
            yield


def run_length(data: bytes) -> bytes:
    return stream("/Filter /RunLengthDecode", b"".join(b"\0%c" % byte for byte in data) + b"\x80")


ROWS = flate(b"\0" + hello(1000), "/DecodeParms <</Predictor 12 /Columns 1000>>")


@pytest.mark.parametrize(
    ("field", "constant", "content", "outcome"),
    [
        (
            "zlib_maximum_output_length",
            "ZLIB_MAX_OUTPUT_LENGTH",
            flate(hello(1000)),
            "decoded-size-limit",
        ),
        (
            "run_length_maximum_output_length",
            "RUN_LENGTH_MAX_OUTPUT_LENGTH",
            run_length(hello(1000)),
            "decoded-size-limit",
        ),
        ("flate_maximum_columns", "FLATE_MAX_COLUMNS", ROWS, "structure-limit"),
    ],
    ids=["flate", "run-length", "columns"],
)
def test_a_users_lower_limit_in_pypdf_holds(
    field: str, constant: str, content: bytes, outcome: str
) -> None:
    with own_limit(field, constant, 1000), pdfbound.guard():
        assert HELLO in pypdf_text(page(content))
    with own_limit(field, constant, 990):
        with pytest.raises(pypdf.errors.LimitReachedError):
            pypdf_text(page(content))
        with ends_as(outcome), pdfbound.guard():
            pypdf_text(page(content))


def test_pypdfs_default_limit_gives_way_to_the_guards() -> None:
    raw = zlib.compress(bytes(80_000_000), 1)
    with pdfbound.guard():
        assert len(pypdf.filters.FlateDecode.decode(raw)) == 80_000_000
