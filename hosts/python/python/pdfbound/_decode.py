"""Raw filter data, and what decoding gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from pdfbound import _native
from pdfbound._limits import Limits

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack

Filter: TypeAlias = str | tuple[str, Mapping[str, object] | None]
"""`"FlateDecode"`, `"FlateDecode,Predictor=12"` or `("FlateDecode", {"Predictor": 12})`."""


class Decoded(bytes):
    """Decoded bytes, which also say how they came about."""

    checksum: str
    """`verified`, `absent`, `failed` or `not-computed`."""
    stops_at: str | None
    """The image codec that the bytes are still encoded with."""
    repairs: list[str]
    """The faults that were got past."""


def decoded(data: bytes, checksum: str, stops_at: str | None, repairs: list[str]) -> Decoded:
    result = Decoded(data)
    result.checksum = checksum
    result.stops_at = stops_at
    result.repairs = repairs
    return result


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Mapping | None)


def _spell(item: object) -> str:
    if isinstance(item, str):
        return item
    if not (isinstance(item, tuple) and _is_pair(item)):
        raise TypeError(f"a filter is a name, or a name and a dict of parameters, not {item!r}")
    name, parameters = item
    parts = [name, *(f"{key}={value}" for key, value in (parameters or {}).items())]
    # They may come from a file, and a comma would begin another parameter.
    return ",".join(str(part).replace(",", ";") for part in parts)


def decode(data: Buffer, filters: Filter | Iterable[Filter], **limits: Unpack[Limits]) -> Decoded:
    """Decodes `data` through one filter or a chain, as far as any image codec.

    >>> decode(b"6869>", ["ASCIIHexDecode"])
    b'hi'
    """
    budget = _native.Budget({**limits})
    chain = [filters] if isinstance(filters, str) or _is_pair(filters) else filters
    raw = data if isinstance(data, bytes) else memoryview(data).tobytes()
    return decoded(*_native.decode(budget, raw, [_spell(item) for item in chain]))
