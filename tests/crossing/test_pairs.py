"""Features work together: every two choices below meet in at least one check."""

import json
import shlex
import shutil
import sys
from itertools import combinations, product
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

TABLE = "id,group,score\n" + "".join(
    f"{group}{number},{group},{score}\n"
    for group in "AB"
    for number, score in enumerate((0.9, 0.5, 0.1))
)


class Crossing(NamedTuple):
    kind: object = ("buckets", "records", "pandas", "polars", "command")
    luck: object = ("none", "rng", "global", "seed", "system")
    mode: object = ("search", "audit_at_k", "audit")
    time_limit: object = ("unlimited", "ample", "tight")
    saved: object = ("unsaved", "saved")
    style: object = ("text", "json", "page")
    quality: object = ("correct", "faulty")

    @property
    def is_possible(self):
        lucks = {"buckets": ["none"], "command": ["none", "seed", "system"]}
        return self.luck in lucks.get(self.kind, [self.luck])

    @property
    def pairs(self):
        return set(combinations(self, 2))

    @property
    def rule(self):
        if self.kind == "command":
            return ["--command", shlex.join([sys.executable, "rules.py", self.luck, self.quality])]
        if self.kind == "buckets":
            return [f"rules.py:shares_{self.quality}"]
        return [f"rules.py:{self.luck}_{self.quality}", "--selects", self.kind]

    @property
    def flags(self):
        flags = {
            "audit": "--data people.csv",
            "audit_at_k": "--data people.csv -k 2",
            "ample": "--time-limit 600",
            "tight": "--time-limit 0.03",
            "saved": "--saved saved.json",
            "json": "--format json",
            "page": "--report page.html",
        }
        return [word for choice in self for word in flags.get(choice, "").split()]


EVERY = [one for one in map(Crossing._make, product(*Crossing())) if one.is_possible]


def covering(seed):
    """Few crossings that hold every pair of choices, taken greedily in a seeded order."""
    candidates = [(one, one.pairs) for one in EVERY]
    Random(seed).shuffle(candidates)
    missing = set().union(*(pairs for _, pairs in candidates))
    while missing:
        best, pairs = max(candidates, key=lambda candidate: len(candidate[1] & missing))
        missing -= pairs
        yield best


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("rules.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_text(TABLE)


@pytest.mark.parametrize("crossing", list(covering(0)), ids="-".join)
def test_the_verdict_is_right_and_is_delivered(cli, crossing):
    asked = (*crossing.rule, "--axiom", "score_order", "--effort", "quick", *crossing.flags)
    status, out, err = cli("check", *asked)
    assert "Traceback" not in out + err
    verdicts = {0: "not_found", 1: "violated", 3: "unknown"}
    right = {"correct": {0}, "faulty": {1}}[crossing.quality]
    # A check that is cut short may miss a fault, but never accuses a correct rule.
    assert status in right | ({0, 3} if crossing.time_limit == "tight" else set()), out + err
    if crossing.quality == "faulty" and status != 1:
        assert "time limit" in out

    if crossing.style == "json":
        (result,) = json.loads(out)["results"]
        assert (result["axiom"], result["status"]) == ("score_order", verdicts[status])
        assert (result["counterexample"] is not None) == (status == 1)
        assert result["cases"] > 0 or status == 3
    else:
        assert verdicts[status] in out
    if crossing.style == "page":
        assert "</html>" in Path("page.html").read_text()

    assert Path("saved.json").exists() == (crossing.saved == "saved" and status == 1)
    if Path("saved.json").exists():
        status, out, err = cli("replay", "saved.json", *crossing.rule, "--format", "json")
        assert {result["status"] for result in json.loads(out)["results"]} == {"violated"}, err
