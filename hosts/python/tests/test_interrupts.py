"""Long calls let other threads run, and Ctrl-C stops them."""

import signal
import threading
import time
import zlib
from collections.abc import Callable

import pdfbound
import pytest
from support import MIB, page, pdfminer_text, pypdf_text, stream

# 64 GiB of white space, which ASCIIHexDecode turns into nothing. That takes over a minute.
DEFLATER = zlib.compressobj()
FIRST, LATER = (
    DEFLATER.compress(b" " * 16 * MIB) + DEFLATER.flush(zlib.Z_FULL_FLUSH) for _ in "12"
)
DATA = zlib.compress(FIRST + LATER * 4095, 1)
FILE = page(stream("/Filter [/FlateDecode /FlateDecode /ASCIIHexDecode]", DATA))
AMPLE: pdfbound.Limits = {"max_decoded": 1 << 50, "timeout": 20}


def guarded(text_of: Callable[[bytes], str]) -> None:
    with pdfbound.guard(**AMPLE):
        text_of(FILE)


CALLS: dict[str, Callable[[], object]] = {
    "decode": lambda: pdfbound.decode(DATA, ["Fl", "Fl", "AHx"], **AMPLE),
    "check": lambda: pdfbound.check(FILE, **AMPLE),
    "document": lambda: pdfbound.Document(FILE, **AMPLE).data(4),
    "pypdf": lambda: guarded(pypdf_text),
    "pdfminer": lambda: guarded(pdfminer_text),
}


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_from_another_thread(name: str) -> None:
    """That thread needs the GIL."""
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    seen: list[float] = []

    def handle(*_: object) -> None:
        seen.append(time.monotonic())
        raise KeyboardInterrupt

    earlier, start = signal.signal(signal.SIGINT, handle), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            CALLS[name]()
    finally:
        timer.join()
        signal.signal(signal.SIGINT, earlier)
    # A pending handler also runs once a call returns, so it must have run before the timeout.
    assert seen[0] - start < 20
