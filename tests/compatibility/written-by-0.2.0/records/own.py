"""The rule behind draw_own_rule.json. Never change what it does."""


def even(instance, k):
    return [k / instance.size for _ in instance.buckets]
