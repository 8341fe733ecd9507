"""The size of each paradox against the budget, and who loses."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from allocators import Q
from allocators.labels import Group, group_name
from axioms import Measurement
from axioms.declarations import as_buckets, score_of
from axioms.reporting import in_seats
from fairaxioms.decisions.comparison import Measured
from fairaxioms.plots import style

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_AXIOMS = 6
_MOST_RULES = 3  # That get a panel of who loses.
_MOST_GROUPS = 20
_MARKERS = "osD^vP"
_DASHES = ("-", "--", ":", "-.")
_RULE_COLOURS = (style.INK, style.RED, style.GREEN, style.GREY, style.SKY)


def losses_figure(measured: Sequence[Measured]) -> "Figure":
    """One row for each axiom that a rule breaks: its gap at each budget, then who loses."""
    by_rule = [one.measurements for one in measured]
    rows: dict[str, list[tuple[int, Measurement]]] = {}
    for position, results in enumerate(by_rule):
        for result in results:
            row = rows.setdefault(result.axiom, [])
            row += [(position, result)] * any(gap for _, gap in result.curve.points)
    shown = list(filter(None, rows.values()))[:_MOST_AXIOMS]
    legend: dict[Group, Artist] = {}
    of_seats = any(map(in_seats, by_rule))
    most = 0 if of_seats else _MOST_RULES  # Parties have no score along which to show them.
    losing = [[pair for pair in row if any(pair[1].losses)][:most] for row in shown]
    columns = 1 + max(map(len, losing), default=0)
    width, height = max(6.4, 3.8 * columns), 2.7 * max(1, len(shown))
    figure, panels = style.new_figure(width, height, rows=max(1, len(shown)), columns=columns)
    if not shown:
        panels[0].set_axis_off()
        style.say(panels[0], "No step that was taken breaks an axiom.")
    for index, (row, losers) in enumerate(zip(shown, losing, strict=True)):
        first, *others = panels[index * columns : (index + 1) * columns]
        _against_budget(first, row, by_rule[0].k, of_seats)
        for axes, (position, result) in zip(others, losers, strict=False):
            legend |= _who_loses(axes, result, measured[position])
            axes.sharey(others[0])
        for axes in others[: len(losers)]:
            axes.set_ylim(0, 108 * max(float(max(result.losses)) for _, result in losers))
        for axes in others[len(losers) :]:
            axes.set_axis_off()
    if entries := [(dots, style.short_label(group_name(g), 24)) for g, dots in legend.items()]:
        style.add_legend(figure, entries[:_MOST_GROUPS], loc="outside lower right", ncols=4)
    return figure


def _against_budget(
    axes: "Axes", row: Sequence[tuple[int, Measurement]], given: Q | None, of_seats: bool
) -> None:
    found = next((one.counterexample for _, one in row if one.counterexample), None)
    in_places = of_seats or bool(found and found.breaches[0].total)
    places = "seats" if of_seats else "places"
    entries: list[tuple[Artist, str]] = []
    for position, result in row:
        across = [float(k) for k, _ in result.curve.points]
        up = [float(gap) * (1 if in_places else 100) for _, gap in result.curve.points]
        colour = _RULE_COLOURS[position % len(_RULE_COLOURS)]
        joined = result.curve.complete and len(across) > 1
        (line,) = axes.plot(
            across,
            up,
            color=colour,
            linestyle=_DASHES[position % len(_DASHES)] if joined else "",
            linewidth=1.3,
            marker="" if joined and len(across) > 40 else _MARKERS[position % len(_MARKERS)],
            markersize=2 if len(across) > 40 else 4,
            clip_on=False,
        )
        entries.append((line, result.rule + ("" if result.curve.complete else " (cases tried)")))
        if len(row) == 1 and (between := result.deepest_between) and result.deepest:
            band = axes.axvspan(*map(float, between), color=style.ORANGE, alpha=0.18, linewidth=0)
            fall = f"{float(result.deepest) * (1 if of_seats else 100):.3g}"
            entries.append((band, f"deepest fall: {fall}{' points' * (not of_seats)}"))
    if given is not None:
        style.mark_budget(axes, given)
    unit = places if in_places else "points"
    title = style.short_label(row[0][1].axiom.replace("_", " "), 40)
    style.label_axes(
        axes, x=f"number of {places}, k", y=f"worst gap of a step ({unit})", title=title
    )
    most = float(found.people) if found and not of_seats else None
    axes.set_xlim(0, max(most or 0, *(float(one.curve.points[-1][0]) for _, one in row)))
    axes.set_ylim(0, axes.get_ylim()[1] * (1 + 0.14 * len(entries)))
    axes.yaxis.set_major_formatter(_plainly)
    axes.locator_params(axis="x", nbins=5, integer=True)
    axes.xaxis.set_major_formatter("{x:,.10g}")
    style.add_legend(axes, entries, loc="upper left", frameon=True, edgecolor=style.GRID)


def _who_loses(axes: "Axes", result: Measurement, measured: Measured) -> "dict[Group, Artist]":
    assert result.counterexample is not None
    instance = as_buckets(result.counterexample.problems[0].population)
    k, table = measured.measurements.k, measured.population
    # A table's buckets may hold calibrated probabilities, which its owner would not recognise.
    own = table.score_ranges if table and measured.measurements.format == 1 else {}
    largest, drawn = max(bucket.size for bucket in instance.buckets), dict[Group, "Artist"]()
    by_group: dict[Group, list[tuple[float, float, float]]] = {g: [] for g in instance.groups}
    for index, (bucket, loss) in enumerate(zip(instance.buckets, result.losses, strict=True)):
        if loss:
            score = sum(own[bucket[:2]]) / 2 if own else score_of(instance, index)
            area = 8 + 32 * bucket.size / largest
            by_group[bucket.group].append((float(score), 100 * float(loss), float(area)))
    for position, (group, dots) in enumerate(by_group.items()):
        if not dots:
            continue
        drawn[group] = axes.scatter(
            *zip(*dots, strict=True),
            color=style.COLOURS[position % len(style.COLOURS)],
            marker=_MARKERS[(position + position // len(_MARKERS)) % len(_MARKERS)],
            alpha=0.7,
            linewidths=0,
            clip_on=False,
        )
    title = f"who loses under {style.short_label(result.rule, 24)}"
    title += "" if k is None else f", k = {float(k):,.10g}"
    style.label_axes(axes, x="score", y="largest fall in a step (points)", title=title)
    axes.yaxis.set_major_formatter(_plainly)
    return drawn


def _plainly(value: float, position: float) -> str:
    return f"{Decimal(f'{value:.6g}'):f}"
