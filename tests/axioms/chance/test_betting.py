"""The test behind a sampled accusation, and what a sampled pass admits."""

import random
from dataclasses import replace
from itertools import islice

import pytest

from allocators import Q
from axioms import Domain, apportions, at_least, axiom, chances, check, selects
from axioms.core.intervals import bounds
from axioms.core.runs import Case
from axioms.kinds import CATALOGUE
from axioms.options import read_options
from axioms.subjects import sampled
from axioms.subjects.chance.betting import Prior, bet
from axioms.subjects.chance.contrasts import Suspicion

EQUAL_TREATMENT = CATALOGUE["equal_treatment"]
TWO = [{"score": 1}] * 2


def leaning(gap):
    """A seed that is divided is not followed exactly."""
    return selects(lambda people, k, seed: [int(seed / 2**31 < (1 + gap) / 2)], group=None)


def stream(rng, values, weights):
    while True:
        yield Q(rng.choices(values, weights)[0])


@pytest.mark.parametrize(
    ("values", "weights"),
    [((-1, 1), (1, 1)), ((-1, 0, 1), (1, 8, 1)), ((-1, "1/9"), (1, 9)), ((-1, 9), (9, 1))],
)
def test_a_fair_bet_is_won_no_more_often_than_its_level(values, weights):
    rng, bold = random.Random(0), Prior(5, 10)
    bets = [bet(islice(stream(rng, values, weights), 100), bold, Q(1, 5)) for _ in range(300)]
    assert 10 < sum(map(bool, bets)) <= 300 / 5


def test_a_bet_stops_once_it_is_won_or_sunk_and_never_overstates_the_gap():
    rng, error = random.Random(0), Q(1, 10**6)
    sizes = [bet(stream(rng, (-1, 1), (7, 13)), Prior(5, 10), error) for _ in range(20)]
    assert all(0.05 < size < 0.3 for size in sizes)
    assert bet(stream(rng, (-1, 1), (1, 1)), Prior(5, 10), error) is None


def test_a_fair_lottery_is_accused_within_a_loose_bound_that_all_bets_share(monkeypatch):
    errors = []
    monkeypatch.setattr(Suspicion, "is_clear", property(lambda seen: seen.score > 0))
    monkeypatch.setattr(sampled, "last_look", lambda population: 10)
    monkeypatch.setattr(sampled, "bet", lambda *given: errors.append(given[-1]) or bet(*given))
    options, accused = read_options(leaning(0)), 0
    cases = [Case(options.kind.read([{"score": score}] * 2), Q(1)) for score in (0, 0.5, 1)]
    for seed in range(60):
        errors.clear()
        loose = replace(replace(options, seed=seed).subject(), error_bound=Q(1, 2))
        with loose.expecting_lots() as subject:
            trials = [subject.confirm(EQUAL_TREATMENT, case) for case in cases]
        accused += any(trials)
        assert len(errors) == 3 and sum(errors) < Q(1, 2)
    assert 0 < accused <= 30


def test_a_bet_has_seeds_of_its_own_and_gives_both_runs_the_same():
    seeds = {1: [], 2: []}

    def rule(people, k, seed):
        seeds[k].append(seed)
        return [seed % 3] if k == 1 else [1, 2]

    options, falls = read_options(selects(rule, group=None)), CATALOGUE["resource_monotonicity"]
    case = Case(options.kind.read([{"score": 1}] * 3), Q(1), Q(2))
    with options.subject().expecting_lots() as subject:
        assert subject.examine(falls, case).clashes
        looked, seeds = set(seeds[1]), {1: [], 2: []}
        assert subject.confirm(falls, case).runs[0].draws <= len(seeds[1])
    assert seeds[1] == seeds[2] and not looked & set(seeds[1])


@pytest.mark.parametrize("gap", [0.3, 0.51])
def test_a_pass_seldom_admits_less_than_the_gap_that_it_missed(gap):
    options, untrue = read_options(leaning(gap), effort="quick"), 0
    case = Case(options.kind.read(TWO), Q(1))
    for seed in range(60):
        with replace(options, seed=seed).subject().expecting_lots() as subject:
            trial = subject.examine(EQUAL_TREATMENT, case)
        untrue += not trial.clashes and trial.missed < gap
    assert untrue <= 3


@axiom
def four_fifths_as_a_difference(run):
    yield at_least(run.shares[0] - 0.8 * (run.shares[1] + run.shares[1]) / 2, 0)


@axiom
def four_fifths_as_a_ratio(run):
    yield at_least(run.shares[0] / run.shares[1], 0.8)


@pytest.mark.parametrize("own", [four_fifths_as_a_difference, four_fifths_as_a_ratio])
@pytest.mark.parametrize(("gap", "status"), [(0.5, "violated"), (0.1, "not_found")])
def test_an_axiom_of_ones_own_may_compute_with_sampled_chances(own, gap, status):
    (result,) = check(leaning(gap), axioms=[own], instance=TWO, k=1, effort="quick")
    assert result.status == status and result.sampling


@pytest.mark.parametrize(("tolerance", "status"), [("0.2", "violated"), ("0.4", "not_found")])
def test_a_tolerance_holds_for_sampled_chances(tolerance, status):
    options = {"instance": TWO, "k": 1, "effort": "quick", "tolerance": tolerance}
    assert check(leaning(0.4), axioms=[EQUAL_TREATMENT], **options).results[0].status == status


@axiom
def first_party_expects_half(run):
    yield at_least(run.shares[0], run.k / 2)


@pytest.mark.parametrize(("jackpots", "status"), [(1, "not_found"), (0, "violated")])
def test_seats_count_in_full_however_rare_a_large_win_is(jackpots, status):
    """The first party mostly gets one seat too few, and all ten in one draw of six."""

    @apportions
    def rule(sizes, k, seed):
        first = k if seed % 6 < jackpots else 4 - (seed % 6 == 5) + (seed % 6 == 4)
        return [first, k - first]

    parties = {"A": 5, "B": 5}
    (result,) = check(rule, axioms=[first_party_expects_half], instance=parties, k=10)
    assert result.status == status and result.sampling
    assert 4 + jackpots in chances(rule, parties, 10, draws=300)[0]


def test_a_small_paradox_with_continuous_noise_is_found_within_20_000_calls():
    calls = []

    @selects(group=None)
    def less_luck_with_more_places(people, k, rng):
        calls.append(k)
        return sorted(people, key=lambda p: rng.gauss(-p["score"], 0.8 / max(1, k) ** 2))[:k]

    report = check(less_luck_with_more_places, axioms=["resource_monotonicity"], jobs=1)
    assert report.results[0].counterexample.people == 3 and len(calls) < 20_000


def test_a_slow_lottery_gets_cases_for_every_axiom(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.time", lambda: now[0])

    @selects(group=None)
    def slow(people, k, seed):
        now[0] += 0.1
        noise = random.Random(seed)
        return sorted(people, key=lambda person: noise.gauss(-person["score"], 1))[:k]

    report = check(slow, time_limit=5, jobs=1, domain=Domain(max_people=9))
    assert len(report.results) == 6 and all(result.cases for result in report)


@axiom
def if_the_first_leads_the_third_gets_nothing(run):
    if bounds(run.shares[0])[0] > bounds(run.shares[1])[1]:
        yield at_least(0, run.shares[2])


@pytest.mark.parametrize(("winners", "status"), [((0, 1, 2), "not_found"), ((0, 0, 2), "violated")])
def test_a_condition_on_the_chances_must_be_certain_too(winners, status, monkeypatch):
    monkeypatch.setattr(sampled, "last_look", lambda population: 432)
    rule = selects(lambda people, k, seed: [winners[seed % 3]], group=None)
    options = {"instance": [{"score": 1}] * 3, "k": 1, "effort": "quick"}
    for seed in range(3):
        report = check(
            rule, axioms=[if_the_first_leads_the_third_gets_nothing], seed=seed, **options
        )
        assert (report.results[0].status == "violated") == (status == "violated")
