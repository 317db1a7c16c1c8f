"""Paths, bytes and file objects, as a size and reads at an offset."""

import errno
import io
import mmap
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple, Protocol, TypeAlias

from pdfbound._native import Budget

_CHUNK = 64 << 10


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


Source: TypeAlias = (
    str | os.PathLike[str] | os.PathLike[bytes] | bytes | bytearray | memoryview | Readable
)
"""A path, a file's content as any bytes-like object, or a binary file object."""


class Ranges(NamedTuple):
    size: int
    read: Callable[[int, int], bytes]


def path_of(source: Source) -> str | None:
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) else None


def password_bytes(password: str | bytes | None) -> bytes:
    if isinstance(password, str):
        return password.encode("utf-8", "surrogateescape")
    return b"" if password is None else memoryview(password).tobytes()


def open_ranges(source: Any, budget: Budget, cleanup: ExitStack) -> Ranges:
    """`cleanup` closes what is opened here. A caller's file object stays open."""
    if isinstance(source, str | os.PathLike):
        source = cleanup.enter_context(open(source, "rb", buffering=0))  # noqa: SIM115
    if isinstance(source, io.TextIOBase):
        raise TypeError("the file is open in text mode; open it with 'rb'")
    if isinstance(source, mmap.mmap) or not hasattr(source, "read"):
        return _of_buffer(source, cleanup)
    if not _is_seekable(source):
        source = _copy(source, budget, cleanup)
    return _of_file(source)


def _of_buffer(source: Any, cleanup: ExitStack) -> Ranges:
    try:
        whole = cleanup.enter_context(memoryview(source))
    except TypeError:
        kind = type(source).__name__
        raise TypeError(f"a source is a path, bytes or a binary file object, not {kind}") from None
    is_flat = whole.c_contiguous and whole.nbytes > 0
    view = cleanup.enter_context(whole.cast("B") if is_flat else memoryview(whole.tobytes()))
    return Ranges(len(view), lambda offset, length: view[offset : offset + length].tobytes())


def _is_seekable(file: Any) -> bool:
    if hasattr(file, "seekable"):
        return bool(file.seekable())
    return hasattr(file, "seek") and hasattr(file, "tell")


def _of_file(file: Any) -> Ranges:
    """The whole file, wherever it stands. It stands there again after each read."""

    def read(offset: int, length: int) -> bytes:
        position = file.tell()
        try:
            file.seek(offset)
            return _read(file, length)
        finally:
            file.seek(position)

    position = file.tell()
    file.seek(0, os.SEEK_END)
    size = file.tell()
    file.seek(position)
    return Ranges(size, read)


def _read(file: Any, length: int) -> bytes:
    data = file.read(length)
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the file object does not block, and has no data yet")
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"the file object's read() must give bytes, not {type(data).__name__}")
    return bytes(data)


def _copy(pipe: Any, budget: Budget, cleanup: ExitStack) -> Any:
    """A temporary copy. It is charged as work, so an endless pipe cannot fill the disk."""
    import tempfile  # It takes longer to import than this whole package.

    copy = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while chunk := _read(pipe, _CHUNK):
        budget.charge(work=len(chunk))
        copy.write(chunk)
    return copy
