"""Prices the files that other parsers open, and puts their decoding under one budget.

| Module                   | Job                                                          |
|--------------------------|--------------------------------------------------------------|
| `session`                | one block's budget, and the decoders that charge it          |
| `deadline`               | stops the parser's own code when the time is up              |
| `hooks`                  | replaces a parser's function, for guarded callers only       |
| `imports`                | hooks each parser's modules, now or when they are imported   |
| `of_pypdf`, `of_pdfminer`| which functions of that parser decode, and how they recover  |
| `pypdf_limits`           | keeps the limits that a user has set in pypdf                |

Hooks replace single filters. The parser still reads the dictionary and runs the chain, so decoding
is bounded even where the parser reads the file otherwise than the pricing did.
"""

from __future__ import annotations

from contextvars import Token
from typing import TYPE_CHECKING

from pdfbound._errors import UsageError
from pdfbound._guard import imports, pypdf_limits
from pdfbound._guard.session import CURRENT, Session
from pdfbound._limits import Limits
from pdfbound._native import Budget

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


def with_defaults(limits: Limits) -> dict[str, object]:
    """A parser holds all that it decodes, so one stream may have the whole budget."""
    return {"lenient": True, "max_stream": (1 << 64) - 1, **limits}


class Guard:
    """What `guard` returns. It serves one `with` block, and can be asked about it afterwards."""

    def __init__(self, limits: Limits, _outer: Budget | None = None) -> None:
        self._limits = with_defaults(limits)
        Budget(self._limits)  # A wrong keyword fails here, and not on entering.
        self._outer = _outer
        self._session: Session | None = None
        self._token: Token[Session | None]

    @property
    def decoded_bytes(self) -> int:
        """What has been charged so far."""
        return self._session.budget.decoded_bytes if self._session else 0

    @property
    def repairs(self) -> list[str]:
        """The first hundred different faults in stream data that were got past."""
        return list(self._session.repairs) if self._session else []

    def __enter__(self) -> Self:
        if self._session:
            raise UsageError("invalid-use", "a guard serves one block; call guard() for each")
        imports.hook_parsers()
        around = CURRENT.get()
        outer = self._outer or (around.budget if around else None)
        self._session = Session(Budget(self._limits, outer))
        self._token = CURRENT.set(self._session)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        assert self._session
        self._session.deadline.close()
        CURRENT.reset(self._token)
        if not isinstance(error, Exception | None):
            return  # Ctrl-C, an exit or a cancelled task says more than a limit would.
        imports.require_hooked()
        failure = self._session.failure() or pypdf_limits.as_limit_error(error)
        if failure and failure is not error:
            raise failure


def guard(**limits: Unpack[Limits]) -> Guard:
    """Puts pypdf and pdfminer.six, and so pdfplumber, under one budget for a `with` block.

    Each file that they open in the block is priced first, and `timeout` stops their own code too.
    It binds the current thread or task, and tasks that are started in the block. A limit that the
    parser swallows or wraps is raised as `LimitError` on leaving the block. A guard inside another
    is bound by both.
    """
    return Guard(limits)
