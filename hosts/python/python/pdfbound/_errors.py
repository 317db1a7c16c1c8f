"""The exceptions. They pickle, so they come back whole from a process pool."""


class Error(Exception):
    """Any failure of pdfbound's. `outcome` is its stable code, as on the command line."""

    __module__ = "pdfbound"

    def __init__(self, outcome: str, message: str) -> None:
        super().__init__(outcome, message)
        self.outcome = outcome
        self.message = message

    def __str__(self) -> str:
        return f"{self.outcome}: {self.message}"


class LimitError(Error):
    """The file costs more than the limits allow, in bytes, work, structure or time."""

    __module__ = "pdfbound"


class DamagedError(Error):
    """The data or the file's structure is damaged, or parsers would read it in different ways."""

    __module__ = "pdfbound"


class NotFoundError(Error, LookupError):
    """The object is missing, or is of another kind."""

    __module__ = "pdfbound"


class UnsupportedError(Error):
    """A filter or a security handler is unknown, or a password is needed."""

    __module__ = "pdfbound"


class PasswordError(UnsupportedError):
    """The password is missing or wrong."""

    __module__ = "pdfbound"


class UsageError(Error, ValueError):
    """An argument is out of range, or a call came out of order."""

    __module__ = "pdfbound"


class TooManyRequestsError(Error):
    """Every permit of a gate is taken, and the job was not started. It may be sent again."""

    __module__ = "pdfbound"


class GuardError(Error, RuntimeError):
    """A parser is in use whose version cannot be guarded. It says nothing about the file."""

    __module__ = "pdfbound"


_CLASSES = {
    "damaged": DamagedError,
    "ambiguous": DamagedError,
    "not-found": NotFoundError,
    "unsupported": UnsupportedError,
    "invalid-use": UsageError,
    "too-many-requests": TooManyRequestsError,
}


def error_for(outcome: str, message: str, is_limit: bool, needs_password: bool) -> Error:
    """The native module raises what this returns."""
    if is_limit:
        return LimitError(outcome, message)
    if needs_password:
        return PasswordError(outcome, message)
    return _CLASSES.get(outcome, Error)(outcome, message)
