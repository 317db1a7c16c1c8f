"""Every way in which the parsers decode ends at a limit."""

import contextlib
import io
import zlib
from pathlib import Path

import pdfbound
import pdfplumber
import pypdf
import pytest
from pdfminer.high_level import extract_text_to_fp
from pdfminer.pdftypes import PDFStream
from pdfminer.psparser import LIT
from PIL import Image
from support import (
    FIXTURES,
    HELLO,
    KIB,
    MIB,
    PDFS,
    Extract,
    each_parser,
    ends_as,
    flate,
    hello,
    page,
    pdfminer_text,
    stream,
)

EXPANDING = (
    *("flate", "inner-stage", "lzw", "many-streams", "nested-flate", "run-length"),
    *("object-stream", "xref-stream"),
)
IMAGES = FIXTURES / "documents" / "images"
DRAW = stream("", b"/X Do\n")


def test_no_expanding_fixture_is_left_out() -> None:
    assert {file.stem for file in PDFS.glob("bad-expand-*")} == {
        f"bad-expand-{kind}" for kind in EXPANDING
    }


@each_parser
@pytest.mark.parametrize("kind", EXPANDING)
def test_expanding_files(text_of: Extract, kind: str) -> None:
    with ends_as("decoded-size-limit"), pdfbound.guard():
        text_of(PDFS / f"bad-expand-{kind}.pdf")


@each_parser
@pytest.mark.parametrize("kind", ["fixed-blocks", "dynamic-blocks", "lzw-clears"])
def test_slow_files(text_of: Extract, kind: str) -> None:
    with ends_as("work-limit"), pdfbound.guard():
        text_of(PDFS / f"bad-slow-{kind}.pdf")


def test_pdfplumber_wraps_the_limit_in_vain() -> None:
    file = PDFS / "bad-expand-flate.pdf"
    with ends_as("decoded-size-limit"), pdfbound.guard(), pdfplumber.open(file) as pdf:
        pdf.pages[0].extract_text()


@each_parser
@pytest.mark.parametrize("cut", [0, 4], ids=["sound", "no checksum"])
def test_exactly_the_limit_and_the_files_size_pass(text_of: Extract, cut: int) -> None:
    data = zlib.compress(hello(100 * KIB))
    file = page(stream("/Filter /FlateDecode", data[: len(data) - cut]))
    limit = 100 * KIB - len(file)
    with pdfbound.guard(max_decoded=limit) as guard:
        assert HELLO in text_of(file)
    assert (guard.decoded_bytes, len(guard.repairs)) == (100 * KIB, cut // 4)
    with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=limit - 1):
        text_of(file)
    with ends_as("object-size-limit"), pdfbound.guard(max_stream=100 * KIB - 1):
        text_of(file)


@each_parser
def test_a_swallowed_limit_is_raised_on_leaving(text_of: Extract) -> None:
    file, went_on = page(flate(hello(MIB))), False
    with ends_as("object-size-limit"), pdfbound.guard(max_stream=KIB):
        with contextlib.suppress(Exception):
            text_of(file)
        went_on = True
    assert went_on


@each_parser
def test_strict_mode_never_changes_the_text_silently(text_of: Extract) -> None:
    file = page(stream("/Filter /FlateDecode", zlib.compress(hello(100))[:-4]))
    strict = pdfbound.guard(lenient=False)
    with ends_as("damaged", pdfbound.DamagedError), strict, contextlib.suppress(Exception):
        text_of(file)


@each_parser
def test_a_predictors_row_is_limited(text_of: Extract) -> None:
    file = page(flate(hello(100), "/DecodeParms <</Predictor 12 /Columns 4000000000>>"))
    with ends_as("structure-limit"), pdfbound.guard():
        text_of(file)


def test_forms_that_repeat_without_decoding_are_priced() -> None:
    def form(inner: int) -> bytes:
        resources = f"/Resources <</XObject <</X {inner} 0 R>> >>"
        return stream(f"/Subtype /Form /BBox [0 0 1 1] {resources}", b"/X Do /X Do\n")

    file = page(DRAW, *(form(inner) for inner in range(6, 46)), stream("", b""))
    with ends_as("drawing-limit"), pdfbound.guard():
        pdfminer_text(file)


def test_a_fax_as_content_is_priced_first() -> None:
    with ends_as("image-size-limit"), pdfbound.guard():
        pdfminer_text(IMAGES / "fax-as-content.pdf")


def test_pdfminers_fax_decoder_is_charged_and_meets_the_deadline() -> None:
    def decode_blank(columns: int) -> None:
        entries = {"Filter": LIT("CCITTFaxDecode"), "DecodeParms": {"K": -1, "Columns": columns}}
        PDFStream(entries, b"\xff" * 1000).get_data()

    with pdfbound.guard() as guard:
        decode_blank(8)
    assert guard.decoded_bytes == 8000
    with ends_as("extraction-timeout"), pdfbound.guard(timeout=0.2):
        decode_blank(100_000)


def pypdf_images(file: bytes, folder: Path) -> list[bytes | None]:
    return [image.data for image in pypdf.PdfReader(io.BytesIO(file)).pages[0].images]


def pdfminer_images(file: bytes, folder: Path) -> list[bytes]:
    extract_text_to_fp(io.BytesIO(file), io.StringIO(), output_dir=str(folder))
    return [image.read_bytes() for image in sorted(folder.iterdir())]


each_extractor = pytest.mark.parametrize("images_of", [pypdf_images, pdfminer_images])
GREY = "/Subtype /Image /ColorSpace /DeviceGray /BitsPerComponent 8"


@each_extractor
def test_images_come_out_the_same_up_to_their_limit(images_of: Extract, tmp_path: Path) -> None:
    picture, jpeg = Image.radial_gradient("L"), io.BytesIO()
    picture.save(jpeg, "JPEG")
    images = [
        flate(picture.tobytes(), f"{GREY} /Width 256 /Height 256"),
        stream(f"{GREY} /Width 8 /Height 8 /Filter /DCTDecode", jpeg.getvalue()),
    ]
    if images_of is pypdf_images:  # Some versions of pdfminer fail on an image with no filter.
        images.append(stream(f"{GREY} /Width 256 /Height 256", picture.tobytes()))
    for place, image in enumerate(images):
        file = page(DRAW, image)
        plain = images_of(file, tmp_path / f"plain{place}")
        with pdfbound.guard(max_image=256 * 256):
            assert images_of(file, tmp_path / f"guarded{place}") == plain != []
        with ends_as("image-size-limit"), pdfbound.guard(max_image=256 * 256 - 1):
            images_of(file, tmp_path / "refused")


@pytest.mark.parametrize("name", ["flate", "jpeg", "jpx", "jbig2", "fax-no-rows"])
def test_pypdf_refuses_huge_images(name: str) -> None:
    with ends_as("image-size-limit"), pdfbound.guard():
        image = pypdf.PdfReader(IMAGES / f"{name}.pdf").get_object(5)
        assert isinstance(image, pypdf.generic.StreamObject)
        image.decode_as_image()


@each_extractor
def test_inline_images_are_charged(images_of: Extract, tmp_path: Path) -> None:
    data = zlib.compress(bytes(MIB))
    content = b"q BI /W 8 /H 8 /BPC 8 /CS /G /F /Fl ID " + data + b"\nEI Q\n"
    with ends_as("decoded-size-limit"), pdfbound.guard(max_decoded=MIB // 2):
        images_of(page(stream("", content)), tmp_path)
