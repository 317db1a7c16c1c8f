"""A check's report: the command line's JSON, as mappings whose keys are attributes too."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class _Record(Mapping[str, Any]):
    __slots__ = ("_entries",)

    def __init__(self, entries: dict[str, Any]) -> None:
        self._entries = entries

    def __getitem__(self, key: str) -> Any:
        return self._entries[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._describe(key) for key in self)})"

    def _describe(self, key: str) -> str:
        return f"streams=<{len(self[key])}>" if key == "streams" else f"{key}={self[key]!r}"

    def to_dict(self) -> dict[str, Any]:
        """A copy in plain dicts and lists, ready for `json.dumps`."""
        return {key: _plain(value) for key, value in self.items()}


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, _Record) else value


class _Key(Generic[_T]):
    """An entry as a read-only attribute. One that the JSON leaves out is `absent`."""

    def __init__(self, absent: _T | None = None) -> None:
        self._absent = absent

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, record: _Record | None, owner: type) -> _T:
        value: _T = self if record is None else record.get(self._name, self._absent)  # type: ignore[assignment]
        return value


class Image(_Record):
    """The size of an image once it is decoded."""

    __slots__ = ()
    width = _Key[int]()
    height = _Key[int]()
    bytes = _Key[int]()


class PageSize(_Record):
    """The size of a page's media box, in points."""

    __slots__ = ()
    width = _Key[float]()
    height = _Key[float]()


class Drawing(_Record):
    """What a file's pages ask of a parser, with every use counted."""

    __slots__ = ()
    pages = _Key[int]()
    operations = _Key[int]()
    steps = _Key[int]()
    text_bytes = _Key[int]()
    image_bytes = _Key[int]()
    largest_page = _Key[PageSize | None]()


class _Verdict(_Record):
    __slots__ = ()
    outcome = _Key[str]()
    error = _Key[str | None]()
    repairs = _Key[list[str]]()

    @property
    def ok(self) -> bool:
        """Whether the outcome is `ok` or `repaired`."""
        return self.outcome in ("ok", "repaired")

    def __bool__(self) -> bool:
        """As `ok`, so that `if check(...)` lets no refused file through."""
        return self.ok


class StreamReport(_Verdict):
    """What became of one stream."""

    __slots__ = ()
    object = _Key[int]()
    listed = _Key[bool](absent=True)
    bytes = _Key[int]()
    sha256 = _Key[str | None]()
    stops_at = _Key[str | None]()
    image = _Key[Image | None]()
    image_note = _Key[str | None]()
    checksum = _Key[str]()
    loses_data = _Key[bool]()


class Report(_Verdict):
    """What a check found in one file. `file` is None unless the source was a path."""

    __slots__ = ()
    file = _Key[str | None]()
    decoded_bytes = _Key[int]()
    encrypted = _Key[bool]()
    needs_password = _Key[bool]()
    drawing = _Key[Drawing | None]()
    streams = _Key[list[StreamReport]]()
    streams_left_out = _Key[int]()


def parse_report(file: str | None, text: str) -> Report:
    entries = {"file": file, **json.loads(text)}
    for stream in entries["streams"]:
        stream["image"] = stream["image"] and Image(stream["image"])
    entries["streams"] = [StreamReport(stream) for stream in entries["streams"]]
    if drawing := entries.get("drawing"):
        page = drawing["largest_page"]
        entries["drawing"] = Drawing({**drawing, "largest_page": page and PageSize(page)})
    return Report(entries)
