"""Rules that pick people, as their authors might write them."""

from axioms import selects


def best(people, k):
    return sorted(people, key=lambda person: -person["score"])[:k]


def worst(people, k):
    return sorted(people, key=lambda person: person["score"])[:k]


@selects(frame="pandas")
def top(people, k):
    return people.sort_values("score", ascending=False, kind="stable").head(k)


def largest_remainders(people, k):
    sizes = {}
    for person in people:
        sizes[person["group"]] = sizes.get(person["group"], 0) + 1
    places = {group: size * k // len(people) for group, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda group: (-(sizes[group] * k % len(people)), group))
    for group in by_remainder[: k - sum(places.values())]:
        places[group] += 1
    return [
        winner
        for group, quota in places.items()
        for winner in best([person for person in people if person["group"] == group], quota)
    ]


@selects(group=None, privileges=["veteran"])
def reserved_only(people, k):
    """Veterans compete only for their one reserved place, unless places are left over."""
    ranked = best(people, len(people))
    veterans = [person for person in ranked if person["veteran"]]
    others = [person for person in ranked if not person["veteran"]]
    return (veterans[:1] + others + veterans[1:])[:k]


@selects(group=None)
def neighbours(people, k, rng):
    start = rng.randrange(len(people) - k + 1)
    return people[start : start + k]
