"""Reads PDF files from strangers at a cost that is fixed in advance.

| To                                            | Use        |
|-----------------------------------------------|------------|
| accept or refuse a file                       | `check`    |
| bound pypdf, pdfminer.six or pdfplumber       | `guard`    |
| bound how many of those run at once           | `Gate`     |
| read a file's objects and streams             | `Document` |
| decode raw filter data                        | `decode`   |

Each takes the keywords of `Limits`. Calls release the GIL, and Ctrl-C stops them.
"""

from pdfbound._decode import Decoded, Filter, decode
from pdfbound._document import Document, check
from pdfbound._errors import (
    DamagedError,
    Error,
    GuardError,
    LimitError,
    NotFoundError,
    PasswordError,
    TooManyRequestsError,
    UnsupportedError,
    UsageError,
)
from pdfbound._gate import Gate, GateCounts
from pdfbound._guard import Guard, guard
from pdfbound._limits import Limits
from pdfbound._native import VERSION as _VERSION
from pdfbound._report import Drawing, Image, PageSize, Report, StreamReport
from pdfbound._source import Source
from pdfbound._values import Reference

__version__ = _VERSION
__all__ = [
    "DamagedError",
    "Decoded",
    "Document",
    "Drawing",
    "Error",
    "Filter",
    "Gate",
    "GateCounts",
    "Guard",
    "GuardError",
    "Image",
    "LimitError",
    "Limits",
    "NotFoundError",
    "PageSize",
    "PasswordError",
    "Reference",
    "Report",
    "Source",
    "StreamReport",
    "TooManyRequestsError",
    "UnsupportedError",
    "UsageError",
    "check",
    "decode",
    "guard",
]
