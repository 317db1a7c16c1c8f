"""pdfminer.six's hooks.

Every stream, be it a cross-reference stream, an object stream or an inline image, goes through
`pdftypes.PDFStream.decode`, which calls a global of its module for each filter and predictor.
`pdfdocument.PDFDocument` opens a file, and `image.ImageWriter` makes pixels.
"""

import copy
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pdfbound._errors import Error, PasswordError
from pdfbound._guard.hooks import hook, hook_import, require_charged, require_known
from pdfbound._guard.session import Session, image_entries

TESTED = "a pdfminer.six from 20231228 to 20260107"

_KINDS = ("FLATE", "LZW", "ASCII85", "ASCIIHEX", "RUNLENGTH", "CCITTFAX", "DCT", "JBIG2", "JPX")
# Every version keeps what zlib gave if the fault lies this near the end, where the checksum is.
_FORGIVEN_TAIL = 3
_PNG, _TIFF = 15, 2


def _unwrap(value: Any) -> Any:
    # One step for each call: `resolve1` never ends on a reference to itself.
    value = value.resolve() if hasattr(value, "resolve") else value
    return getattr(value, "attrs", getattr(value, "name", value))


def _keeps_what_precedes_a_fault(pdftypes: Any) -> bool:
    """Versions differ, so this one is asked, with a stored block and then an invalid one."""
    try:
        with _quiet(pdftypes.logger):
            return bool(pdftypes.decompress_corrupted(b"x\x9c\0\1\0\xfe\xffA\7" + bytes(8)))
    except zlib.error:
        return False


@contextmanager
def _quiet(logger: Any) -> Iterator[None]:
    """Drops this thread's warnings."""
    thread = threading.get_ident()

    def is_others(record: Any) -> bool:
        return threading.get_ident() != thread

    logger.addFilter(is_others)
    try:
        yield
    finally:
        logger.removeFilter(is_others)


def _open(
    session: Session,
    original: Any,
    document: Any,
    parser: Any,
    password: Any = "",
    *rest: Any,
    **keywords: Any,
) -> None:
    def own(error: Error) -> Any:
        module = sys.modules["pdfminer.pdfdocument"]
        is_locked = isinstance(error, PasswordError)
        return module.PDFPasswordIncorrect if is_locked else module.PDFSyntaxError

    session.admit(parser.fp, password, own)
    original(document, parser, password, *rest, **keywords)


def _get_data(session: Session, original: Any, stream: Any) -> Any:
    # An inline image has no number, and is a part of content that has been charged.
    if stream.data is None and stream.objid is not None:
        return session.first_data(partial(original, stream))
    return original(stream)


def _decoder(name: str, session: Session, original: Any, data: bytes) -> bytes:
    return session.decode(data, name)


def _flate(keeps_prefix: bool, session: Session, original: Any, data: bytes) -> bytes:
    """Stands for `zlib.decompress`, and for the recovery that follows if that fails."""
    inflated = session.inflate(data)
    if not inflated.is_whole and sys.modules["pdfminer.settings"].STRICT:
        raise zlib.error("the data is damaged")
    is_forgiven = inflated.fault is None or inflated.fault >= len(data) - _FORGIVEN_TAIL
    return inflated.data if keeps_prefix or is_forgiven else b""


def _png(
    session: Session, original: Any, pred: int, colors: int, columns: int, bits: int, data: bytes
) -> bytes:
    return session.unpredict(data, _PNG, colors, columns, bits)


def _tiff(
    session: Session, original: Any, colors: int, columns: int, bits: int, data: bytes
) -> bytes:
    return session.unpredict(data, _TIFF, colors, columns, bits)


def _fax(session: Session, original: Any, data: bytes, params: Any) -> Any:
    """Prices the data as pdfminer will read it, and then lets pdfminer decode it."""
    if params.get("K") != -1:
        return original(data, params)  # It refuses these.
    parameters = {
        "K": -1,
        "Columns": image_entries(params.get("Columns"), _unwrap),
        "EncodedByteAlign": bool(params.get("EncodedByteAlign")),
    }
    size = session.measure_image(None, "CCITTFaxDecode", parameters, data)
    budget = session.budget_for(f"CCITTFaxDecode {parameters}", data)
    budget.charge(decoded=size)
    output = original(data, params)
    budget.charge(decoded=max(len(output) - size, 0))
    return output


def _export(session: Session, original: Any, writer: Any, image: Any) -> Any:
    filters = image.stream.get_filters()
    last = _unwrap(filters[-1][0]) if filters else None
    codec = {"DCTDecode": "DCTDecode", "DCT": "DCTDecode", "JPXDecode": "JPXDecode"}.get(str(last))
    # Decoding drops the raw data, which early versions go on to use.
    data = copy.copy(image.stream).get_data() if codec else b""
    session.measure_image(image_entries(image.stream, _unwrap), codec, data=data)
    return original(writer, image)


def _install(pdftypes: Any) -> None:
    literals = [name for name in vars(pdftypes) if name.startswith("LITERALS_")]
    require_known(literals, [f"LITERALS_{kind}_DECODE" for kind in _KINDS])
    flate = partial(_flate, _keeps_what_precedes_a_fault(pdftypes))
    hook_import(pdftypes, zlib, "decompress", flate)
    hook(pdftypes, "lzwdecode", partial(_decoder, "LZWDecode"))
    hook(pdftypes, "ascii85decode", partial(_decoder, "ASCII85Decode"))
    hook(pdftypes, "asciihexdecode", partial(_decoder, "ASCIIHexDecode"))
    hook(pdftypes, "rldecode", partial(_decoder, "RunLengthDecode"))
    hook(pdftypes, "ccittfaxdecode", _fax)
    hook(pdftypes, "apply_png_predictor", _png)
    if hasattr(pdftypes, "apply_tiff_predictor"):
        hook(pdftypes, "apply_tiff_predictor", _tiff)
    hook(pdftypes.PDFStream, "get_data", _get_data)
    require_charged(
        lambda name, data: pdftypes.PDFStream({"Filter": pdftypes.LIT(name)}, data).get_data()
    )


def _install_images(image: Any) -> None:
    hook(image.ImageWriter, "export_image", _export)


def _install_documents(pdfdocument: Any) -> None:
    hook(pdfdocument.PDFDocument, "__init__", _open)


INSTALLERS = {
    "pdfminer.pdftypes": _install,
    "pdfminer.pdfdocument": _install_documents,
    "pdfminer.image": _install_images,
}
