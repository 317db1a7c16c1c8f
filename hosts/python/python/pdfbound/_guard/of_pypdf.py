"""pypdf's hooks.

Every stream, be it a cross-reference stream, an object stream or an inline image, goes through
`filters.decode_stream_data`, which calls a class for each filter. `PdfReader.read` opens a file,
and `_xobj_to_image` makes pixels.
"""

import sys
import zlib
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pdfbound._errors import Error, PasswordError
from pdfbound._guard.hooks import (
    MismatchError,
    hook,
    hook_import,
    require_charged,
    require_known,
)
from pdfbound._guard.pypdf_limits import COLUMNS, OUTPUT, RECOVERY, ROW
from pdfbound._guard.session import Inflated, Session, image_entries

TESTED = "a pypdf from 6.0.0 to 7.4.2"

# pypdf's recovery takes a gzip header too.
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_IMAGE_MODULE = "pypdf.generic._image_xobject"
# pypdf gets past a fault this near the end without its recovery.
_FORGIVEN_TAIL = 8
# A little under the most seconds that `subprocess` can wait for.
_LONGEST_WAIT = 2_000_000


def _unwrap(value: Any) -> Any:
    value = value.get_object() if hasattr(value, "get_object") else value
    if isinstance(value, str):
        return value.removeprefix("/")
    return value.value if type(value).__name__ == "BooleanObject" else value


def _dictionary(value: object) -> dict[str, Any]:
    value = _unwrap(value)
    return value if isinstance(value, dict) else {}


def _entries(value: object) -> object:
    return image_entries(value, _unwrap, slash="/")


def _own_class(error: Error) -> Any:
    errors = sys.modules["pypdf.errors"]
    return errors.FileNotDecryptedError if isinstance(error, PasswordError) else errors.PdfReadError


def _read(session: Session, original: Any, reader: Any, stream: Any) -> None:
    """A file that needs a password is priced once it has one. Until then pypdf reads no object."""
    try:
        session.admit(stream, None, _own_class)
    except PasswordError:
        reader._pdfbound_is_locked = True
        original(reader, stream)
        if not reader.is_encrypted:
            raise
    else:
        original(reader, stream)


def _unlock(session: Session, original: Any, reader: Any, password: Any) -> Any:
    result = original(reader, password)
    if getattr(reader, "_pdfbound_is_locked", False) and reader._encryption.is_decrypted():
        try:
            session.admit(reader.stream, password, _own_class)
        except Error as refusal:
            session.fail(refusal)  # The reader is open now, whatever its caller does with this.
            raise
        reader._pdfbound_is_locked = False
    return result


def _get_data(session: Session, original: Any, stream: Any) -> Any:
    # Only a stream of the file has a reference. pypdf keeps its data, so it is charged once.
    if getattr(stream, "indirect_reference", None) is None or hasattr(stream, "_pdfbound_is_paid"):
        return original(stream)
    stream._pdfbound_is_paid = True
    return session.first_data(partial(original, stream))


def _unpredict(session: Session, data: bytes, parameters: Any) -> bytes:
    parameters = _dictionary(parameters)

    def get(key: str, default: int) -> int:
        value = _unwrap(parameters.get(key, default))
        # 0 is out of range for every key, so that a wrong type is damage.
        return int(value) if isinstance(value, int | float) else 0

    if (predictor := get("/Predictor", 1)) == 1:
        return data
    colors, columns, bits = get("/Colors", 1), get("/Columns", 1), get("/BitsPerComponent", 8)
    row = (colors * columns * bits + 7) // 8 + 1
    COLUMNS.require(columns, "columns")
    ROW.require(row, "bytes in a row")
    if predictor >= 10 and row > 1 and len(data) % row:
        # pypdf fills a short last row with zeros. Undoing no rows first checks their width.
        session.unpredict(b"", predictor, colors, columns, bits)
        padding = -len(data) % row
        session.budget.charge(decoded=padding)
        data += bytes(padding)
    return session.unpredict(data, predictor, colors, columns, bits)


def _inflate(session: Session, data: bytes) -> Inflated:
    return OUTPUT["FlateDecode"].hold(session, partial(session.inflate, data, _ZLIB_OR_GZIP))


def _decompress(session: Session, original: Any, data: bytes) -> bytes:
    inflated = _inflate(session, data)
    if inflated.fault is not None and inflated.fault < len(data) - _FORGIVEN_TAIL:
        RECOVERY.require(len(data), "bytes to recover from")
    return inflated.data


def _decompress_xfa(session: Session, original: Any, data: bytes) -> bytes:
    """pypdf 6 inflates the parts of `reader.xfa` by itself, with no recovery."""
    inflated = _inflate(session, data)
    if inflated.fault is not None:
        raise zlib.error("the data is damaged")
    return inflated.data


def _decoder(name: str, session: Session, original: Any, data: bytes, *_: Any, **__: Any) -> bytes:
    decode = partial(session.decode, data, name)
    return OUTPUT[name].hold(session, decode) if name in OUTPUT else decode()


def _flate(
    session: Session, original: Any, data: bytes, decode_parms: Any = None, **_: Any
) -> bytes:
    return _unpredict(session, _decompress(session, original, data), decode_parms)


def _lzw(session: Session, original: Any, data: bytes, decode_parms: Any = None, **_: Any) -> bytes:
    return _unpredict(session, _decoder("LZWDecode", session, original, data), decode_parms)


def _picture(codec: str) -> Any:
    def measure(session: Session, original: Any, data: bytes, *rest: Any, **keywords: Any) -> Any:
        session.measure_image(None, codec, data=data)
        return original(data, *rest, **keywords)

    return measure


def _fax(
    session: Session, original: Any, data: bytes, decode_parms: Any = None, height: Any = 0
) -> Any:
    # pypdf only adds a TIFF header, by which Pillow later sizes the image.
    parameters = _entries(decode_parms)
    for each in parameters if isinstance(parameters, list) and parameters else [parameters]:
        session.measure_image({"Height": _entries(height)}, "CCITTFaxDecode", each, data)
    return original(data, decode_parms, height)


def _jbig2(session: Session, original: Any, data: bytes, decode_parms: Any = None) -> Any:
    shared = _unwrap(_dictionary(decode_parms).get("/JBIG2Globals"))
    shared_data = shared.get_data() if hasattr(shared, "get_data") else b""
    session.measure_image(None, "JBIG2Decode", data=data, jbig2_globals=shared_data)
    output = original(data, decode_parms)
    session.budget_for("JBIG2Decode", bytes(data)).charge(decoded=len(output))
    return output


def _run_jbig2dec(session: Session, original: Any, *arguments: Any, **keywords: Any) -> Any:
    left = session.budget.seconds_left
    timeout = None if left is None or left > _LONGEST_WAIT else left
    try:
        return original(*arguments, **{**keywords, "timeout": timeout})
    except sys.modules["subprocess"].TimeoutExpired:
        session.budget.charge()
        raise


def _to_image(session: Session, original: Any, x_object: Any, *rest: Any, **keywords: Any) -> Any:
    session.measure_image(_entries(x_object))
    return original(x_object, *rest, **keywords)


_FILTERS: dict[str, Any] = {
    "FlateDecode": _flate,
    "LZWDecode": _lzw,
    "ASCII85Decode": partial(_decoder, "ASCII85Decode"),
    "ASCIIHexDecode": partial(_decoder, "ASCIIHexDecode"),
    "RunLengthDecode": partial(_decoder, "RunLengthDecode"),
    "DCTDecode": _picture("DCTDecode"),
    "JPXDecode": _picture("JPXDecode"),
    "CCITTFaxDecode": _fax,
    "JBIG2Decode": _jbig2,
}


def _install(pypdf: Any) -> None:
    filters, generic = import_module("pypdf.filters"), pypdf.generic
    classes = [name for name in vars(filters) if name.endswith("Decode")]
    require_known(classes, [*_FILTERS, "BrotliDecode"])
    for name, guarded in _FILTERS.items():
        hook(getattr(filters, name), "decode", guarded)
    if "BrotliDecode" in classes:
        hook(filters.BrotliDecode, "decode", partial(_decoder, "BrotliDecode"))
    hook(filters, "decompress", _decompress)
    hook_import(filters, import_module("subprocess"), "run", _run_jbig2dec)
    if hasattr(pypdf._doc_common, "zlib"):
        hook_import(pypdf._doc_common, zlib, "decompress", _decompress_xfa)
    if hasattr(pypdf._doc_common, "_decompress_with_limit"):
        hook(pypdf._doc_common, "_decompress_with_limit", _decompress_xfa)
    hook(pypdf.PdfReader, "read", _read)
    hook(pypdf.PdfReader, "_handle_encryption", _unlock)
    hook(pypdf.PdfReader, "decrypt", _unlock)
    for stream_class in (generic.StreamObject, generic.EncodedStreamObject):
        hook(stream_class, "get_data", _get_data)

    # Early versions of 6 have this function here. Later it moved to a module that needs Pillow.
    owners = [module for module in (filters, pypdf._page) if hasattr(module, "_xobj_to_image")]
    for owner in owners:
        hook(owner, "_xobj_to_image", _to_image)
    if not owners and _IMAGE_MODULE not in sys.modules and not find_spec(_IMAGE_MODULE):
        raise MismatchError("_xobj_to_image is missing")

    def decode(name: str, data: bytes) -> Any:
        stream = generic.EncodedStreamObject()
        stream[generic.NameObject("/Filter")] = generic.NameObject(f"/{name}")
        stream._data = data
        return stream.get_data()

    require_charged(decode)


def _install_images(module: Any) -> None:
    hook(module, "_xobj_to_image", _to_image)


INSTALLERS = {"pypdf": _install, _IMAGE_MODULE: _install_images}
