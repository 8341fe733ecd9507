"""The two published rules that need a short function around them."""

import pandas as pd


def aif360_greedy(people, k):
    from aif360.algorithms.postprocessing import DeterministicReranking
    from aif360.datasets import RegressionDataset

    table = pd.DataFrame({"group": people.group == "A", "score": people.score}, dtype=float)
    data = RegressionDataset(table, "score", ["group"], [[1.0]])
    reranker = DeterministicReranking([{"group": 0}], [{"group": 1}])
    ranked = reranker.fit_predict(data, k, [0.5, 0.5], "Greedy")
    return people.iloc[list(map(int, ranked.instance_names))]


def sortition_legacy(people, k, seed):
    """Each sex and each age has half of the panel, rounded either way."""
    import sortition_algorithms as sortition

    quotas = [
        {"feature": feature, "value": value, "min": str(k // 2), "max": str((k + 1) // 2)}
        for feature, values in (("sex", ("f", "m")), ("age", ("young", "old")))
        for value in values
    ]
    features = sortition.read_in_features(list(quotas[0]), quotas)[0]
    pool = sortition.read_in_people(list(people[0]), people, features, sortition.Settings("id", []))
    sortition.utils.set_random_provider(seed + 1)
    options = {"selection_algorithm": "legacy", "max_attempts": 20}
    return sortition.find_random_sample(features, pool[0], k, [], **options)[0][0]
