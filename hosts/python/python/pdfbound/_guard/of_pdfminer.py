"""pdfminer.six's hooks.

Every stream, be it a cross-reference stream, an object stream or an inline image, goes through
`pdftypes.PDFStream.decode`, which calls a global of its module for each filter and predictor.
`image.ImageWriter` makes pixels.
"""

import copy
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any

from pdfbound._guard.hooks import decoder, hook, on_time, require_charged, require_known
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
    session.budget.charge(decoded=size)

    # It works pixel by pixel, so the clock is read at every byte that it takes.
    def paced() -> Iterator[int]:
        for byte in data:
            session.budget.charge()
            yield byte

    output = original(paced(), params)
    session.budget.charge(decoded=max(len(output) - size, 0))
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
    # The module gets a zlib of its own, so that nobody else's changes.
    if pdftypes.zlib is zlib:
        own_zlib = ModuleType("zlib")
        vars(own_zlib).update(vars(zlib))
        hook(own_zlib, "decompress", partial(_flate, _keeps_what_precedes_a_fault(pdftypes)))
        pdftypes.zlib = own_zlib
    hook(pdftypes, "lzwdecode", decoder("LZWDecode"))
    hook(pdftypes, "ascii85decode", decoder("ASCII85Decode"))
    hook(pdftypes, "asciihexdecode", decoder("ASCIIHexDecode"))
    hook(pdftypes, "rldecode", decoder("RunLengthDecode"))
    hook(pdftypes, "ccittfaxdecode", _fax)
    hook(pdftypes, "apply_png_predictor", _png)
    if hasattr(pdftypes, "apply_tiff_predictor"):
        hook(pdftypes, "apply_tiff_predictor", _tiff)
    hook(pdftypes.PDFStream, "get_data", on_time)
    require_charged(
        lambda name, data: pdftypes.PDFStream({"Filter": pdftypes.LIT(name)}, data).get_data()
    )


def _install_images(image: Any) -> None:
    hook(image.ImageWriter, "export_image", _export)


INSTALLERS = {"pdfminer.pdftypes": _install, "pdfminer.image": _install_images}
