from random import Random

import pytest

from allocators.admissions import certify, solve
from fairaxioms.plots import figure_bytes
from fairaxioms.plots.admissions import admissions_figure
from tests.allocators.admissions.problems import random_problem, small, worked


def draw(problem, test="sound"):
    solution = solve(problem)
    return admissions_figure(solution, certify(solution, test))


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_the_panels_show_the_worked_examples_numbers():
    scores, curve = draw(worked(1), "paper").axes
    names = [label.get_text() for label in scores.get_yticklabels()]
    assert names == ["1 (A)", "3 (B)", "2 (A)", "4 (B)"]
    (band,) = scores.patches
    assert (band.get_x(), band.get_x() + band.get_width()) == pytest.approx((393 / 160, 29 / 10))
    assert scores.collections[0].get_segments()[0][:, 0] == pytest.approx([18 / 5, 123 / 32])
    assert "review: near the boundary" in legend(scores)
    assert curve.lines[0].get_xydata().ravel() == pytest.approx([7 / 24, 19, 0, 942 / 47])


def test_a_far_off_policy_is_named_and_does_not_flatten_the_curve():
    curve = draw(worked(10)).axes[1]
    assert "off the chart: gap 0.844, cost 26.25" in legend(curve)[-1]
    assert curve.get_ylim()[1] < 21


@pytest.mark.parametrize(
    ("problem", "panels"),
    [
        (small("none", "A 1 1", 0), 1),
        (small("fpr", "A 1 1, B 1 1/2", 9, 1), 2),
        (random_problem(Random(1), "error_rate_balance", groups=3, classes=3, most_types=200), 2),
    ],
)
@pytest.mark.filterwarnings("error")
def test_odd_problems_are_drawn(problem, panels):
    figure = draw(problem)
    assert len(figure.axes) == panels and figure_bytes(figure, "png").startswith(b"\x89PNG")
