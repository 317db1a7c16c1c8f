"""Replaces a parser's functions, and proves that the parser calls the replacements.

A hook stays for the life of the process, since taking it out would race with other threads. Outside
a guard it only calls the original.
"""

import functools
import inspect
import zlib
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from pdfbound._guard.session import CURRENT, Session
from pdfbound._native import Budget

SAMPLE = b"-----A---B"
# The sample in each filter. The LZW data is the example of ISO 32000-1, 7.4.4.2.
SAMPLES = {
    "FlateDecode": zlib.compress(SAMPLE),
    "LZWDecode": bytes.fromhex("800b6050220c0c8501"),
    "ASCII85Decode": b"/M/P+/O:s?/OB~>",
    "ASCIIHexDecode": b"2d2d2d2d2d412d2d2d42>",
    "RunLengthDecode": b"\x09" + SAMPLE + b"\x80",
}

# By owner and name, each hook that has been put in.
_placed: dict[tuple[Any, str], object] = {}


class MismatchError(Exception):
    """The parser is not built as its hooks expect."""


def hook(owner: Any, name: str, guarded: Callable[..., Any]) -> None:
    """Under a guard, `owner.name(...)` becomes `guarded(session, original, ...)`."""
    original = getattr(owner, name, None)
    if not callable(original):
        raise MismatchError(f"{owner.__name__}.{name} is missing")
    if getattr(original, "pdfbound_hook", False):
        _placed[owner, name] = original
        return

    @functools.wraps(original)
    def either(*arguments: Any, **keywords: Any) -> Any:
        session = CURRENT.get()
        if session is None:
            return original(*arguments, **keywords)
        return session.run(guarded, session, original, *arguments, **keywords)

    either.pdfbound_hook = True  # type: ignore[attr-defined]
    is_static = isinstance(inspect.getattr_static(owner, name), staticmethod)
    setattr(owner, name, staticmethod(either) if is_static else either)
    _placed[owner, name] = either


def hook_import(owner: Any, module: ModuleType, name: str, guarded: Callable[..., Any]) -> None:
    """As `hook`, for a module that `owner` has imported. It gets a copy of its own."""
    if getattr(owner, module.__name__) is module:
        own = ModuleType(module.__name__)
        vars(own).update(vars(module))
        hook(own, name, guarded)
        setattr(owner, module.__name__, own)


def any_was_replaced() -> bool:
    """Whether a reload, or the end of someone else's patch, has taken a hook out since."""
    placed = list(_placed.items())
    replaced = [place for place, either in placed if getattr(*place, None) is not either]
    for place in replaced:
        _placed.pop(place, None)
    return bool(replaced)


def require_known(names: Iterable[str], known: Iterable[str]) -> None:
    if unknown := sorted(set(names) - set(known)):
        raise MismatchError(f"it has decoders that are new: {', '.join(unknown)}")


def require_charged(decode: Callable[[str, bytes], bytes]) -> None:
    """Sends the sample through the parser's own chain in each filter, and looks at the bill."""
    for name, data in SAMPLES.items():
        session = Session(Budget({"timeout": None}))
        token = CURRENT.set(session)
        try:
            output = decode(name, data)
        finally:
            session.deadline.close()
            CURRENT.reset(token)
        if output != SAMPLE or session.budget.decoded_bytes != len(SAMPLE):
            raise MismatchError(f"it decodes {name} past its hook")
