"""The axioms, in the words of someone who has not read the papers."""

from typing import NamedTuple

from axioms import Result
from axioms.reporting import in_seats
from fairaxioms.report.page import label


class PlainAxiom(NamedTuple):
    question: str
    fault: str  # What a violation shows.
    step: str = ""  # What `measure` counts, if there is a word for it,
    harm: str = ""  # and what a step that fails would do.


_PLAIN = {
    "feasibility": PlainAxiom(
        "Are exactly the places on offer handed out?", "the places are not handed out correctly"
    ),
    "equalized_odds": PlainAxiom(
        "Do positives fare the same in every group, and negatives too?",
        "positives, or negatives, fare differently from group to group",
    ),
    "resource_monotonicity": PlainAxiom(
        "With more places, does everyone keep their chance?",
        "more places can lower someone's chance",
        "extra place",
        "lower someone's chance",
    ),
    "consistency": PlainAxiom(
        "If people leave with their part of the places, do the rest keep their chance?",
        "people who leave with their part of the places can change the others' chances",
        "such departure",
        "change someone else's chance",
    ),
    "population_monotonicity": PlainAxiom(
        "If rivals withdraw, does everyone keep their chance?",
        "a rival's withdrawal can lower someone's chance",
        "withdrawal",
        "lower someone's chance",
    ),
    "optimality": PlainAxiom(
        "Is it as effective as a fair rule can be?",
        "it is not both fair and as effective as can be",
    ),
    "score_order": PlainAxiom(
        "Of two people who differ only in score, is the better one as likely to get a place?",
        "a worse score can have a better chance",
    ),
    "anonymity": PlainAxiom(
        "Do the names and the order of the groups make no difference?",
        "the names or the order of the groups matter",
    ),
    "scale_invariance": PlainAxiom(
        "With everything multiplied, do the chances stay the same?",
        "multiplying the people and the places changes the chances",
    ),
    "envy_freeness": PlainAxiom("Does everyone have the same chance?", "people's chances differ"),
    "equal_opportunity": PlainAxiom(
        "Do positives fare the same in every group, however negatives fare?",
        "positives fare differently from group to group",
    ),
    "demographic_parity": PlainAxiom(
        "Does every group have the same average chance?", "the groups' average chances differ"
    ),
    "score_monotonicity": PlainAxiom(
        "If one person's score improves, does that person keep their chance?",
        "improving your own score can lower your chance",
        "small improvement",
        "lower that person's chance",
    ),
    "privilege_monotonicity": PlainAxiom(
        "Does declaring a privilege never hurt you?",
        "declaring a privilege can lower your chance",
        "declaration",
        "lower that person's chance",
    ),
    "no_justified_envy": PlainAxiom(
        "Is nobody passed over for a worse score that has no other claim?",
        "someone can be passed over for a worse score that has no other claim",
    ),
    "equal_treatment": PlainAxiom(
        "Do people who are alike in everything have the same chance?",
        "people who are alike in everything can have different chances",
    ),
    "row_order": PlainAxiom(
        "Does the order of the rows make no difference?", "the order of the rows matters"
    ),
}

_OF_SEATS = {
    "feasibility": PlainAxiom(
        "Are exactly the seats on offer handed out?", "the seats are not handed out correctly"
    ),
    "resource_monotonicity": PlainAxiom(
        "With more seats to divide, does every party keep its own?",
        "more seats to divide can cost a party a seat",
        "extra seat",
        "cost a party a seat",
    ),
    "consistency": PlainAxiom(
        "If parties leave with their seats, do the rest keep theirs?",
        "parties that leave with their seats can change those of the rest",
        "such departure",
        "change another party's seats",
    ),
    "population_monotonicity": PlainAxiom(
        "If a party withdraws, does every other keep its seats?",
        "a withdrawal can lower another party's seats",
        "withdrawal",
        "lower another party's seats",
    ),
    "growth_monotonicity": PlainAxiom(
        "Is every party safe from losing a seat to one that grew more slowly?",
        "a party can lose a seat while one that grew more slowly gains one",
    ),
    "size_order": PlainAxiom(
        "Does a larger party always have as many seats?", "a larger party can have fewer seats"
    ),
    "lower_quota": PlainAxiom(
        "Does every party get at least its proportion, rounded down?",
        "a party can get less than its proportion, rounded down",
    ),
    "upper_quota": PlainAxiom(
        "Does every party get at most its proportion, rounded up?",
        "a party can get more than its proportion, rounded up",
    ),
}

# No answer is a bare "Yes": a pass may have had few people to compare, and a proof has a scope.
_ANSWERS = {
    "violated": "No.",
    "not_found": "No exception found.",
    "proved": "Proved, within limits.",
    "unknown": "Not decided.",
    "error": "The rule failed.",
}


def plainly(result: Result) -> PlainAxiom:
    """Any other axiom is quoted, as is one of the user's own that has a built-in name."""
    known = _OF_SEATS if in_seats(result) else _PLAIN
    if result.axiom in known and not result.own_axiom:
        return known[result.axiom]
    quoted = label(result.statement.rstrip(".") or result.axiom, 150)
    return PlainAxiom(f"Does it keep to “{quoted}”?", f"it breaks “{quoted}”")


def has_limits(result: Result) -> bool:
    """Whether a pass comes with a note, such as that few people could be compared."""
    return result.status == "not_found" and bool(result.caveat or result.reason)


def answer_to(result: Result) -> str:
    if result.compared_few:
        return "Few could be compared."
    return "No exception found, within limits." if has_limits(result) else _ANSWERS[result.status]
