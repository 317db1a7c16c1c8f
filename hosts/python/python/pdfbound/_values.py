"""The one PDF object that Python has no type for."""

from typing import NamedTuple


class Reference(NamedTuple):
    """`N G R`, which names an indirect object."""

    number: int
    generation: int = 0
