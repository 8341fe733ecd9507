"""Small rules for the checker's tests."""

from allocators import Q, greedy, uniform


def by_position(instance, k):
    """Serves buckets in the order in which they are listed."""
    shares = []
    for bucket in instance.buckets:
        shares.append(min(k, bucket.size) / bucket.size)
        k -= shares[-1] * bucket.size
    return shares


def worst_first(instance, k):
    return [1 - share for share in greedy(instance, instance.size - k)]


def thrifty(instance, k):
    return uniform(instance, k / 2)


def flips_at_half(instance, k):
    return (greedy if 2 * k <= instance.size else worst_first)(instance, k)


def uniform_when_few(instance, k):
    return (uniform if instance.size < 4 else greedy)(instance, k)


def uniform_except(trigger):
    return lambda instance, k: (by_position if trigger(instance, k) else uniform)(instance, k)


def fixed(*shares):
    return lambda instance, k: [Q(share) if isinstance(share, str) else share for share in shares]
