"""How often the cause names the line of a planted fault, and what it adds to the time of a find."""

import inspect
import linecache
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from axioms.causes.comparing import find_cause
from axioms.sessions import Search, read_options
from benchmarks.harness import Row
from benchmarks.hunting import FAULTS
from benchmarks.mutants import pickers
from benchmarks.mutants.planting import Subject

PLANTED = {
    "near_ties_are_merged": "level[lower] =",
    "scores_are_rounded": "rows = [(g, Q(round",
    "dust_is_dropped": "return [share if",
    "a_large_tie_goes_to_the_larger_bucket": "rank = [",
    "a_lone_survivor_is_skipped": "alone = ",
    "single_precision_sizes": "return [min(1.0",
    "ties_within_epsilon": "< EPSILON",
    "tie_split_by_a_page": "page = groupby",
    "cache_key_omits_scores": "key = (sizes",
    "sliver_falls_back_to_mixing": "if low < k < high",
    "perfect_scores_judged_by_the_ends": "if k == instance.positives",
    "tiny_group_taken_for_empty": "< EPSILON",
    "bisection_drops_an_exact_fit": "partial = ",
    "band_has_a_relative_floor": "margin = max",
    "parts_joined_in_text_order": "sorted(parts)",
    "almost_full_snaps_to_one": ">= EPSILON",
    "a_falsy_label_is_taken_for_missing": "if b.group else",
    "members_are_found_by_prefix": "mine = ",
    "a_tuple_label_is_cut_to_its_first_part": "g[:1]",
    "groups_are_cached_by_three_moments": "return *sums",
    "groups_are_cached_by_sizes_rate_and_ends": "return tuple(b.size",
    "ranks_overflow_a_small_integer": "level & 0x3F",
    "a_band_of_a_derived_float": "if abs(3 * spare",
    "a_sure_group_jumps_the_queue_among_many": "rows = [",
    "quotas_are_filed_under_lower_case_names": "quotas = ",
    "names_are_cut_to_a_fixed_width": "sizes = {",
    "equal_large_sizes_collapse_in_a_set": "total = ",
    "the_last_chunk_is_counted_twice": "total = ",
    "the_head_count_is_summed_in_single_precision": "total = ",
    "a_budget_near_a_whole_number_is_snapped": "near = ",
    "the_sort_key_packs_score_and_position": "* 256 + i",
    "only_the_best_hundred_are_sorted": "cut = ",
    "scores_are_scaled_by_their_range_and_rounded": "2**40",
    "a_tie_is_sought_only_eight_places_on": "keys.append",
    "a_bisection_stops_after_six_halvings": "range(6)",
    "groups_of_one_size_and_rate_are_taken_to_be_alike": "if len(instance.groups) > 2",
    "shares_are_stored_with_short_denominators": "2**1000",
    "the_median_group_is_found_by_its_size": "found = ",
    "a_remainder_below_a_billionth_of_a_bucket_is_dropped": "return [0 if later",
    "shortlist_grows_with_the_budget": "shortlist = ",
    "scores_centred_within_groups": "centred = ",
    "ties_broken_by_a_hash_of_the_position": "hashlib.sha256",
    "bonus_lost_at_a_cliff": "12 * (",
    "reserve_acts_as_a_cap": "veterans[cap:]",
    "group_weighted_by_size_twice": "tickets = ",
    "reserve_starts_at_ten_places": "reserved = ",
    "columns_scaled_by_their_maximum": "points = ",
    "outliers_dropped_as_typing_errors": "3 * spread",
    "ties_broken_by_the_first_two_characters_of_the_id": "[:2]",
}
"""Text that marks the planted line. These are model-labelled, before any cause was computed."""


class Outcome(NamedTuple):
    named: bool
    empty: bool
    finding: float  # In CPU seconds, as the next is.
    explaining: float


def _trigger(fault: Subject):
    return inspect.getclosurevars(fault.rule).nonlocals.get("trigger")


def families() -> dict[str, list[Subject]]:
    buckets = [one for kind in FAULTS.values() for one in kind]
    tables = [one for one in pickers.TUNED + pickers.FRESH if one.rule.__name__ in PLANTED]
    return {
        "a trigger, in a bucket rule": list(filter(_trigger, buckets)),
        "a slip, in a bucket rule": [one for one in buckets if one.name in PLANTED],
        "a slip, in a table rule": [Subject(r.__name__, r, (axiom,)) for r, axiom in tables],
    }


def is_planted(fault: Subject, file: str, line: int) -> bool:
    """For a trigger, the planted line is the one that returns its condition."""
    function = _trigger(fault) if fault.name not in PLANTED else inspect.unwrap(fault.rule)
    source, start = inspect.getsourcelines(function)
    inside = file == function.__code__.co_filename and start <= line < start + len(source)
    return inside and PLANTED.get(fault.name, "return ") in linecache.getline(file, line)


def first_find(fault: Subject):
    """The search, stopped as by Ctrl-C at its first shrunk counterexample, and before its cause."""
    with TemporaryDirectory() as folder:
        saved = Path(folder) / "saved.json"

        def stop_at_a_find(done: int, total: int) -> None:
            if saved.exists():
                raise KeyboardInterrupt

        search = Search(read_options(fault.rule, axioms=fault.axioms, saved=saved))
        violated = [one for one in search.run(stop_at_a_find) if one.status == "violated"]
    found = [one.counterexample for one in violated if len(one.counterexample.problems) == 2]
    return search.subject, next(iter(found), None)


def outcomes(faults: list[Subject]) -> Iterator[Outcome]:
    for fault in faults:
        start = time.process_time()
        subject, found = first_find(fault)
        if found is not None:
            middle = time.process_time()
            with subject:
                causes = find_cause(subject, found)
            named = any(is_planted(fault, one.file, one.line) for one in causes[:3])
            yield Outcome(named, not causes, middle - start, time.process_time() - middle)


def _counted(some: list[Outcome]) -> str:
    named, empty = sum(one.named for one in some), sum(one.empty for one in some)
    return f"{named} of {len(some)}; no cause for {empty}"


def measure() -> Iterator[Row]:
    every: list[Outcome] = []
    for family, faults in families().items():
        every += (some := list(outcomes(faults)))
        yield Row(f"planted line among the first three: {family}", _counted(some))
    met = 5 * sum(one.named for one in every) >= 4 * len(every)
    yield Row("planted line among the first three", _counted(every), "4 in 5", met)
    ratio = sum(one.explaining for one in every) / sum(one.finding for one in every)
    worst = max(one.explaining / one.finding for one in every)
    yield Row("explaining, over finding", f"{ratio:.3f}; at worst {worst:.2f}", "0.1", ratio <= 0.1)
