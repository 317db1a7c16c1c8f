"""The counts of a drawing agree with a walk over pikepdf's content parser."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pdfbound
import pikepdf
from support import KIB, shared

KINDS = {"Do": "/XObject", "Tf": "/Font", "scn": "/Pattern", "SCN": "/Pattern", "gs": "/ExtGState"}


class NotModelledError(Exception):
    """The page has a Type 3 font, a tiling pattern or a soft mask."""


def draw(owner: Any, scopes: list[Any], counts: Counter[str]) -> None:
    scopes = [owner.get("/Resources", {}), *scopes]
    for instruction in pikepdf.parse_content_stream(owner):
        counts["operations"] += 1
        operator, operands = str(instruction.operator), list[Any](instruction.operands)
        if operator in ("Tj", "TJ", "'", '"'):
            items = operands[0] if operator == "TJ" else operands
            strings = [item for item in items if isinstance(item, pikepdf.String)]
            counts["text_bytes"] += sum(len(bytes(string)) for string in strings)
        elif operator in KINDS:
            names = [name for name in operands if isinstance(name, pikepdf.Name)]
            tables = [scope.get(KINDS[operator], {}) for scope in scopes]
            found: Any = next((t[name] for name in names for t in tables if name in t), {})
            has_mask = operator == "gs" and isinstance(found.get("/SMask"), pikepdf.Dictionary)
            if has_mask or "/CharProcs" in found or found.get("/PatternType") == 1:
                raise NotModelledError
            if found.get("/Subtype") == "/Form":
                draw(found, scopes, counts)


def appearances(page: Any) -> Iterator[Any]:
    for annotation in filter(None, page.get("/Annots", [])):
        for _, entry in annotation.get("/AP", {}).items():
            states = entry.values() if isinstance(entry, pikepdf.Dictionary) else [entry]
            yield from (state for state in states if isinstance(state, pikepdf.Stream))


def test_the_corpus_has_the_counts_of_another_walk() -> None:
    compared = 0
    for file in shared("corpus"):
        report = pdfbound.check(file, upload=True, timeout=600)
        if report.outcome != "ok" or report.drawing is None or file.stat().st_size > 200 * KIB:
            continue
        counts = Counter[str]()
        with pikepdf.open(file) as pdf:
            try:
                for page in pdf.pages:
                    counts["pages"] += 1
                    draw(page.obj, [], counts)
                    for appearance in appearances(page.obj):
                        draw(appearance, [page.obj.get("/Resources", {})], counts)
            except NotModelledError:
                continue
        for key in ("pages", "operations", "text_bytes"):
            assert report.drawing[key] == counts[key], (file.name, key)
        compared += 1
    assert compared >= 80  # The files that are small, sound and modelled.
