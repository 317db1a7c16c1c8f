"""The limits of pypdf's own that lie in the functions which a guard replaces.

Its defaults give way to the guard's limits. A value that the user has chosen still holds.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from pdfbound._errors import LimitError
from pdfbound._guard.session import Session

_Output = TypeVar("_Output")


class OwnLimit(NamedTuple):
    field: str
    """Its name in `pypdf.Configuration`."""
    constant: str = ""
    """Its name in `pypdf.filters`, in versions that have no configuration."""
    default: int = 75_000_000

    def chosen(self) -> int | None:
        pypdf = sys.modules["pypdf"]
        if hasattr(pypdf, "get_configuration"):
            value = getattr(pypdf.get_configuration(), self.field, None)
        else:
            value = getattr(pypdf.filters, self.constant, None)
        # pypdf takes 0 for no limit.
        return None if value in (0, self.default) else value

    def require(self, count: int, unit: str) -> None:
        if (most := self.chosen()) is not None and count > most:
            raise self._reached(unit)

    def hold(self, session: Session, decode: Callable[[int | None], _Output]) -> _Output:
        """Calls `decode` with the most bytes that it may give."""
        most = self.chosen()
        try:
            return decode(most)
        except LimitError as error:
            if error.outcome == "object-size-limit" and most and most < session.budget.max_stream:
                raise self._reached("output bytes") from None
            raise

    def _reached(self, unit: str) -> Exception:
        message = f"Limit reached: {self.field} allows {self.chosen()} {unit}."
        reached: Exception = sys.modules["pypdf.errors"].LimitReachedError(message)
        return reached


OUTPUT = {
    "FlateDecode": OwnLimit("zlib_maximum_output_length", "ZLIB_MAX_OUTPUT_LENGTH"),
    "LZWDecode": OwnLimit("lzw_maximum_output_length", "LZW_MAX_OUTPUT_LENGTH"),
    "RunLengthDecode": OwnLimit("run_length_maximum_output_length", "RUN_LENGTH_MAX_OUTPUT_LENGTH"),
    "ASCII85Decode": OwnLimit("ascii85_maximum_output_length"),
    "BrotliDecode": OwnLimit("brotli_maximum_output_length"),
}
RECOVERY = OwnLimit(
    "zlib_maximum_recovery_input_length", "ZLIB_MAX_RECOVERY_INPUT_LENGTH", 5_000_000
)
COLUMNS = OwnLimit("flate_maximum_columns", "FLATE_MAX_COLUMNS", 250_000)
ROW = OwnLimit("flate_maximum_row_length", "FLATE_MAX_ROW_LENGTH", 4_000_000)


def as_limit_error(error: BaseException | None) -> LimitError | None:
    """Any limit of pypdf's as one of ours, so that callers need to catch only one class."""
    errors = sys.modules.get("pypdf.errors")
    if not isinstance(error, getattr(errors, "LimitReachedError", ())):
        return None
    # Only the message tells its limits on bytes from those on counts and depths.
    outcome = "decoded-size-limit" if "output bytes" in str(error) else "structure-limit"
    return LimitError(outcome, f"a limit of pypdf's own: {error}")
