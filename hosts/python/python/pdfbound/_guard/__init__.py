"""Puts other parsers' decoding under one budget.

| Module                   | Job                                                          |
|--------------------------|--------------------------------------------------------------|
| `session`                | one block's budget, and the decoders that charge it          |
| `hooks`                  | replaces a parser's function, for guarded callers only       |
| `imports`                | hooks each parser's modules, now or when they are imported   |
| `of_pypdf`, `of_pdfminer`| which functions of that parser decode, and how they recover  |

Hooks replace single filters. The parser still reads the dictionary and runs the chain, so there is
no second reading of the file for the two to disagree on.
"""

from __future__ import annotations

from contextvars import Token
from typing import TYPE_CHECKING

from pdfbound._errors import UsageError
from pdfbound._guard import imports, of_pypdf
from pdfbound._guard.session import CURRENT, Session
from pdfbound._limits import Limits
from pdfbound._native import Budget

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Guard:
    """What `guard` returns. It serves one `with` block, and can be asked about it afterwards."""

    def __init__(self, limits: Limits) -> None:
        # A parser holds all that it decodes, so one stream may have the whole budget.
        max_stream = Budget({**limits}).max_decoded
        self._limits: dict[str, object] = {"lenient": True, "max_stream": max_stream, **limits}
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
        outer = CURRENT.get()
        self._session = Session(Budget(self._limits, outer.budget if outer else None))
        self._token = CURRENT.set(self._session)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        assert self._session
        CURRENT.reset(self._token)
        if not isinstance(error, Exception | None):
            return  # Ctrl-C, an exit or a cancelled task says more than a limit would.
        imports.require_hooked()
        failure = self._session.failure() or of_pypdf.own_limit(error)
        if failure and failure is not error:
            raise failure


def guard(**limits: Unpack[Limits]) -> Guard:
    """Puts pypdf and pdfminer.six, and so pdfplumber, under one budget for a `with` block.

    It binds the current thread or task, and tasks that are started in the block. A limit that the
    parser swallows or wraps is raised as `LimitError` on leaving the block. A guard inside another
    is bound by both.
    """
    return Guard(limits)
