"""The examples of the manual and of the package's page run as printed, now and as released."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pdfbound
import pytest
from support import FIXTURES, HELLO, PDFS, ROOT, SMALL

RELEASED = Path(os.environ["PDFBOUND_RELEASED_MANUAL"])


def examples(page: Path) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run(program: str, upload: Path, folder: Path) -> subprocess.CompletedProcess[str]:
    shutil.copy(upload, folder / "upload.pdf")
    command = [sys.executable, "-c", program]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_opening_example(tmp_path: Path) -> None:
    program = examples(ROOT / "docs/python.md")[0]
    assert run(program, SMALL, tmp_path).stdout.strip() == HELLO
    refused = run(program, PDFS / "bad-expand-flate.pdf", tmp_path)
    assert refused.returncode == 1 and refused.stderr.startswith("decoded-size-limit: ")


@pytest.mark.parametrize("page", ["docs/python.md", "hosts/python/README.md"])
@pytest.mark.parametrize("manual", [ROOT, RELEASED], ids=["today", "released"])
def test_every_example(manual: Path, page: str, tmp_path: Path) -> None:
    done = run("\n".join(examples(manual / page)), SMALL, tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("parser", ["pymupdf", "pypdfium2", "pdftotext"])
def test_the_check_and_then_another_parser(parser: str, tmp_path: Path) -> None:
    blocks = examples(ROOT / "docs/python.md")
    (check,) = (block for block in blocks if "def checked" in block)
    (use,) = (block for block in blocks if parser in block)
    assert run(check + use, SMALL, tmp_path).stdout.strip() == HELLO
    for upload in (FIXTURES / "documents" / "amplified").glob("*.pdf"):
        assert re.search(
            r"^ValueError: [a-z-]+-limit: ", run(check + use, upload, tmp_path).stderr, re.M
        )


def test_a_process_with_limits(tmp_path: Path) -> None:
    (program,) = examples(ROOT / "docs/isolation.md")
    assert run(program, SMALL, tmp_path).returncode == 0
    assert (tmp_path / "upload.txt").read_text().strip() == HELLO

    def error_with(code: str) -> str:
        """Puts other code in the parser's place."""
        other = program.replace('"pdftotext", "upload.pdf", "-"', f'sys.executable, "-c", {code!r}')
        return run(other.replace("timeout=30", "timeout=3"), SMALL, tmp_path).stderr.splitlines()[
            -1
        ]

    assert "CalledProcessError" in error_with("bytearray(2 << 30)")
    assert "SIGXFSZ" in error_with("import os; os.execvp('cat', ['cat', '/dev/zero'])")
    assert "TimeoutExpired" in error_with("import time; time.sleep(1000)")


def test_the_package_is_the_installed_one_and_has_its_types() -> None:
    folder = Path(pdfbound.__file__).parent
    assert folder.is_relative_to(sys.prefix)
    assert (folder / "py.typed").exists() and (folder / "_native.pyi").exists()
