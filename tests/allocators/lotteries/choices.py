"""Running a random procedure once for every sequence of choices that it can make."""

from allocators import Instance, Q
from allocators.lotteries import Randomness


class _Scripted(Randomness):
    def __init__(self, script):
        self.script, self.widths, self.probability = script, [], Q(1)

    def _choose(self, weights):
        if len(self.widths) == len(self.script):
            self.script.append(0)
        choice = self.script[len(self.widths)]
        self.widths.append(len(weights))
        self.probability *= weights[choice]
        return choice

    def below(self, bound):
        return self._choose([Q(1, bound)] * bound)

    def chance(self, probability):
        assert 0 < probability < 1
        return self._choose([probability, 1 - probability]) == 0


def every_run(procedure):
    """Yield (probability, procedure(randomness)) for all choices."""
    script = []
    while True:
        randomness = _Scripted(script)
        result = procedure(randomness)
        yield randomness.probability, result
        while script and script[-1] + 1 == randomness.widths[len(script) - 1]:
            script.pop()
        if not script:
            return
        script[-1] += 1


def small_instance(random, people):
    grid = ["0", "1/5", "1/3", "1/2", "3/4", "1"]
    return Instance.from_rows((random.choice("ABC"), random.choice(grid), 1) for _ in range(people))
