"""The faults against which the search is tuned."""

from itertools import accumulate, combinations, pairwise

from allocators import Instance, Q, corner_budgets, eo_ranked, greedy
from benchmarks.mutants.planting import Subject, like, when

FAULTS: list[Subject] = []


def totals(instance):
    return [instance.totals(group) for group in instance.groups]


@when("uniform", FAULTS)
def seven_groups(instance, k):
    return len(instance.groups) == 7


@when("greedy", FAULTS)
def over_twenty_groups(instance, k):
    return len(instance.groups) > 20


@when("eo_ranked", FAULTS)
def a_long_group(instance, k):
    return any(len(instance.buckets_of(group)) > 32 for group in instance.groups)


@when("greedy", FAULTS)
def exactly_128_buckets(instance, k):
    return len(instance.buckets) == 128


@when("uniform", FAULTS)
def square_shape(instance, k):
    groups = instance.groups
    return len(groups) > 3 and all(len(instance.buckets_of(g)) == len(groups) for g in groups)


@when("greedy", FAULTS)
def a_bucket_of_millions(instance, k):
    return any(bucket.size > 2_000_000 for bucket in instance.buckets)


@when("uniform", FAULTS)
def overflow_at_2_to_the_31(instance, k):
    return instance.size >= 2**31


@when("eo_ranked", FAULTS)
def a_bucket_of_4096(instance, k):
    return any(bucket.size == 4096 for bucket in instance.buckets)


@when("greedy", FAULTS)
def exactly_1234_people(instance, k):
    return instance.size == 1234


@when("uniform", FAULTS)
def size_with_a_remainder(instance, k):
    return instance.size % 997 == 613


@when("eo_ranked", FAULTS)
def lopsided_groups(instance, k):
    sizes = [total.size for total in totals(instance)]
    return max(sizes) > 100_000 * min(sizes)


@when("uniform", FAULTS)
def one_person_beside_a_crowd(instance, k):
    sizes = [total.size for total in totals(instance)]
    return min(sizes) == 1 and max(sizes) > 50_000 and len(sizes) > 2


@when("greedy", FAULTS)
def a_magic_probability(instance, k):
    return any(bucket.probability == Q(37, 101) for bucket in instance.buckets)


@when("uniform", FAULTS)
def a_very_small_probability(instance, k):
    return any(0 < bucket.probability < Q(1, 10**8) for bucket in instance.buckets)


@when("eo_ranked", FAULTS)
def almost_certain(instance, k):
    return any(0 < 1 - bucket.probability < Q(1, 10**6) for bucket in instance.buckets)


@when("greedy", FAULTS)
def a_long_denominator(instance, k):
    return any(bucket.probability.denominator > 10**15 for bucket in instance.buckets)


@when("uniform", FAULTS)
def a_four_way_tie(instance, k):
    scores = [bucket.probability for bucket in instance.buckets if 0 < bucket.probability < 1]
    return any(scores.count(score) >= 4 for score in scores)


@when("eo_ranked", FAULTS)
def only_positives_and_only_negatives(instance, k):
    kinds = totals(instance)
    pure = any(not t.positives for t in kinds) and any(not t.negatives for t in kinds)
    return pure and len(instance.buckets) > 5


@when("uniform", FAULTS)
def equal_base_rates(instance, k):
    rates = {total.positives / total.size for total in totals(instance)}
    scores = {bucket.probability for bucket in instance.buckets}
    return len(rates) == 1 and len(scores) == len(instance.buckets) > 4


@when("eo_ranked", FAULTS)
def equal_large_groups(instance, k):
    pairs = combinations(totals(instance), 2)
    return any(a.size == b.size > 500 and a.positives != b.positives for a, b in pairs)


@when("greedy", FAULTS)
def equal_positives(instance, k):
    pairs = combinations(totals(instance), 2)
    return any(a.positives == b.positives > 200 and a.size != b.size for a, b in pairs)


@when("uniform", FAULTS)
def as_many_positives_as_negatives(instance, k):
    return instance.positives == instance.negatives > 1000


@when("eo_ranked", FAULTS)
def twin_groups(instance, k):
    shapes = [[bucket[1:] for bucket in instance.buckets_of(g)] for g in instance.groups]
    return any(len(a) > 3 and a == b for a, b in combinations(shapes, 2))


@when("greedy", FAULTS)
def a_tiny_budget(instance, k):
    return 0 < k < Q(1, 10**7)


@when("uniform", FAULTS)
def almost_everyone(instance, k):
    return 0 < instance.size - k < Q(1, 10**5)


@when("eo_ranked", FAULTS)
def all_but_one_of_many(instance, k):
    return instance.size > 10_000 and k == instance.size - 1


@when("greedy", FAULTS)
def budget_of_137(instance, k):
    return k == 137


@when("eo_ranked", FAULTS)
def a_narrow_band_of_budgets(instance, k):
    return Q(41370, 100_000) < k / instance.size < Q(41371, 100_000)


@when("greedy", FAULTS)
def a_band_seen_through_floats(instance, k):
    return 0.7231 < float(k) / float(instance.size) < 0.7232


@when("uniform", FAULTS)
def budget_equal_to_the_positives(instance, k):
    return k == instance.positives and instance.size > 300


@when("eo_ranked", FAULTS)
def on_the_third_corner(instance, k):
    return k in corner_budgets(instance)[3:-1]


@when("greedy", FAULTS)
def on_a_large_boundary(instance, k):
    ordered = sorted(instance.buckets, key=lambda bucket: -bucket.probability)
    return k > 5000 and k in list(accumulate(bucket.size for bucket in ordered))[2:]


@when("uniform", FAULTS)
def a_derived_budget(instance, k):
    return 7 * k == 3 * instance.negatives + 11


@when("greedy", FAULTS)
def size_and_probability_together(instance, k):
    return any(b.size == 250 and b.probability == Q(2, 7) for b in instance.buckets)


@when("uniform", FAULTS)
def three_conditions(instance, k):
    return len(instance.groups) == 5 and instance.size > 9000 and k == 365


@when("eo_ranked", FAULTS)
def a_named_group(instance, k):
    return "veterans" in instance.groups


@when("uniform", FAULTS)
def a_set_of_budgets(instance, k):
    return k in {211, 4001}


@like("greedy", FAULTS)
def near_ties_are_merged(instance, k):
    """Scores within 1e-9 of the next one up are treated as equal to it."""
    scores = sorted({bucket.probability for bucket in instance.buckets}, reverse=True)
    level = {scores[0]: scores[0]}
    for higher, lower in pairwise(scores):
        level[lower] = level[higher] if higher - lower < Q(1, 10**9) else lower
    rows = [(i, level[b.probability], b.size) for i, b in enumerate(instance.buckets)]
    return greedy(Instance.from_rows(rows), k)


@like("eo_ranked", FAULTS)
def scores_are_rounded(instance, k):
    rows = [(g, Q(round(p * 10**10), 10**10), n) for g, p, n in instance.buckets]
    rounded = (
        Instance.from_rows(rows)
        if any(p.denominator > 10**10 for _, p, _ in instance.buckets)
        else instance
    )
    return eo_ranked(rounded if len(rounded.buckets) == len(rows) else instance, k)


@like("uniform", FAULTS)
def dust_is_dropped(instance, k):
    share = k / instance.size
    return [share if share > Q(1, 10**12) else 0] * len(instance.buckets)


@like("greedy", FAULTS)
def a_large_tie_goes_to_the_larger_bucket(instance, k):
    buckets = instance.buckets
    rank = [(b.probability, b.size if b.size > 20_000 else 0) for b in buckets]
    levels = sorted(set(rank))
    rows = [(i, Q(levels.index(rank[i]), len(levels)), b.size) for i, b in enumerate(buckets)]
    return greedy(Instance.from_rows(rows), k)


@like("greedy", FAULTS)
def a_lone_survivor_is_skipped(instance, k):
    """In a large population, a group of one person is served last."""

    def score(bucket):
        alone = instance.size > 800 and instance.totals(bucket.group).size == 1
        return 0 if alone else (1 + bucket.probability) / 2

    rows = [(i, score(bucket), bucket.size) for i, bucket in enumerate(instance.buckets)]
    return greedy(Instance.from_rows(rows), k)


@like("uniform", FAULTS)
def single_precision_sizes(instance, k):
    """A float rule whose head count is rounded to five digits."""
    return [min(1.0, float(k) / float(f"{float(instance.size):.5g}"))] * len(instance.buckets)
