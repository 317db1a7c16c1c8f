"""The keywords that every call takes. The native module checks them."""

from typing import TypedDict


class Limits(TypedDict, total=False):
    """Sizes are in bytes. Any other keyword is a `TypeError`.

    max_decoded:  all that is decoded together; 128 MiB.
    max_stream:   one stream in memory; 32 MiB, and the whole budget under a guard.
    max_object:   one object; 16 MiB.
    max_lookup:   what one lookup decodes; the larger of 128 MiB and twice `max_stream`.
    max_image:    one image's pixels; 256 MiB, and none in a check without `upload`.
    index_memory: the indexes of a document's object streams; 8 MiB.
    timeout:      seconds, or None for no limit; 30.
    lenient:      whether damaged stream data is repaired; False, and True under a guard.

    A guard applies the limits on the drawing. So does a check with `upload`, or if one of them is
    given. Most defaults grow with the file.

    max_operations: operations that the pages draw, with every use of a form.
    max_steps:      steps that a parser takes to go through the pages.
    max_text:       bytes of text that the pages show.
    max_page_text:  bytes of text that one page shows.
    max_nesting:    forms within forms.
    max_saves:      graphics states that are saved at once.
    max_codes:      codes in the ranges of fonts.
    max_values:     values in object streams.
    max_pixels:     decoded bytes of all images that are drawn, with every use.
    """

    max_decoded: int
    max_stream: int
    max_object: int
    max_lookup: int
    max_image: int
    index_memory: int
    timeout: float | None
    lenient: bool
    max_operations: int
    max_steps: int
    max_text: int
    max_page_text: int
    max_nesting: int
    max_saves: int
    max_codes: int
    max_values: int
    max_pixels: int
