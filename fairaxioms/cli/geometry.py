"""`fairaxioms geometry`: draw the regions, the maximum curve, the budget line and the optimum."""

from typing import Annotated

import typer

from allocators import InputError, Instance, Q, best_signature, maximum_curve
from allocators.errors import unknown_name
from allocators.geometry import limiting_groups
from allocators.labels import Group, group_name
from allocators.numbers import readable
from fairaxioms.cli.instances import FicoOption, SourceArgument, load_instance
from fairaxioms.cli.options import Format, FormatOption, OutputOption, PlotOption
from fairaxioms.cli.output import emit
from fairaxioms.options.tables import TableOptions, read_budget

MOST_GROUPS_NAMED = 10


def geometry(
    source: SourceArgument = None,
    fico: FicoOption = False,
    k: Annotated[
        str | None, typer.Option("-k", metavar="K", help="Add this budget's line and optimum.")
    ] = None,
    plot: PlotOption = None,
    reorder: Annotated[
        str | None,
        typer.Option(
            metavar="GROUP", help="Draw this group's buckets, border and reordering instead."
        ),
    ] = None,
    *,
    table_options: TableOptions,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Draw what each group can reach, and where the best fair allocation lies."""
    from fairaxioms.plots import plot_format, save_figure

    if plot is not None:
        plot_format(plot)
    elif reorder is not None or (k is None and style is Format.TEXT):
        raise InputError("Name a file to draw in, as in --plot geometry.png.")
    instance = load_instance(source, fico, [plot, output], table_options)
    exact_k = None if k is None else read_budget(instance, k)
    if plot is not None:
        from fairaxioms.plots.geometry import geometry_figure
        from fairaxioms.plots.reordering import reordering_figure

        if reorder is None:
            save_figure(geometry_figure(instance, exact_k), plot)
        else:
            save_figure(reordering_figure(instance, _group_named(instance, reorder)), plot)
    emit((_as_json if style is Format.JSON else _as_text)(instance, exact_k), output)


def _group_named(instance: Instance, name: str) -> Group:
    groups = {group_name(group): group for group in instance.groups}
    if name not in groups:
        raise unknown_name("group", name, groups)
    return groups[name]


def _optimum(instance: Instance, k: Q) -> dict[str, Q | None]:
    x, y = best_signature(instance, k)
    return {
        "x": x if instance.positives else None,
        "y": y if instance.negatives else None,
        "efficiency": instance.positives * x,
    }


def _as_text(instance: Instance, k: Q | None) -> str:
    lines = [f"The maximum curve has {len(maximum_curve(instance)):,} corners, with its two ends."]
    if k is not None:
        values = ", ".join(
            f"{name} = {'undefined' if value is None else readable(value)}"
            for name, value in _optimum(instance, k).items()
        )
        lines.append(f"The optimum at k = {readable(k)}: {values}.")
        if limiting := limiting_groups(instance, k):
            names = ", ".join(map(group_name, limiting[:MOST_GROUPS_NAMED]))
            more = len(limiting) - MOST_GROUPS_NAMED
            lines.append(f"It lies on the border of: {names}{f' and {more:,} more' * (more > 0)}.")
    return "\n".join(lines)


def _as_json(instance: Instance, k: Q | None) -> dict[str, object]:
    from axioms import __version__

    optimum = None
    if k is not None:
        optimum = {
            "k": str(k),
            **{name: None if v is None else str(v) for name, v in _optimum(instance, k).items()},
            "limiting_groups": limiting_groups(instance, k),
        }
    return {
        "format": 1,
        "version": __version__,
        "maximum_curve": [[str(x), str(y)] for x, y in maximum_curve(instance)],
        "optimum": optimum,
    }
