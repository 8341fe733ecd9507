"""An irrational rule, judged with mpmath's intervals: each place goes by the weight exp(3p)."""

from mpmath import iv

from axioms import interval


def softmax(instance, k):
    weights = [iv.exp(3 * interval(bucket.probability)) for bucket in instance.buckets]
    total = sum(w * interval(b.size) for w, b in zip(weights, instance.buckets, strict=True))
    return [interval(k) * weight / total for weight in weights]
