"""Prints a PDF's text, with pypdf's stream decoding done by pdfbound under one budget.

PDFBOUND_LIBRARY=target/release/libpdfbound.so python3 guard_pypdf.py FILE
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any
from unittest.mock import patch
from urllib.parse import quote

import pypdf
from pypdf.generic import StreamObject

DONE, CHUNK_BYTES, DEFAULT_MAX_DECODED = 2, 64 << 10, 128 << 20
PARAMETERS = ("Predictor", "Colors", "BitsPerComponent", "Columns", "EarlyChange")

lib = ctypes.CDLL(os.environ.get("PDFBOUND_LIBRARY", "libpdfbound.so"))
lib.pdfbound_outcome_code.restype = c_char_p


class Error(ctypes.Structure):
    _fields_ = (
        ("outcome", c_int32),
        ("stage", c_int32),
        ("offset", c_uint64),
        ("is_repairable", c_uint32),
        ("loses_data", c_uint32),
        ("reserved", c_uint64 * 4),
        ("message", c_char * 256),
    )


class Step(ctypes.Structure):
    _fields_ = (
        ("consumed", c_size_t),
        ("produced", c_size_t),
        ("status", c_int32),
        ("reserved", c_uint32 * 3),
    )


class PdfboundError(Exception):
    def __init__(self, error: Error) -> None:
        self.outcome: str = lib.pdfbound_outcome_code(error.outcome).decode()
        self.is_limit = bool(lib.pdfbound_outcome_is_limit(error.outcome))
        super().__init__(f"{self.outcome}: {error.message.decode()}")


def call(name: str, *arguments: object) -> None:
    error = Error()
    if getattr(lib, f"pdfbound_{name}")(*arguments, byref(error)):
        raise PdfboundError(error)


@contextmanager
def handle(kind: str, *arguments: object) -> Iterator[c_void_p]:
    pointer = c_void_p()
    call(f"{kind}_new", *arguments, byref(pointer))
    try:
        yield pointer
    finally:
        getattr(lib, f"pdfbound_{kind}_free")(pointer)


def decode(budget: c_void_p, filters: list[bytes], raw: bytes) -> bytes:
    chain, step = (c_char_p * len(filters))(*filters), Step()
    chunk, output, start = ctypes.create_string_buffer(CHUNK_BYTES), bytearray(), 0
    with (
        handle("plan", chain, c_size_t(len(filters)), 0) as plan,
        handle("decoder", plan, budget) as decoder,
    ):
        while step.status != DONE:
            piece = raw[start : start + CHUNK_BYTES]
            source = (piece, c_size_t(len(piece)), start + len(piece) == len(raw))
            call("decoder_step", decoder, *source, chunk, c_size_t(CHUNK_BYTES), byref(step))
            start += step.consumed
            output += ctypes.string_at(chunk, step.produced)
    return bytes(output)


def entries(stream: StreamObject, key: str) -> list[Any]:
    value = stream.get(key, pypdf.generic.NullObject()).get_object()
    if pypdf.generic.is_null_or_none(value):
        return []
    return [item.get_object() for item in value] if isinstance(value, list) else [value]


def filters_of(stream: StreamObject) -> list[bytes]:
    chain, all_parms = [], entries(stream, "/DecodeParms")
    for place, name in enumerate(entries(stream, "/Filter")):
        parms = all_parms[place] if place < len(all_parms) else None
        keys = [key for key in PARAMETERS if isinstance(parms, dict) and f"/{key}" in parms]
        # The file chooses these texts. Quoting keeps a comma or a NUL from changing the chain.
        pairs = [f"{key}={quote(str(all_parms[place][f'/{key}']))}" for key in keys]
        chain.append(",".join([quote(str(name)), *pairs]).encode())
    return chain


@contextmanager
def guard(max_decoded: int = DEFAULT_MAX_DECODED) -> Iterator[None]:
    """Guards one document. It patches pypdf for the whole process, so use one at a time."""
    limits: list[PdfboundError] = []

    def decode_stream_data(stream: StreamObject) -> bytes:
        if limits:
            raise limits[0]
        try:
            return decode(budget, filters_of(stream), stream._data)
        except PdfboundError as error:
            if error.is_limit:
                limits.append(error)
            raise

    with (
        handle("budget", c_uint64(max_decoded)) as budget,
        patch("pypdf.filters.decode_stream_data", decode_stream_data),
    ):
        try:
            yield
        finally:
            # pypdf takes some exceptions for damage, and goes on or raises one of its own.
            if limits:
                raise limits[0]


def text_of(path: str, max_decoded: int = DEFAULT_MAX_DECODED) -> str:
    with guard(max_decoded):
        return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: guard_pypdf.py FILE")
    try:
        print(text_of(sys.argv[1]))
    except (PdfboundError, pypdf.errors.PyPdfError) as failure:
        sys.exit(str(failure))
