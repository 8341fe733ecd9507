from statistics import mean


def pick(people, k):
    """Take the k people who stand furthest above their own group's mean score."""
    lead = {}
    for person in people:
        peers = [other["score"] for other in people if other["group"] == person["group"]]
        lead[person["id"]] = person["score"] - mean(peers)
    return sorted(lead, key=lead.get, reverse=True)[:k]
