"""The C examples give the answers in ../shared/cases, in both modes."""

import json
import os
import unittest
from hashlib import sha256
from typing import Any

from runs import MIB, ROOT, Result, Stream, decode, lookup, run_all

CASES = ROOT.parent / "shared" / "cases"
MODES = ("strict", "lenient")
Json = dict[str, Any]


def stream_of(case: Json) -> Stream:
    filters = tuple(
        ",".join([name, *(f"{key}={value}" for key, value in (parms or {}).items())])
        for name, parms in zip(case["filters"], case["parms"], strict=True)
    )
    place = (CASES / f"{case['name']}.pdf", case["offset"], case["length"])
    return Stream(*place, filters, case.get("n", 0), case.get("first", 0))


def success(answer: Json) -> str:
    return "ok" if answer["strict"] == "ok" else "repaired"


class Cases(unittest.TestCase):
    def setUp(self) -> None:
        answers = CASES / "cases.jsonl"
        if not answers.exists():
            self.assertNotEqual(os.environ.get("CI"), "true", "../shared/cases is missing")
            self.skipTest("../shared/cases is absent")
        self.cases: list[Json] = [json.loads(line) for line in answers.read_text().splitlines()]

    def test_streams(self) -> None:
        jobs = [(case, mode) for case in self.cases for mode in MODES]
        self.assertTrue(jobs)
        results = run_all([decode(stream_of(case), mode, 128 * MIB) for case, mode in jobs])
        for (case, mode), result in zip(jobs, results, strict=True):
            with self.subTest(case=case["name"], mode=mode):
                self.check_stream(case, case[mode], result)

    def check_stream(self, case: Json, expected: str, result: Result) -> None:
        ending = (result.facts["outcome"], result.facts["status"])
        if expected == "error":
            self.assertEqual(ending, ("damaged", "1"))
            return
        self.assertEqual(ending, (success(case), "0"))
        self.assertEqual("repair" in result.facts, case["strict"] != "ok")
        if expected == "partial":
            prefix = result.stdout[: case["min_len"]]
            self.assertEqual(sha256(prefix).hexdigest(), case["min_sha256"])
        else:
            self.assertEqual(sha256(result.stdout).hexdigest(), case["decoded_sha256"])

    def test_lookups(self) -> None:
        jobs = []
        for case in self.cases:
            if asked := case.get("lookups"):
                # Each alone, one batch, an index that holds the data, and one too small to help.
                ways = [*((0, [one]) for one in asked), (0, asked), (MIB, asked), (1, asked)]
                jobs += [(case, mode, *way) for mode in MODES for way in ways]
        self.assertTrue(jobs)
        runs = [
            lookup(
                stream_of(case), mode, 128 * MIB, memory, [(a["number"], a["index"]) for a in asked]
            )
            for case, mode, memory, asked in jobs
        ]
        for (case, mode, memory, asked), result in zip(jobs, run_all(runs), strict=True):
            with self.subTest(case=case["name"], mode=mode, memory=memory, slots=len(asked)):
                self.check_objects(asked, mode, result)

    def check_objects(self, asked: list[Json], mode: str, result: Result) -> None:
        if result.facts["status"] != "0":
            self.assertEqual((result.facts["outcome"], result.stdout), ("damaged", b""))
            self.assertEqual({answer[mode] for answer in asked}, {"error"})
            return
        for answer, (number, outcome, data) in zip(asked, result.objects(), strict=True):
            self.assertEqual(number, answer["number"])
            if answer[mode] == "error":
                self.assertIn((outcome, data), [("not-found", b""), ("damaged", b"")])
            else:
                self.assertEqual(outcome, success(answer))
                self.assertEqual(sha256(data).hexdigest(), answer["sha256"])
