"""The rank bootstrap of Mandel and Betensky (2008) around a classifier. It is approximate."""

import copy
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from allocators.admissions import fields
from allocators.admissions.estimates import Estimates, FailureRate
from allocators.binomial import GRID
from allocators.errors import InputError
from allocators.numbers import Q, exact

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    Floats = NDArray[np.float64]


def rank_bootstrap(
    classifier: Any,
    features: object,
    failed: "ArrayLike",
    types: Mapping[str, object],
    *,
    confidence: object = "0.95",
    resamples: int = 1_000,
    seed: int = 0,
) -> Estimates:
    """Approximate joint intervals, by refitting copies of `classifier` on resampled history.

    The classifier needs `fit` and `predict_proba`. `features` has a row and `failed` a 0 or 1 for
    each person admitted, and `types` maps each type's name to its row of features. With few records
    or rare failures the intervals cover far less often than `confidence`.
    """
    import numpy as np

    level = fields.level(confidence)
    if not all(hasattr(classifier, method) for method in ("fit", "predict_proba")):
        raise InputError("The classifier needs the methods fit and predict_proba.")
    if not types:
        raise InputError("types is empty.")
    outcomes = np.asarray(failed)
    if outcomes.ndim != 1 or not len(outcomes) or not np.isin(outcomes, (0, 1)).all():
        raise InputError("failed must have a 0 or a 1 for each person.")
    outcomes = outcomes.astype(int)
    history, wanted = _tables(features, types.values())
    if history.shape[0] != len(outcomes):
        raise InputError(f"features has {history.shape[0]} rows, but failed has {len(outcomes)}.")
    resamples = fields.count(resamples, "resamples")
    if resamples < (needed := math.ceil(2 / (1 - level))):
        raise InputError(f"resamples is {resamples}, but this confidence needs at least {needed}.")
    random = np.random.default_rng(fields.count(seed, "seed"))

    def refit(rows: "NDArray[np.integer]") -> "Floats":
        sample = outcomes[rows]
        if sample.min() == sample.max():  # Classifiers refuse a single class.
            return np.full(len(types), float(sample[0]))
        model = copy.deepcopy(classifier)
        if hasattr(model, "get_params"):
            unseeded = [
                name
                for name, value in model.get_params().items()
                if name.endswith("random_state") and value is None
            ]
            model.set_params(**dict.fromkeys(unseeded, int(random.integers(2**31))))
        model.fit(getattr(history, "iloc", history)[rows], sample)
        chances = np.asarray(model.predict_proba(wanted), dtype=float)
        if chances.shape != (len(types), 2) or not ((chances >= 0) & (chances <= 1)).all():
            raise InputError("predict_proba must give two chances from 0 to 1 for each type.")
        return chances[:, 1]

    people = len(outcomes)
    estimates = refit(np.arange(people))
    draws = np.array([refit(random.integers(people, size=people)) for _ in range(resamples)])
    lows, highs = rank_limits(draws, level, random)
    rates = {
        fields.label(name, "types: a name"): FailureRate(
            Q(round(exact(estimate) * GRID), GRID),
            Q(math.floor(exact(min(low, estimate)) * GRID), GRID),
            Q(math.ceil(exact(max(high, estimate)) * GRID), GRID),
        )
        for name, estimate, low, high in zip(types, estimates, lows, highs, strict=True)
    }
    return Estimates(rates, "rank bootstrap", level, guaranteed=False)


def rank_limits(
    draws: "Floats", level: Q, random: "np.random.Generator"
) -> "tuple[Floats, Floats]":
    """Joint limits for the columns of `draws`, from each resample's most extreme ranks."""
    import numpy as np

    order = np.lexsort((random.random(draws.shape), draws), axis=0)
    ranks, ordered = order.argsort(axis=0), np.take_along_axis(draws, order, axis=0)
    outside = math.floor((1 - level) / 2 * len(draws))
    low, high = np.sort(ranks.min(axis=1))[outside], np.sort(ranks.max(axis=1))[-1 - outside]
    return ordered[low], ordered[high]


def _tables(features: object, given: Iterable[object]) -> tuple[Any, Any]:
    """The history and the types' rows in one form. A data frame keeps its column names."""
    import numpy as np

    history: Any = features if hasattr(features, "shape") else np.asarray(features)
    if len(history.shape) != 2:
        raise InputError("features must be a table, with one row for each person.")
    rows = [list(row) if fields.is_list(row) else [] for row in given]
    if any(len(row) != history.shape[1] for row in rows):
        raise InputError(f"Each type needs a list of {history.shape[1]} features.")
    if hasattr(history, "columns"):
        columns = zip(history.columns, zip(*rows, strict=True), strict=True)
        return history, type(history)({name: list(values) for name, values in columns})
    return history, np.asarray(rows, dtype=object if history.dtype == object else None)
