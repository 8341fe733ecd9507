"""No apportionment rule keeps both quotas, size order and growth monotonicity."""

from collections.abc import Sequence
from itertools import chain, permutations

from allocators.apportionment import BALINSKI_YOUNG_SEATS, BALINSKI_YOUNG_SIZES, METHODS, Method
from proofs.framework import Proof, Theorem, symbolic
from proofs.results import Summary
from proofs.solver import Formula, sympy

BEFORE, AFTER = BALINSKI_YOUNG_SIZES
K = BALINSKI_YOUNG_SEATS
# For each axiom, seats that break it and keep the other three.
WAYS_OUT = {
    "lower quota": "s1 = 4, s2 = 1, s3 = 1, s4 = 1, t1 = 4, t2 = 2, t3 = 0, t4 = 1",
    "upper quota": "s1 = 5, s2 = 1, s3 = 1, s4 = 0, t1 = 5, t2 = 2, t3 = 0, t4 = 0",
    "size order": "s1 = 5, s2 = 1, s3 = 0, s4 = 1, t1 = 4, t2 = 2, t3 = 0, t4 = 1",
}


def whole_numbers(names: str) -> tuple[Formula, ...]:
    return tuple(sympy.symbols(names, integer=True))


def quotas(sizes: Sequence[int]) -> list[Formula]:
    return [sympy.Rational(size * K, sum(sizes)) for size in sizes]


def lower_quota(sizes: Sequence[int], seats: Sequence[Formula]) -> list[Formula]:
    return [own >= sympy.floor(quota) for own, quota in zip(seats, quotas(sizes), strict=True)]


def upper_quota(sizes: Sequence[int], seats: Sequence[Formula]) -> list[Formula]:
    return [own <= sympy.ceiling(quota) for own, quota in zip(seats, quotas(sizes), strict=True)]


def size_order(sizes: Sequence[int], seats: Sequence[Formula]) -> list[Formula]:
    pairs = permutations(range(len(sizes)), 2)
    return [seats[i] >= seats[j] for i, j in pairs if sizes[i] > sizes[j]]


def growth_monotonicity(had: Sequence[Formula], gets: Sequence[Formula]) -> Formula:
    """No party loses a seat while one that grew more slowly gains one."""
    growth = [sympy.Rational(new, old) for old, new in zip(BEFORE, AFTER, strict=True)]
    pairs = [(i, j) for i, j in permutations(range(len(growth)), 2) if growth[i] > growth[j]]
    return sympy.And(*((gets[i] >= had[i]) | (gets[j] <= had[j]) for i, j in pairs))


def in_both_runs(had: Sequence[Formula], gets: Sequence[Formula]) -> dict[str, list[Formula]]:
    """What each of the three axioms about a single run asks."""
    axioms = {"lower quota": lower_quota, "upper quota": upper_quota, "size order": size_order}
    return {name: [*asks(BEFORE, had), *asks(AFTER, gets)] for name, asks in axioms.items()}


def derive(proof: Proof) -> None:
    had, gets = whole_numbers("s1:5"), whole_numbers("t1:5")
    asked, monotone = in_both_runs(had, gets), growth_monotonicity(had, gets)
    with proof.assuming(
        f"Four parties have the sizes {BEFORE} in run 1, and {AFTER} in run 2. A rule divides "
        f"{K} seats among them, as the whole numbers s1 to s4, and then t1 to t4.",
        *(own >= 0 for own in (*had, *gets)),
        sympy.Eq(sum(had), K),
        sympy.Eq(sum(gets), K),
    ):
        for spared, seats in WAYS_OUT.items():
            others = chain(*(facts for name, facts in asked.items() if name != spared))
            with proof.assuming(
                f"Suppose that {spared} alone is not asked for.", *others, such_as=seats
            ):
                proof.rejects(
                    "Then these runs need not break growth monotonicity.", ~monotone, at=seats
                )
        with proof.assuming(
            "The rule keeps both quotas and size order.",
            *chain(*asked.values()),
            such_as="s1 = 5, s2 = 1, s3 = 1, t1 = 4, t2 = 2, t4 = 1",
            edges="s1 = 6; t1 = 3; t2 = 1",
        ):
            proof.holds(
                "In run 1 the first party has at least five seats. That leaves at most two for "
                "the other three, so the smallest of them, the last, has none.",
                (had[0] >= 5) & sympy.Eq(had[-1], 0),
            )
            proof.holds(
                "In run 2 the first party has at most four seats, and the second at most two. "
                "That leaves a seat for the other two, so the larger of them, the last, has one.",
                (gets[0] <= 4) & (gets[-1] >= 1),
            )
            first, last = (sympy.Rational(AFTER[i], BEFORE[i]) for i in (0, -1))
            proof.holds(
                "Yet the first party's size was multiplied by more than the last party's.",
                sympy.Gt(first, last, evaluate=False),
            )
            proof.contradicts("So growth monotonicity fails.", monotone)
    proof.for_each(
        "Each built-in method fails on these runs, and only in axioms that it is said to break.",
        METHODS.values(),
        _fails_as_claimed,
        bounds="these two runs",
    )


def _fails_as_claimed(method: Method) -> bool:
    had, gets = (list(map(symbolic, method(sizes, K))) for sizes in (BEFORE, AFTER))
    asked = {**in_both_runs(had, gets), "growth monotonicity": [growth_monotonicity(had, gets)]}
    broken = {name.replace(" ", "_") for name, facts in asked.items() if not all(facts)}
    return bool(broken) and broken <= method.breaks.keys()


THEOREM = Theorem(
    name="balinski_young",
    statement="No apportionment rule keeps both quotas, size order and growth monotonicity.",
    source="Balinski and Young, Fair Representation",
    summary=Summary(
        all_parameters="the whole theorem, for any rule that answers these two runs",
        bounded_shapes="each of the six built-in methods breaks one of these axioms there",
    ),
    derive=derive,
)
