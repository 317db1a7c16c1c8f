"""`Document`."""

import hashlib
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pdfbound
import pypdf
import pytest
from pdfbound import Document, Reference
from support import FIXTURES, HELLO, KIB, MIB, SMALL, answers, ends_as, flate, hello, page


def test_from_the_trailer_to_a_pages_content() -> None:
    with Document(SMALL) as document:
        pages = document.resolve(document.resolve(document.trailer["Root"])["Pages"])
        first = document.value(pages["Kids"][0])
        assert first["Type"] == "Page"
        assert HELLO.encode() in bytes(document.data(first["Contents"]))
        assert (document.encrypted, document.repairs) == (False, [])
        assert document.check().outcome == "ok"
    with ends_as("invalid-use", pdfbound.UsageError):
        document.value(1)


def test_a_document_counts_what_its_lookups_decode() -> None:
    stream = pypdf.PdfReader(SMALL).get_object(6)
    assert isinstance(stream, pypdf.generic.StreamObject)
    container = stream.get_data()
    with Document(SMALL) as document:
        assert (document.lookup_bytes, document.peak_buffer_bytes) == (0, 0)
        document.value(1)
        assert document.lookup_bytes == len(container) < document.peak_buffer_bytes


def test_a_limit_names_its_setting_its_value_and_the_object() -> None:
    with Document(SMALL, max_object=10, max_stream=20) as document:
        with pytest.raises(pdfbound.LimitError, match=r"object 1: .*max_object, which is 10 bytes"):
            document.value(1)
        with pytest.raises(pdfbound.LimitError, match=r"object 5: .*max_stream, which is 20 bytes"):
            document.data(5)


def test_objects_are_pythons_types() -> None:
    text = b"[null true -3 1.5 /A#20b /#ff (s\\051) <41> <</K [7 1 R]>>]"
    with Document(page(flate(b""), text)) as document:
        due = [None, True, -3, 1.5, "A b", "\udcff", b"s)", b"A", {"K": [Reference(7, 1)]}]
        assert document.value(5) == due
        assert document.text(5).strip() == text
        assert document.value(99) is None
        assert document.stream_numbers() == [4]
        with ends_as("not-found", pdfbound.NotFoundError):
            document.data(5)
        with ends_as("invalid-use", pdfbound.UsageError):
            document.value(-1)


def test_odd_structures_give_their_streams() -> None:
    folder, seen = FIXTURES / "documents" / "structure", 0
    # Only an upload's check looks for streams that no table lists.
    for case in (case for case in answers(folder) if case["flag"] != "--upload"):
        with Document(folder / f"{case['name']}.pdf", lenient=True) as document:
            for due in (each for each in case["objects"] if not each.get("packed")):
                digest = hashlib.sha256(document.data(due["object"])).hexdigest()
                assert digest == due["sha256"], case["name"]
                seen += 1
    assert seen > 50


def test_chunks_pass_what_data_cannot_hold_and_share_the_budget() -> None:
    content = hello(MIB)
    with Document(page(flate(content)), max_stream=KIB, max_decoded=2 * MIB) as document:
        with ends_as("object-size-limit"):
            document.data(4)
        chunks = list(document.chunks(4))
        assert b"".join(chunks) == content
        assert max(map(len, chunks)) <= 64 * KIB and chunks[-1].checksum == "verified"
        with ends_as("decoded-size-limit"):
            list(document.chunks(4))


def test_images() -> None:
    file = page(flate(b""), flate(bytes(60), "/Width 4 /Height 5 /ColorSpace /DeviceRGB"))
    with Document(file) as document:
        assert document.image(4) is None
        assert dict(document.image(5) or {}) == {"width": 4, "height": 5, "bytes": 60}
    with Document(file, max_image=59) as document, ends_as("image-size-limit"):
        document.image(5)


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_passwords(algorithm: str) -> None:
    writer, file = pypdf.PdfWriter(clone_from=SMALL), io.BytesIO()
    writer.encrypt("sésame", algorithm=algorithm)
    writer.write(file)
    with ends_as("unsupported", pdfbound.PasswordError):
        Document(file, password="wrong")
    assert pdfbound.check(file).needs_password
    assert pdfbound.check(file, password="sésame").ok
    with Document(file, password="sésame") as document:
        assert document.encrypted
        assert HELLO.encode() in b"".join(map(document.data, document.stream_numbers()))


def test_a_missing_file_is_pythons_error() -> None:
    with pytest.raises(FileNotFoundError):
        Document(FIXTURES / "absent.pdf")


def test_the_timeout_is_for_each_call() -> None:
    with Document(page(flate(hello(MIB))), timeout=1) as document:
        time.sleep(1.1)
        assert len(document.data(4)) == MIB


def test_threads_share_a_document() -> None:
    content = hello(MIB)
    with Document(page(flate(content))) as document, ThreadPoolExecutor(4) as pool:
        assert all(data == content for data in pool.map(document.data, [4] * 16))
        assert document.decoded_bytes == 16 * MIB
