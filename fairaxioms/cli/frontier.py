"""`fairaxioms frontier`: the price of each axiom at every budget."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from allocators import InputError, Q, exact
from allocators.errors import at
from allocators.frontier import CURVES, ONE_LEAVER, Frontier, Worst
from allocators.gaps import GapPrices
from allocators.numbers import is_whole, readable
from fairaxioms.cli.instances import FicoOption, SourceArgument, load_instance
from fairaxioms.cli.options import Format, FormatOption, OutputOption, PlotOption
from fairaxioms.cli.output import columns, emit, progress_bar, write_out
from fairaxioms.options.tables import TableOptions, read_budget

USUAL_ROWS = 20_000
MOST_ROWS = 1_000_000
SAMPLED = "one_leaver_bound"

T = TypeVar("T")


def frontier(
    source: SourceArgument = None,
    fico: FicoOption = False,
    k: Annotated[
        list[str] | None,
        typer.Option(
            "-k",
            metavar="K",
            help="Also list the efficiencies at K, and with --plot show what each gap buys there; "
            "repeat it for more.",
        ),
    ] = None,
    plot: PlotOption = None,
    csv: Annotated[Path | None, typer.Option(help="Write the curves to this CSV file.")] = None,
    step: Annotated[
        str | None,
        typer.Option(
            metavar="K",
            help="The gap between the budgets in --csv.  "
            f"[default: the first of 1, 10, 100... that gives at most {USUAL_ROWS:,} rows]",
        ),
    ] = None,
    *,
    table_options: TableOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Show what each axiom costs in efficiency, at every budget."""
    from fairaxioms.plots import plot_format, save_figure

    if plot is not None:
        plot_format(plot)
    if step is not None and csv is None:
        raise InputError("--step spaces the rows of --csv, so it needs --csv.")
    instance = load_instance(source, fico, [plot, csv, output], table_options)
    listed = [read_budget(instance, value) for value in k or ()]
    grid = _grid(instance.size, step)
    curves = Frontier(instance)
    prices = []
    if plot is not None:
        from fairaxioms.plots.frontier import frontier_figure
        from fairaxioms.plots.gaps import gaps_figure

        with progress_bar(or_lines=True) as update:
            priced = [one for one in dict.fromkeys(listed) if one and instance.positives]
            for done, one in enumerate(priced):
                update("pricing gaps", done, len(priced))
                prices.append(GapPrices(instance, one))
            save_figure(gaps_figure(curves, prices) if prices else frontier_figure(curves), plot)
    if csv is not None:
        write_out(f"{_as_csv(curves, grid)}\n".encode(), csv)
    emit((_as_json if style is Format.JSON else _as_text)(curves, listed, prices), output)


def _grid(people: Q, step: str | None) -> list[Q]:
    """step, 2 * step, ... and last of all everyone."""
    with at("--step"):
        gap = exact(1 if step is None else step)
    if gap <= 0:
        raise InputError(f"--step must be above 0, not {step}.")
    while step is None and people > gap * USUAL_ROWS:
        gap *= 10
    if people > gap * MOST_ROWS:
        raise InputError(f"--step {step} gives more than {MOST_ROWS:,} rows, which is the limit.")
    return [*(gap * row for row in range(1, -int(-people // gap))), people]


def _as_csv(curves: Frontier, budgets: list[Q]) -> str:
    lines = [",".join(["k", "greedy", *CURVES, *(f"{name}_ratio" for name in CURVES)])]
    # In batches, because an exact value can have thousands of digits.
    for start in range(0, len(budgets), 1000):
        batch = budgets[start : start + 1000]
        for k, best, *others in zip(batch, *curves.efficiencies(batch).values(), strict=True):
            ratios = [value / best if best else None for value in others]
            cells = (k, best, *others, *ratios)
            lines.append(",".join("" if c is None else f"{float(c):.15g}" for c in cells))
    return "\n".join(lines)


def _with_one_leaver(by_curve: Mapping[str, T], value: T) -> dict[str, T]:
    """The one-leaver bound goes after the paper's."""
    items = list(by_curve.items())
    items.insert(list(by_curve).index("paper_bound") + 1, (SAMPLED, value))
    return dict(items)


def _worst(curves: Frontier) -> dict[str, Worst]:
    worst = curves.one_leaver.worst
    return {} if worst is None else _with_one_leaver(curves.worst, worst)


def _efficiencies(curves: Frontier, listed: list[Q]) -> dict[str, list[Q]]:
    return _with_one_leaver(curves.efficiencies(listed), list(map(curves.one_leaver.at, listed)))


def _as_text(curves: Frontier, listed: list[Q], prices: list[GapPrices]) -> str:
    instance = curves.instance
    parts = [
        f"People: {_amount(instance.size)}. Groups: {len(instance.groups):,}. "
        f"Buckets: {len(instance.buckets):,}. Expected positives: {float(instance.positives):,.3f}."
    ]
    if curves.worst:
        axioms = _with_one_leaver(CURVES, ONE_LEAVER)
        rows = [
            (name, f"{float(worst.ratio):.6f}", _where(worst), axioms[name])
            for name, worst in _worst(curves).items()
        ]
        parts.append(columns([("curve", "worst ratio to greedy", "at", "axioms"), *rows]))
    else:
        parts.append("Nobody can be positive, so every efficiency is 0 and no ratio is defined.")
    parts += map(_gap_table, prices)
    if listed:
        values = _efficiencies(curves, listed)
        cells = [
            [_amount(k), *(f"{float(value):,.3f}" for value in row)]
            for k, *row in zip(listed, *values.values(), strict=True)
        ]
        parts.append(columns([["efficiency at k", *values], *cells]))
    parts += [
        f"{name} is rounded up after 30 digits: there are too many different bucket sizes."
        for name in curves.rounded
    ]
    if not curves.one_leaver.is_exact:
        parts.append(f"{SAMPLED} is a floating-point estimate: there are too many buckets.")
    return "\n\n".join(parts)


def _gap_table(prices: GapPrices) -> str:
    rows = {f"{float(gap):g}": value for gap, value in prices.listed.items() if gap < prices.enough}
    rows[f"{float(prices.enough):g} or more"] = prices.greedy
    rows["equal_opportunity"] = prices.equal_opportunity
    cells = [
        (name, f"{float(value):,.3f}", f"{float(value / prices.greedy):.6f}")
        for name, value in rows.items()
    ]
    return columns([(f"gap at k = {_amount(prices.k)}", "efficiency", "ratio to greedy"), *cells])


def _where(worst: Worst) -> str:
    return f"{'0 < k <=' if worst.from_zero else 'k ='} {_amount(worst.k)}"


def _amount(value: Q) -> str:
    return f"{int(value):,}" if is_whole(value) else readable(value)


def _as_json(curves: Frontier, listed: list[Q], prices: list[GapPrices]) -> dict[str, object]:
    from axioms import __version__

    worst, values = _worst(curves), _efficiencies(curves, listed)
    names = _with_one_leaver(CURVES, ONE_LEAVER)
    return {
        "format": 1,
        "version": __version__,
        "people": str(curves.instance.size),
        "positives": str(curves.instance.positives),
        "worst_ratio": {name: str(worst[name].ratio) if worst else None for name in names},
        "worst_k": {name: str(worst[name].k) if worst else None for name in names},
        "worst_from_zero": {name: worst[name].from_zero if worst else None for name in names},
        "rounded": list(curves.rounded),
        "estimated": [] if curves.one_leaver.is_exact else [SAMPLED],
        "efficiencies": [
            dict(zip(["k", *values], map(str, row), strict=True))
            for row in zip(listed, *values.values(), strict=True)
        ],
        "gaps": [
            {
                "k": str(one.k),
                "efficiencies": {str(gap): str(value) for gap, value in one.listed.items()},
                "equal_opportunity": str(one.equal_opportunity),
            }
            for one in prices
        ],
    }
