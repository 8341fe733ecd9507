"""India's procedure for reserved posts from 1995 to 2020, in which declaring a category can hurt.

After the description by Sönmez and Yenmez, Econometrica 2022. The proportions are ours: a third of
the posts are reserved for one category, and half of the open ones are guaranteed to women.
"""

from axioms import selects


@selects(group=None, scores=(0, 100), privileges=["category", "woman"])
def reservations(people, k):
    ranked = sorted(people, key=lambda person: -person["score"])
    open_posts = k - round(k / 3)
    # The flaw: members of the category compete for open posts only if they are among the very best.
    eligible = [p for place, p in enumerate(ranked) if place < open_posts or not p["category"]]
    winners = [p for p in eligible if p["woman"]][: open_posts // 2]
    winners += [p for p in eligible if p not in winners][: open_posts - len(winners)]
    winners += [p for p in ranked if p["category"] and p not in winners][: k - open_posts]
    return winners + [p for p in ranked if p not in winners][: k - len(winners)]
