import random
import re
import sys

import pytest

import fairaxioms
from allocators import Allocation, InputError, Q, greedy
from allocators.lotteries import waiting
from fairaxioms.cli import output
from fairaxioms.population.loading import load_population


def model_scores(rows):
    source = random.Random(0)
    lines = (f"{'AB'[i % 2]},{source.random() ** (1 + i % 2)}\n" for i in range(rows))
    return "group,score\n" + "".join(lines)


def test_a_band_has_the_mean_of_its_people():
    table = {
        "group": [*"AAAAA", *"BB"],
        "score": ["0.1", "0.9", "0.5", "0.6", "1", "0.3", "0.31"],
        "count": [1, 1, 3, 2, 0, 1, 1],
    }
    population = load_population(table, bands=2)
    assert [tuple(bucket) for bucket in population.instance.buckets] == [
        ("A", Q(7, 10), 3),
        ("A", Q(2, 5), 4),
        ("B", Q(31, 100), 1),
        ("B", Q(3, 10), 1),
    ]
    assert population.bucket_of.tolist() == [1, 0, 1, 0, -1, 3, 2]


def test_rates_and_cost_are_exact_for_the_original_scores(save):
    path = save(model_scores(300))
    original = load_population(path)
    shares = fairaxioms.allocate(path, 50, bands=7)["share_exact"]
    by_bucket = sorted(zip(original.bucket_of, shares, strict=True))
    allocation = Allocation(original.instance, [Q(share) for _, share in by_bucket])
    assert allocation.spent == 50
    assert allocation.signature("A") == allocation.signature("B")
    summary = fairaxioms.summarize(path, 50, bands=7)
    assert summary.cost == 1 - allocation.efficiency / greedy(original.instance, 50).efficiency


def test_the_refusal_names_an_option_that_works(run, refused, save):
    path = save(model_scores(6000))
    assert "Add --bands 200 " in refused("waitlist", path, "--seed", 1)
    table, message = run("waitlist", path, "--seed", 1, "--bands", 200)
    assert sorted(map(int, table["rank"])) == list(range(1, 6001))
    assert "6,000 distinct scores were pooled into 400 bands" in message


def test_a_long_wait_is_announced_before_it_starts(cli, run, t, save, monkeypatch):
    assert "will take" not in run("waitlist", t, "--seed", 1)[1]
    source = random.Random(0)
    ratios = (f"{'AB'[i % 2]},{source.randint(1, 999)}/{1000 + 29 * i}\n" for i in range(300))
    monkeypatch.setattr(waiting, "round_matrix", lambda *_: sys.exit(9))
    status, _, message = cli("waitlist", save("group,score\n" + "".join(ratios)), "--seed", 1)
    assert status == 9 and re.search(r"about \d+ seconds.* --bands 50 ", message)


def test_progress_is_shown_without_a_terminal(run, applicants, monkeypatch):
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_LINES", 0)
    assert "Still ranking: " in run("waitlist", applicants, "--seed", 1)[1]


@pytest.mark.parametrize("command", [("draw", "-k", 20), ("waitlist",)])
def test_a_record_keeps_the_bands(run, refused, applicants, tmp_path, command):
    record = tmp_path / "r.json"
    table, _ = run(*command, applicants, "--seed", 1, "--bands", 3, "--record", record)
    assert table != run(*command, applicants, "--seed", 1)[0]
    assert run(command[0], applicants, "--verify", record)[0] == table
    assert "leave it out" in refused(command[0], applicants, "--verify", record, "--bands", 3)


def test_bad_bands(t, applicants, history):
    for bands in (0, 2.5, True, "3"):
        with pytest.raises(InputError, match="whole number from 1 up"):
            load_population(t, bands=bands)
    with pytest.raises(InputError, match="leave out --bands"):
        load_population(applicants, score="points", history=history, bands=3)
