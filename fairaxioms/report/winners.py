"""The page of a draw or a waiting list."""

from collections.abc import Sequence
from pathlib import Path

from allocators import Rule
from fairaxioms.decisions.columns import Decision
from fairaxioms.decisions.record import Record, column_hash
from fairaxioms.decisions.summary import notes_on
from fairaxioms.decisions.winners import (
    held_out_gaps,
    winners_by_group,
    winners_by_tier,
    winners_down_the_list,
)
from fairaxioms.population.warnings import Headline
from fairaxioms.report.templates import fill


def write_winners_page(
    path: Path, decision: Decision, rule: Rule, record: Record, warnings: Sequence[str]
) -> None:
    population, allocation, added = decision.population, decision.allocation, decision.added
    groups = allocation and winners_by_group(decision, allocation, added["selected"].to_numpy())
    has_groups = bool(population.columns.group)
    fill(
        "winners.html",
        path,
        record=record,
        seed=record.seed,
        source=Path(population.table.source).name,
        instance=population.instance,
        allocation=allocation,
        has_groups=has_groups,
        groups=groups if has_groups else [],
        tiers=winners_by_tier(decision),
        held_out=held_out_gaps(decision, rule),
        history=population.history and Path(population.history.source).name,
        beyond=_is_beyond(decision, record),
        longest=groups and max(max(row.expected, row.won) for row in groups),
        declined=int(added["declined"].sum()) if "declined" in added else 0,
        milestones=winners_down_the_list(decision, rule) if "rank" in added and has_groups else {},
        headlines=[warning for warning in warnings if isinstance(warning, Headline)],
        notes=[*notes_on(population, rule), *(w for w in warnings if not isinstance(w, Headline))],
    )


def _is_beyond(decision: Decision, record: Record) -> bool:
    """Whether places went further down a waiting list than its record says."""
    if record.kind == "draw" or "selected" not in decision.added:
        return False
    recorded = record.options.selected_sha256 if record.options else None
    return column_hash(decision, "selected") != recorded
