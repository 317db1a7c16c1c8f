"""`decode`, and the errors."""

import base64
import hashlib
import pickle
import random
import zlib

import pdfbound
import pytest
from support import KIB, MIB, ends_as


def test_filters_in_each_spelling() -> None:
    rows = zlib.compress(b"\x00\x01\x02\x02\x01\x01")
    parameters = {"Predictor": 12, "Columns": 2}
    spellings: list[pdfbound.Filter] = ["/Fl,Predictor=12,Columns=2", ("FlateDecode", parameters)]
    for spelling in spellings:
        assert pdfbound.decode(rows, spelling) == b"\x01\x02\x02\x03"
        wrapped = bytearray(base64.a85encode(rows) + b"~>")
        assert pdfbound.decode(wrapped, ["A85", spelling]) == b"\x01\x02\x02\x03"
    assert pdfbound.decode(memoryview(b"as it is"), []) == b"as it is"
    # An uncompressed Brotli meta-block (RFC 7932, 9.2), and the empty last one.
    assert pdfbound.decode(b"\x10\x00\x10hi\x03", "BrotliDecode") == b"hi"


@pytest.mark.parametrize("size", [0, 1, 2 * MIB, 2 * MIB + 1, 5 * MIB])
def test_exactly_the_limit_passes(size: int) -> None:
    payload = (random.Random(size).randbytes(1000) * (size // 1000 + 1))[:size]
    data = zlib.compress(payload)
    output = pdfbound.decode(data, "Fl", max_decoded=max(size, 64 * KIB), max_stream=max(size, 1))
    assert hashlib.sha256(output).digest() == hashlib.sha256(payload).digest()
    assert (output.checksum, output.stops_at, output.repairs) == ("verified", None, [])
    if size > 64 * KIB:
        with ends_as("decoded-size-limit"):
            pdfbound.decode(data, "Fl", max_decoded=size - 1)
        with ends_as("object-size-limit"):
            pdfbound.decode(data, "Fl", max_stream=size - 1)


def test_damage_is_refused_or_reported() -> None:
    data = zlib.compress(b"hello")[:-4] + bytes(4)
    with pytest.raises(pdfbound.DamagedError, match="lenient=True"):
        pdfbound.decode(data, "Fl")
    output = pickle.loads(pickle.dumps(pdfbound.decode(data, "Fl", lenient=True)))
    assert (output, output.checksum, len(output.repairs)) == (b"hello", "failed", 1)


def test_a_chain_stops_at_an_image_codec() -> None:
    output = pdfbound.decode(b"ffd8>", ["AHx", "DCT"])
    assert (output, output.stops_at) == (b"\xff\xd8", "DCTDecode")


def test_wrong_filters() -> None:
    with ends_as("unsupported", pdfbound.UnsupportedError):
        pdfbound.decode(b"", "Zip")
    for parameters in ({"Colums": 4}, {"Predictor": "12,Columns=4"}):
        with ends_as("invalid-use", pdfbound.UsageError):
            pdfbound.decode(b"", [("Fl", parameters)])
    with pytest.raises(TypeError):
        pdfbound.decode(b"", [3])  # type: ignore[list-item]
    with pytest.raises(TypeError):
        pdfbound.decode("text", [])  # type: ignore[arg-type]


def test_errors_pickle() -> None:
    with pytest.raises(pdfbound.LimitError) as caught:
        pdfbound.decode(zlib.compress(bytes(MIB)), "Fl", max_decoded=64 * KIB)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.outcome) == (pdfbound.LimitError, "decoded-size-limit")
    assert str(copy) == str(caught.value) and "max_decoded" in str(copy)
