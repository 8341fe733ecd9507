"""A rule of one's own: places for each group by its size, and by score inside the group."""


def quota(instance, k):
    shares = []
    for group in instance.groups:
        buckets = instance.buckets_of(group)  # best scores first
        left = k * sum(bucket.size for bucket in buckets) / instance.size
        for bucket in buckets:
            served = min(left, bucket.size)
            shares.append(served / bucket.size)
            left -= served
    return shares
