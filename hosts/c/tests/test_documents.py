"""The example that reads whole files gives the answers in fixtures/documents."""

import json
import unittest
from hashlib import sha256

from runs import ROOT, Run, run_all

DOCUMENTS = ROOT / "fixtures" / "documents"


class Documents(unittest.TestCase):
    def test_streams_of_oddly_built_files(self) -> None:
        folder = DOCUMENTS / "structure"
        cases = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
        jobs = [
            (folder / f"{case['name']}.pdf", answer)
            for case in cases
            for answer in case["objects"]
            # Only the check finds a stream that no table lists.
            if not answer["packed"] and case["flag"] != "--upload"
        ]
        self.assertTrue(jobs)
        results = run_all([Run(("check", path, answer["object"]), b"") for path, answer in jobs])
        for (path, answer), result in zip(jobs, results, strict=True):
            with self.subTest(path.name):
                self.assertIn(result.facts["outcome"], ("ok", "repaired"))
                self.assertEqual(sha256(result.stdout).hexdigest(), answer["sha256"])

    def test_the_check_refuses_huge_images(self) -> None:
        paths = sorted((DOCUMENTS / "images").glob("*.pdf"))
        self.assertTrue(paths)
        results = run_all([Run(("check", path), b"") for path in paths])
        for path, result in zip(paths, results, strict=True):
            with self.subTest(path.name):
                self.assertEqual(result.facts["outcome"], "image-size-limit")
                self.assertEqual(json.loads(result.stdout)["outcome"], "image-size-limit")

    def test_an_encrypted_file_opens(self) -> None:
        path = ROOT / "tests" / "parsers" / "encrypted" / "good-aes-128.pdf"
        (result,) = run_all([Run(("check", path), b"")])
        report = json.loads(result.stdout)
        self.assertEqual((report["outcome"], report["encrypted"]), ("ok", True))
