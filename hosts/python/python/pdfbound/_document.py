"""A whole file: the check, and its objects and streams."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from pdfbound import _native
from pdfbound._decode import Decoded, decoded
from pdfbound._errors import LimitError, UsageError
from pdfbound._limits import Limits
from pdfbound._report import Image, Report, parse_report
from pdfbound._source import Source, open_ranges, password_bytes, path_of
from pdfbound._values import Reference

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


def _number(target: int | Reference) -> int:
    number = target.number if isinstance(target, Reference) else target
    if not isinstance(number, int):
        raise TypeError(f"an object is named by a number or a Reference, not {target!r}")
    if not 0 <= number < 1 << 32:
        raise UsageError("invalid-use", f"{number} is no object number")
    return number


def check(
    source: Source,
    *,
    upload: bool = False,
    size_only: bool = False,
    sha256: bool = False,
    password: str | bytes | None = None,
    **limits: Unpack[Limits],
) -> Report:
    """Decodes every stream of a file, keeps nothing, and reports.

    A file that is refused, or cannot be read, gets a report too: see its `ok`. `upload` is for
    files from strangers, `size_only` counts without verifying checksums, and `sha256` hashes each
    stream.
    """
    budget, secret = _native.Budget({**limits}), password_bytes(password)
    try:
        with ExitStack() as cleanup:
            size, read = open_ranges(source, budget, cleanup)
            text = _native.check(budget, size, read, secret, (upload, size_only, sha256))
    except (OSError, LimitError) as error:
        text = _native.unreadable(budget, getattr(error, "strerror", None) or repr(error))
    return parse_report(path_of(source), text)


class Document:
    """A file's objects and streams, decrypted, under one budget. It never holds the file.

    Objects are None, bool, int, float, str (a name, without its slash), bytes (a string), list,
    dict and `Reference`. `timeout` is for each call. Threads may share a document, and take turns.
    """

    def __init__(
        self, source: Source, *, password: str | bytes | None = None, **limits: Unpack[Limits]
    ) -> None:
        budget, secret = _native.Budget({**limits}), password_bytes(password)
        self._file = path_of(source)
        self._lock = threading.RLock()
        self._decoded_at_close = 0
        with ExitStack() as cleanup:
            size, read = open_ranges(source, budget, cleanup)
            self._native: _native.Document | None
            self._native = _native.Document(budget, size, read, secret)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<pdfbound.Document file={self._file!r} decoded_bytes={self.decoded_bytes}>"

    def close(self) -> None:
        """Closes the file, if it was opened from a path."""
        with self._lock:
            self._decoded_at_close = self.decoded_bytes
            self._native = None
            self._cleanup.close()

    @contextmanager
    def _turn(self) -> Iterator[_native.Document]:
        with self._lock:
            if self._native is None:
                raise UsageError("invalid-use", "the document is closed")
            yield self._native

    @property
    def decoded_bytes(self) -> int:
        """What has been charged so far."""
        document = self._native
        return self._decoded_at_close if document is None else document.decoded_bytes()

    @property
    def lookup_bytes(self) -> int:
        """What lookups in object streams have decoded, with what an index decoded again."""
        with self._turn() as document:
            return document.lookup_bytes()

    @property
    def peak_buffer_bytes(self) -> int:
        """The most memory that lookups have used at once: decoder, objects and indexes."""
        with self._turn() as document:
            return document.peak_buffer_bytes()

    @property
    def encrypted(self) -> bool:
        with self._turn() as document:
            return document.encrypted()

    @property
    def repairs(self) -> list[str]:
        """The repairs of the file's structure so far. A stream's come with its data."""
        with self._turn() as document:
            return document.repairs()

    @property
    def trailer(self) -> dict[str, Any]:
        """The trailer's dictionary. It is empty if a damaged file has none."""
        with self._turn() as document:
            return document.trailer() or {}

    def value(self, target: int | Reference) -> Any:
        """An object, or a stream's dictionary. One that the file does not list is None."""
        with self._turn() as document:
            return document.value(_number(target))

    def resolve(self, value: object) -> Any:
        """The object that `value` names if it is a `Reference`, and otherwise `value`."""
        return self.value(value) if isinstance(value, Reference) else value

    def text(self, target: int | Reference) -> bytes:
        """An object as the file spells it."""
        with self._turn() as document:
            return document.text(_number(target))

    def stream_numbers(self) -> list[int]:
        """The numbers of all streams, in the order of the file."""
        with self._turn() as document:
            return document.stream_numbers()

    def data(self, target: int | Reference) -> Decoded:
        """A stream's decoded data, up to `max_stream`."""
        with self._turn() as document:
            return decoded(*document.data(_number(target)))

    def chunks(self, target: int | Reference) -> Iterator[Decoded]:
        """A stream of any size, in pieces of up to 64 KiB.

        They are provisional until the loop has ended without an error. The last is empty, and has
        the final `checksum` and `repairs`.
        """
        with self._turn() as document:
            chunks = document.chunks(_number(target))
        while True:
            with self._turn() as document:
                chunk = decoded(*document.next_chunk(chunks))
            yield chunk
            if not chunk:
                return

    def image(self, target: int | Reference) -> Image | None:
        """The decoded size of a stream that is an image, found without decoding its pixels."""
        with self._turn() as document:
            size = document.image(_number(target))
        return None if size is None else Image(dict(zip(_IMAGE_KEYS, size, strict=True)))

    def check(
        self, *, upload: bool = False, size_only: bool = False, sha256: bool = False
    ) -> Report:
        """As `pdfbound.check`, under what is left of this document's budget."""
        with self._turn() as document:
            return parse_report(self._file, document.check((upload, size_only, sha256)))


_IMAGE_KEYS = ("width", "height", "bytes")
