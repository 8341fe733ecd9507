"""Each group's rates under decisions that were already made."""

from typing import TYPE_CHECKING

from allocators.labels import group_name
from fairaxioms.plots import style

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

    from fairaxioms.decisions.decided import Decided

_MOST_GROUPS = 20
_TITLES = {
    "selection": "Of everyone",
    "true_positive": "Of the positives",
    "false_positive": "Of the negatives",
}
_LOOKS = {
    True: (style.RED, "D", "differs from the rest beyond chance"),
    False: (style.BLUE, "o", "could be chance"),
}


def rates_figure(decided: "Decided") -> "Figure":
    """A panel for each rate. Of many groups it shows those that differ, and then the largest."""
    kept = sorted(decided.groups, key=lambda row: (not row.differs, -row.people))[:_MOST_GROUPS]
    groups = sorted(kept, key=lambda row: -row.people)
    names = [name for name in _TITLES if any(name in row.rates for row in groups)]
    figure, panels = style.new_figure(
        max(6.4, 2 + 2.1 * len(names)), 1.4 + 0.28 * len(groups), columns=len(names), sharey=True
    )
    legend: dict[str, Artist] = {}
    for axes, name in zip(panels, names, strict=True):
        for height, row in enumerate(groups):
            if rate := row.rates.get(name):
                colour, marker, label = _LOOKS[rate.differs]
                axes.hlines(height, 100 * rate.interval.low, 100 * rate.interval.high, color=colour)
                (legend[label],) = axes.plot(
                    100 * float(rate.value), height, marker, color=colour, ms=4, clip_on=False
                )
        axes.set_xlim(left=0, right=min(100, axes.get_xlim()[1]))
        style.label_axes(axes, x="chosen (%), with 95% interval", title=_TITLES[name])
    labels = [style.short_label(group_name(row.group), 30) for row in groups]
    panels[0].set_yticks(range(len(groups)), labels, parse_math=False)
    panels[0].set_ylim(len(groups) - 0.5, -0.5)
    shown = f"{len(groups)} of {len(decided.groups):,} groups"
    style.add_legend(
        figure,
        [(artist, label) for label, artist in legend.items()],
        loc="outside lower center",
        ncols=2,
        title=shown if len(groups) < len(decided.groups) else None,
    )
    return figure
