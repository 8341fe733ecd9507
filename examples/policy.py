def pick(people, k):
    """Each group gets places by its size, and its best scores take them."""
    rank = people.groupby("group")["score"].rank(method="first", ascending=False)
    size = people.groupby("group")["score"].transform("size")
    return people.loc[((rank - 0.5) / size).nsmallest(k).index]
