def pick(people, k):
    """Take the k people who stand furthest above their own group's mean score."""
    lead = people["score"] - people.groupby("group")["score"].transform("mean")
    return people.loc[lead.nlargest(k).index]
