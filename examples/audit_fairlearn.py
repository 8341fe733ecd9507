"""Audit fairlearn's ThresholdOptimizer. Run with: python examples/audit_fairlearn.py

It has no budget: it picks the point that is most accurate. So fit it to a population, see how
many places its answer spends, and audit that answer at that budget. The axioms that compare two
budgets or two populations do not apply to it.
"""

import numpy as np
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator

from allocators import Instance
from axioms import check

# Each bucket has a whole number of positives, so outcomes can match the probabilities exactly.
POPULATION = Instance(
    {
        "north": {"0.9": 30, "0.7": 40, "0.4": 50, "0.1": 80},
        "south": {"0.8": 20, "0.6": 30, "0.5": 40, "0.2": 60},
    }
)


class Scores(BaseEstimator):
    """The scores are given, so the model only passes them on."""

    def fit(self, features, outcomes):
        self.fitted_ = True
        return self

    def predict(self, features):
        return features[:, 0]


def fit_shares(instance):
    """Each bucket's chance of being selected, under a ThresholdOptimizer fitted to the instance."""
    probabilities, sizes = instance.to_numpy()
    sizes, groups = sizes.astype(int), np.array([bucket.group for bucket in instance.buckets])
    outcomes = [i < p * size for _, p, size in instance.buckets for i in range(int(size))]
    optimizer = ThresholdOptimizer(
        estimator=Scores(), constraints="equalized_odds", predict_method="predict"
    )
    optimizer.fit(
        np.repeat(probabilities, sizes)[:, None],
        np.array(outcomes, dtype=int),
        sensitive_features=np.repeat(groups, sizes),
    )
    # predict() draws at random. The chances behind it are only on offer through this method.
    return optimizer._pmf_predict(probabilities[:, None], sensitive_features=groups)[:, 1]


def audit(population):
    shares = fit_shares(population)
    spent = float(shares @ population.to_numpy().sizes)

    def threshold_optimizer(instance, k):
        if instance != population:
            raise ValueError("The optimizer was fitted to another population.")
        return shares

    axioms = ["feasibility", "equalized_odds", "optimality", "score_order"]
    return check(threshold_optimizer, instance=population, k=spent, axioms=axioms)


if __name__ == "__main__":
    print(audit(POPULATION))
