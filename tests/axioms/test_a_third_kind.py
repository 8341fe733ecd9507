"""A kind of rule that the package has never heard of, defined here and nowhere else.

Children have appetites, and a rule gives each a part of a portion.
"""

from dataclasses import dataclass, replace

from allocators import Q
from axioms import AXIOMS, Domain, check, measure, replay
from axioms.core.documents import TextTable
from axioms.core.generator import Generator
from axioms.core.kind import Declared, Grid
from axioms.core.plain import halvings
from axioms.core.populations import Individual, Individuals, Shares
from axioms.subjects.subject import SharingKind


@dataclass(frozen=True)
class Child(Individual):
    called: str
    appetite: int
    noun, group = "child", "all"

    @property
    def name(self):
        return self.called


def party(appetites):
    return Individuals(Child(f"c{n}", appetite) for n, appetite in enumerate(appetites, 1))


class PartyDomain(Domain):
    def is_degenerate(self, population):
        return False

    def _allows_members(self, population):
        return True


class PartyGenerator(Generator):
    def population(self, rng):
        return party(rng.randint(1, 99) for _ in range(rng.randint(1, 20)))

    def budget(self, rng, population):
        return Q(rng.randint(0, len(population.members)))


def fewer_children(population, domain):
    children = population.members
    for part in halvings(len(children)):
        yield [None if i in part else child for i, child in enumerate(children)]


def smaller_appetites(population, domain):
    for chosen in population.members:
        less = replace(chosen, appetite=(chosen.appetite + 1) // 2)
        yield [less if child is chosen else child for child in population.members]


class Parties(SharingKind):
    format, declared_by = 2, "feeds"

    def default_axioms(self, *, random):
        return [AXIOMS[name] for name in ("feasibility", "population_monotonicity")]

    def all_axioms(self):
        return self.default_axioms(random=False)

    def read(self, given):
        return Individuals(Child(*pair) for pair in given)

    def generator(self, **options):
        return PartyGenerator(self.domain, **options)

    def grids(self, effort):
        return [Grid(2, [party([1, 1]), party([1, 2])], "with appetites of 1 or 2")]

    def answer(self, problem):
        appetites = [child.appetite for child in problem.population.members]
        return Shares(self.rule(appetites, problem.k)), Q(0)

    def meets(self, where, problem):
        return where(problem.population, problem.k)

    def conditions(self):
        return {"feeds": {}}

    def moves(self):
        return [fewer_children, smaller_appetites]

    def build(self, draft, old):
        kept = Individuals(filter(None, draft))
        return (kept, old.origins(kept)) if kept.members else None

    def sort_key(self, population):
        return population.size, sum(child.appetite for child in population.members)

    @staticmethod
    def encode(problem, shares):
        return {"k": str(problem.k), "children": [[c.name, c.appetite] for c in problem.members]}

    def decode(self, stored):
        return self.read(stored["children"])

    @staticmethod
    def describe(found):
        return [
            TextTable([[row.bucket.name, f"eats {row.bucket.appetite}"] for row in found.rows()])
        ]


class Feeds(Declared):
    def __init__(self, function):
        self.function, self.__name__ = function, function.__name__

    def __call__(self, *arguments):
        return self.function(*arguments)

    def kind(self, domain):
        return Parties(self, PartyDomain(groups=1, whole_budgets=True).over(domain))


@Feeds
def evenly(appetites, k):
    return [k / len(appetites)] * len(appetites)


@Feeds
def hungriest_first_in_a_crowd(appetites, k):
    """From six children on, the portions go to the hungriest."""
    if len(appetites) < 6:
        return evenly(appetites, k)
    order = sorted(range(len(appetites)), key=lambda i: -appetites[i])
    return [Q(i in order[: int(k)]) for i in range(len(appetites))]


def test_a_correct_rule_passes():
    report = check(evenly, effort="quick")
    assert report.ok
    assert all(result.cases > 100 for result in report)


def test_a_fault_is_found_shrunk_stored_and_replayed(tmp_path):
    saved = tmp_path / "saved.json"
    result = check(hungriest_first_in_a_crowd, effort="quick", saved=saved)[
        "population_monotonicity"
    ]
    before, after = result.counterexample.problems
    assert [child.appetite for child in before.members] == [1] * 6
    assert (len(after.members), before.k) == (5, 1)
    assert "falls from 1 to 1/5" in str(result)
    assert "eats 1" in str(result)

    assert [one.status for one in replay(saved, hungriest_first_in_a_crowd)] == ["violated"]
    assert [one.status for one in replay(saved, evenly)] == ["not_found"]
    again = check(hungriest_first_in_a_crowd, effort="quick", saved=saved)
    assert again["population_monotonicity"].scope == "a saved counterexample"


def test_one_population_is_audited_and_measured():
    children = [(f"c{n}", n) for n in range(6)]
    assert not check(hungriest_first_in_a_crowd, instance=children, k=1).ok
    found = measure(hungriest_first_in_a_crowd, instance=children, k=1)["population_monotonicity"]
    assert (found.steps, found.violating, found.worst) == (6, 5, Q(4, 5))
