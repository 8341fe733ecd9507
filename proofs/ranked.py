"""The step of `eo_ranked` keeps the signature, resource monotonicity and score order.

A run of labelled segments from L to R is replaced by two, u = v - L and w = R - v, through a vertex
v of the border. The labels become the shares.
"""

from collections.abc import Sequence
from itertools import pairwise

from allocators import Instance, best_signature, corner_budgets, eo_ranked
from proofs.framework import Proof, Theorem, reals
from proofs.model import OURS, SMALL, small_instances
from proofs.plane import Vector, combine, cross
from proofs.results import Summary
from proofs.solver import Formula, sympy

LONGEST_RUN = 3


def new_labels(total: Vector, u: Vector, w: Vector) -> tuple[Formula, Formula]:
    """Solve total = s1 * u + s2 * w, where total is the run's sum of label * segment."""
    return cross(total, w) / cross(u, w), cross(u, total) / cross(u, w)


def derive(proof: Proof) -> None:
    u, w, total, e = (_vector(name) for name in ("u", "w", "S", "e"))
    chord = combine((1, u), (1, w))
    with proof.assuming(
        "eo_ranked labels each segment of the maximum curve with the part that the budget covers, "
        "and pulls that chain out to each vertex v of a group's border. In the end the labels are "
        "the shares. A run of segments from L to R, whose labels times segments sum to S, is "
        "replaced by u = v - L and w = R - v, labelled s1 and s2. The vertex v is below the "
        "chord.",
        cross(u, w) > 0,
        such_as="u_x = 1/2, u_y = 1/4, w_x = 1/4, w_y = 1/2",
    ):
        s1, s2 = new_labels(total, u, w)
        for axis, kept, old in zip("xy", combine((s1, u), (s2, w)), total, strict=True):
            proof.equal(f"The signature's {axis} is kept.", kept, old)

        (label,) = reals("l")
        weights = new_labels(e, u, w)
        raised = new_labels(combine((1, total), (label, e)), u, w)
        for name, new, old, weight, whole in zip(
            ("s1", "s2"), raised, (s1, s2), weights, new_labels(chord, u, w), strict=True
        ):
            proof.equal(
                f"A segment e with label l adds to {name} with a weight that is free of the "
                "budget.",
                new - old,
                label * weight,
            )
            proof.equal(f"The weights in {name} add up to 1.", whole, 1)
        with proof.assuming(
            "v sees e, so e points between u and w.",
            cross(u, e) >= 0,
            cross(e, w) >= 0,
            such_as="e_x = 1/4, e_y = 1/4",
            edges="e_x = u_x, e_y = u_y; e_x = w_x, e_y = w_y",
        ):
            proof.holds(
                "No weight is negative: new labels are averages, and rise with the old ones.",
                sympy.And(*(weight >= 0 for weight in weights)),
            )
        with proof.assuming(
            "With labels 1, ..., 1, 0, ..., 0, L + S is on the run, and so not above the chord.",
            cross(total, chord) >= 0,
            such_as="S_x = 1/2, S_y = 1/3",
            edges="S_x = 0, S_y = 0",
        ):
            proof.holds("Then the new labels are in order.", s1 >= s2)
    proof.prose(
        "Falling labels are a mixture of such labels, so they stay falling; as averages, s1 and s2 "
        "also keep their place among the labels outside the run. Splitting a segment, or averaging "
        "a side into its one bucket, keeps all three properties too. Induct on the vertices."
    )
    _whole_run(proof)
    proof.for_each(
        "The real eo_ranked has the best signature, rising shares and score order at every corner "
        "and at k = D/3.",
        small_instances(),
        keeps_all_three,
        bounds=SMALL,
    )


def _vector(name: str) -> Vector:
    x, y = reals(f"{name}_x {name}_y")
    return x, y


def _whole_run(proof: Proof) -> None:
    proof.prose("A linear map takes u and w to (1, 0) and (0, 1), and changes no label.")
    u, w = (sympy.S.One, sympy.S.Zero), (sympy.S.Zero, sympy.S.One)
    run = [_vector(f"e{index + 1}") for index in range(LONGEST_RUN)]
    labels = reals(f"l1:{LONGEST_RUN + 1}")
    with (
        proof.bounded(f"runs of up to {LONGEST_RUN} segments"),
        proof.assuming(
            "A convex run of segments e from (0, 0) to (1, 1), with falling labels l.",
            *(sympy.And(x >= 0, y >= 0, x + y > 0) for x, y in run),
            *(sympy.Eq(end, 1) for end in combine(*((1, e) for e in run))),
            *(cross(e, f) >= 0 for e, f in pairwise(run)),
            *_falling(labels),
            such_as="e1_x = 1/2, e1_y = 0, e2_x = 1/2, e2_y = 1/2, l1 = 1, l2 = 1/2, l3 = 1/2",
            edges="e1_x = e2_x, e1_y = e2_y",
        ),
    ):
        new = new_labels(combine(*zip(labels, run, strict=True)), u, w)
        proof.holds(
            "The new labels fall, within the range of the old.",
            sympy.And(*_falling([labels[0], *new, labels[-1]])),
        )


def _falling(values: Sequence[Formula]) -> list[Formula]:
    return [first >= second for first, second in pairwise(values)]


def keeps_all_three(instance: Instance) -> bool:
    corners = corner_budgets(instance)
    budgets = sorted({*corners, instance.size / 3})
    answers = [eo_ranked(instance, k) for k in budgets]
    return all(
        all(_falling(answer[instance.span(group)]))
        and all(
            rate in (None, best)
            for rate, best in zip(answer.signature(group), best_signature(instance, k), strict=True)
        )
        for k, answer in zip(budgets, answers, strict=True)
        for group in instance.groups
    ) and all(all(_falling(shares[::-1])) for shares in zip(*answers, strict=True))


THEOREM = Theorem(
    name="ranked_step",
    statement="eo_ranked's step keeps the signature, monotonicity and order.",
    source=OURS,
    summary=Summary(
        all_parameters="one step keeps the signature, averages labels with weights free of k, and "
        "keeps the order of 0/1 labels",
        bounded_shapes=f"the order of any labels on runs of up to {LONGEST_RUN} segments; the real "
        "rule on small instances",
        prose="from 0/1 labels to all falling labels; the induction on vertices",
    ),
    derive=derive,
)
