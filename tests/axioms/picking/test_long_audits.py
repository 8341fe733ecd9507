"""In a long table, the few changes that can be tried must be the telling ones."""

from axioms import check, selects

ROWS = [{"group": "AB"[i % 2], "score": (i * 37 % 1_000) / 1_000} for i in range(1_000)]


def best(people, k):
    return sorted(people, key=lambda row: -row["score"])[:k]


def test_a_fault_that_only_a_winner_can_show_is_found():
    @selects
    def wary_of_the_very_best(people, k):
        return best([row for row in people if row["score"] < 0.999] or people, k)

    report = check(
        wary_of_the_very_best, instance=ROWS, k=2, axioms=["score_monotonicity"], effort="quick"
    )
    assert report["score_monotonicity"].status == "violated"


def test_a_sound_rule_passes_at_the_margins():
    assert check(selects(best), instance=ROWS, k=2, effort="quick")


def test_a_lottery_that_is_only_sampled_here_is_not_asked_for_consistency():
    lottery = selects(lambda people, k, rng: rng.sample(people, k))
    report = check(lottery, instance=ROWS[:40], k=10, effort="quick")
    assert report.ok and "consistency" not in [result.axiom for result in report]
