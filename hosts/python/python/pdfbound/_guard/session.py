"""One guarded block: its budget, its first failure, and the calls that hooks make."""

import zlib
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any, NamedTuple

from pdfbound import _native
from pdfbound._errors import DamagedError, Error, LimitError, PasswordError
from pdfbound._guard.deadline import Deadline, Overdue
from pdfbound._source import open_ranges, password_bytes

_MAX_REPAIRS = 100
_MAX_INTEGER = 1 << 62
# zlib makes at most about 4 MiB of this many bytes.
_ZLIB_PIECE = 4 << 10
# A call from Python takes about as long as reading this many bytes.
_ZLIB_CALL_WORK = 256
# What the size of an image depends on, in its dictionary, its colour space and its parameters.
_IMAGE_KEYS = (
    *("Width", "W", "Height", "H", "BitsPerComponent", "BPC", "ImageMask", "IM"),
    *("ColorSpace", "CS", "N"),
    *("K", "Columns", "Rows", "EncodedByteAlign", "EndOfLine", "EndOfBlock"),
)
# As deep as `/ColorSpace [/ICCBased <</N 3>>]`, and longer than a list of colorants.
_IMAGE_DEPTH = 3
_IMAGE_ITEMS = 64


class Inflated(NamedTuple):
    """What zlib makes of some data, when it is fed byte by byte."""

    data: bytes
    is_whole: bool
    fault: int | None = None
    """The index of the byte at which zlib fails."""


class Session:
    def __init__(self, budget: _native.Budget) -> None:
        self.budget = budget
        self.repairs: dict[str, None] = {}
        self.deadline = Deadline(budget)
        self._guard = _native.Guard(budget)
        self._requests = 0
        self._failure: Error | None = None

    def run(self, work: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Runs a hook. A failure that must be the block's result is kept, and ends later hooks."""
        if self._failure:
            raise type(self._failure)(self._failure.outcome, self._failure.message)
        self.deadline.notice_caller()
        try:
            self.budget.charge()
            return work(*arguments, **keywords)
        except Error as error:
            if isinstance(error, Overdue):
                raise  # The budget says more, and this one must be free to go.
            if (
                isinstance(error, LimitError)
                or error.outcome == "ambiguous"
                or not self.budget.lenient
            ):
                self.fail(error)
            else:
                self._note([error.message])
            raise

    def fail(self, error: Error) -> None:
        """Makes `error` the block's result, unless another came first."""
        self._failure = self._failure or error

    def failure(self) -> Error | None:
        """Why the block must fail. A guard inside this one may have spent the budget."""
        try:
            self.budget.check()
        except LimitError as error:
            return self._failure or error
        return self._failure

    def _note(self, repairs: list[str]) -> None:
        if len(self.repairs) < _MAX_REPAIRS:
            self.repairs.update(dict.fromkeys(repairs))

    def admit(self, file: Any, password: str | bytes | None, own: Callable[[Error], type]) -> None:
        """Prices `file`. If it does not open, the error is also of the parser's `own` class."""
        try:
            with ExitStack() as cleanup:
                self._guard.admit(
                    *open_ranges(file, self.budget, cleanup), password_bytes(password)
                )
        except (DamagedError, PasswordError) as error:
            raise _both(type(error), own(error))(error.outcome, error.message) from None

    def budget_for(self, name: str, data: bytes) -> _native.Budget:
        """What decoding `data` in this way is charged to. The second time, it is work."""
        self._requests += 1
        return self._guard.budget_for(name, data)

    def first_data(self, get_data: Callable[[], bytes]) -> bytes:
        """A stream's data. If no filter has charged for it, it counts its length."""
        before = self._requests
        data = get_data()
        if self._requests == before:
            self.budget_for("", bytes(data)).charge(decoded=len(data))
        return data

    def decode(self, data: bytes | str, name: str, most: int | None = None) -> bytes:
        """`most` lowers `max_stream`."""
        raw = data.encode() if isinstance(data, str) else bytes(data)
        output, _, _, repairs = _native.decode(self.budget_for(name, raw), raw, [name], most=most)
        self._note(repairs)
        return output

    def inflate(
        self, data: bytes, wbits: int = zlib.MAX_WBITS, most: int | None = None
    ) -> Inflated:
        """Flate data as the parsers get it, who both use zlib and feed it by bytes if it fails.

        pdfbound recovers more than zlib, which would change a damaged file's text. So data that is
        not sound is priced by pdfbound, and then read by zlib.
        """
        data = bytes(data)
        budget = self.budget_for("FlateDecode", data)
        before = budget.decoded_bytes
        try:
            output, checksum, _, repairs = _native.decode(budget, data, ["FlateDecode"], most=most)
        except DamagedError as error:
            if not budget.lenient:
                raise
            repairs = [error.message]
        else:
            if checksum == "verified" and not repairs:
                return Inflated(output, is_whole=True)
            del output
        self._note(repairs)
        return _inflate_with_zlib(budget, data, wbits, paid=budget.decoded_bytes - before)

    def unpredict(self, data: bytes, predictor: int, colors: int, columns: int, bits: int) -> bytes:
        """Undoes a predictor. The filter before it has paid for these bytes."""
        numbers = {
            "Predictor": predictor,
            "Colors": colors,
            "Columns": columns,
            "BitsPerComponent": bits,
        }
        parameters = ",".join(f"{key}={_clamp(int(value))}" for key, value in numbers.items())
        # A predictor runs only behind a filter, and stored blocks cost no more than a copy.
        stored, chain = zlib.compress(data, 0), [f"FlateDecode,{parameters}"]
        output, _, _, repairs = _native.decode(self.budget, stored, chain, paid=len(data))
        self._note(repairs)
        return output

    def measure_image(
        self,
        dictionary: object,
        codec: str | None = None,
        parameters: object = None,
        data: bytes = b"",
        jbig2_globals: bytes = b"",
    ) -> int:
        """The decoded size, up to `max_image`. The dictionaries come from `image_entries`."""
        return _native.measure_image(
            self.budget, dictionary, codec, parameters, bytes(data), bytes(jbig2_globals)
        )


CURRENT: ContextVar[Session | None] = ContextVar("pdfbound.guard", default=None)


def _both(ours: type[Error], theirs: type) -> type[Error]:
    """A class that callers of either library catch. It pickles as ours."""
    members = {"__module__": "pdfbound", "__reduce__": lambda self: (ours, self.args)}
    return type(ours.__name__, (ours, theirs), members)


def _inflate_with_zlib(budget: _native.Budget, data: bytes, wbits: int, paid: int) -> Inflated:
    inflater, pieces = zlib.decompressobj(wbits), list[bytes]()
    offset, length = 0, _ZLIB_PIECE
    while offset < len(data) and not inflater.eof:
        saved = inflater.copy() if length > 1 else inflater
        try:
            piece = inflater.decompress(data[offset : offset + length])
        except zlib.error:
            if length == 1:
                return Inflated(b"".join(pieces), is_whole=False, fault=offset)
            # A call that fails loses its output, so go through this piece again by bytes.
            inflater, length = saved, 1
            continue
        budget.charge(decoded=max(len(piece) - paid, 0), work=_ZLIB_CALL_WORK)
        paid = max(paid - len(piece), 0)
        pieces.append(piece)
        offset += length
    return Inflated(b"".join(pieces), is_whole=inflater.eof)


def _clamp(number: Any) -> Any:
    return max(-_MAX_INTEGER, min(number, _MAX_INTEGER))


def image_entries(
    value: object, unwrap: Callable[[Any], Any], slash: str = "", depth: int = _IMAGE_DEPTH
) -> object:
    """What an image's size depends on, in plain types. `unwrap` undoes one parser's own."""
    value = unwrap(value)
    if isinstance(value, dict) and depth:
        keys = (key for key in _IMAGE_KEYS if slash + key in value)
        return {key: image_entries(value[slash + key], unwrap, slash, depth - 1) for key in keys}
    if isinstance(value, list) and depth:
        return [image_entries(item, unwrap, slash, depth - 1) for item in value[:_IMAGE_ITEMS]]
    if isinstance(value, bool | str):
        return value
    return _clamp(value) if isinstance(value, int | float) else None
