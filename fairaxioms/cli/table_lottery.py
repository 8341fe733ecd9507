"""What draw and waitlist share: making or repeating the lottery, and what is said about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from allocators import InputError, Rule, exact
from fairaxioms.cli.output import progress_bar, sparing_a_record, tell
from fairaxioms.cli.table_options import (
    Destination,
    GuaranteeOptions,
    LotteryOptions,
    history_file,
)
from fairaxioms.cli.table_output import Account, deciding, deliver
from fairaxioms.options import flag_name
from fairaxioms.options.tables import TableOptions

if TYPE_CHECKING:
    from fairaxioms.decisions.columns import Decision
    from fairaxioms.decisions.plans import Kind, Plan, Waiting
    from fairaxioms.decisions.record import Record

_WORTH_A_WORD = 1  # seconds
_WHERE_TABLES_ARE = ("--history", "--sheet", "--history-sheet")


@dataclass(frozen=True)
class LotteryCommand:
    """One `draw` or `waitlist`, as it was typed."""

    kind: "Kind"
    file: Path
    k: str | None
    rule: str | None
    guarantee: GuaranteeOptions
    table_options: TableOptions
    options: LotteryOptions
    destination: Destination
    timeout: float | None = None
    declined: list[Path] | None = None
    sort: bool = False

    def run(self) -> None:
        """The record is written first, so that nobody sees winners of whom there is none."""
        options = self.options
        inputs = [self.file, history_file(self.table_options), *(self.declined or ())]
        inputs += [options.verify, *(options.published or ())]
        outputs = (self.destination, options.record, options.page)
        with deciding(
            self.rule, self.guarantee, inputs, *outputs, timeout=self.timeout, tiers=options.tiers
        ) as chosen:
            from fairaxioms.decisions.columns import by_rank
            from fairaxioms.decisions.record import record_of, write_record

            if options.page is not None:
                from fairaxioms.report import require_libraries

                require_libraries()
            with _waiting() as waiting:
                if options.verify is None:
                    decision, plan, account = self._make(chosen, waiting)
                    record = record_of(decision, plan) if options.record or options.page else None
                else:
                    record = self._read(options.verify)
                    decision, plan, account = self._repeat(record, chosen, waiting)

        def beforehand() -> list[str]:
            if record is None:
                return []
            notes = [] if options.record is None else write_record(options.record, record)
            if options.page is not None:
                from fairaxioms.jobs.loading import source_file
                from fairaxioms.report import write_page
                from fairaxioms.report.winners import winners_page

                page = winners_page(decision, plan.rule, record, account.warnings)
                files = [*inputs, source_file(self.rule or "")]
                with sparing_a_record(options.page):
                    write_page(options.page, page, decision.population, files)
            return notes

        shown = by_rank(decision) if self.sort else decision
        deliver(shown, self.destination, account, beforehand)

    def _make(self, rule: Rule, waiting: "Waiting") -> tuple["Decision", "Plan", Account]:
        from allocators.lotteries.randomness import read_seed
        from allocators.lotteries.waiting import require_waiting_list
        from fairaxioms.cli.summary_text import describe, describe_lots, describe_lottery
        from fairaxioms.decisions.declined import read_declined
        from fairaxioms.decisions.entrants import load_entrants
        from fairaxioms.decisions.plans import Plan, carry_out, warnings_of
        from fairaxioms.decisions.summary import notes_on, order_warnings, summarize_allocation
        from fairaxioms.decisions.winners import winners_by_tier

        if self.kind == "waitlist":
            require_waiting_list(rule)
        if self.options.published is not None:
            raise InputError("--published is compared with a record, so it needs --verify.")
        if self.options.seed is None or (self.kind == "draw" and self.k is None):
            needs = "draw needs -k and" if self.kind == "draw" else "waiting list needs"
            raise InputError(f"A {needs} --seed, or --verify to repeat a recorded one.")
        seed = read_seed(self.options.seed)
        about = dict(self.table_options)
        population = load_entrants(self.kind, self.file, rule, self.options.tiers, about)
        plan = Plan(self.kind, rule, seed, self.k, read_declined(population, self.declined))
        decision = carry_out(population, plan, waiting)
        text = describe_lottery(decision, plan)
        warnings = [*warnings_of(decision, rule), *order_warnings(rule)]
        fields = _fields(plan)
        if population.tiers:
            fields["tiers"] = [
                {"tier": tier, "people": str(size), "share": share if share is None else str(share)}
                for tier, size, share, _ in winners_by_tier(decision)
            ]
        if population.columns.score is None:
            text = f"{describe_lots(decision)}\n{text}"
        if (allocation := decision.allocation) is None or population.columns.score is None:
            fields["notes"] = notes = notes_on(population, rule)
            return decision, plan, Account("\n".join([text, *notes]), warnings, fields)
        summary = summarize_allocation(population, rule, allocation.spent, allocation)
        if self.kind == "draw":
            warnings = [*summary.warnings, *decision.warnings()]
        fields |= summary.to_dict()
        return decision, plan, Account(f"{describe(summary)}\n{text}", warnings, fields)

    def _read(self, path: Path) -> "Record":
        from axioms.reporting import listing
        from fairaxioms.decisions.record import read_record

        if self.options.record is not None:
            raise InputError("--verify repeats a record and writes none, so leave out --record.")
        settled = {
            "--seed": self.options.seed,
            "-k": self.k if self.kind == "draw" else None,
            "--tiers": self.options.tiers,
            "--gap": self.guarantee.gap,
            "--min-group": self.guarantee.min_group,
        }
        flags = [flag for flag, value in settled.items() if value is not None]
        flags += [
            flag for flag in map(flag_name, self.table_options) if flag not in _WHERE_TABLES_ARE
        ]
        if flags:
            raise InputError(
                f"With --verify, the record settles {listing(flags)}: "
                f"leave {'them' if len(flags) > 1 else 'it'} out."
            )
        if (record := read_record(path)).kind != self.kind:
            kind = record.kind
            raise InputError(f"{path} is the record of a {kind}: use fairaxioms {kind}.")
        return record

    def _repeat(
        self, record: "Record", rule: Rule, waiting: "Waiting"
    ) -> tuple["Decision", "Plan", Account]:
        from fairaxioms.cli.summary_text import describe_offer, describe_verified
        from fairaxioms.decisions.guarantee import concessions
        from fairaxioms.decisions.plans import warnings_of
        from fairaxioms.decisions.published import compare_published
        from fairaxioms.decisions.verification import caveats, move_down, repeat

        given = None if self.rule is None else rule
        about = self.table_options
        sheets = about.get("sheet"), about.get("history_sheet")
        recorded = repeat(record, self.file, about.get("history"), given, waiting, sheets)
        decision, plan = move_down(recorded, self.k, self.declined)
        lines = [describe_verified(record), *caveats(record, given is not None)]
        lines += concessions(plan.rule, decision.population.instance)
        if decision is not recorded.decision:
            lines.append(f"Beyond the record, on the same list: {describe_offer(decision)}")
        if self.options.published is not None:
            for text, left_open in compare_published(decision, self.options.published):
                lines.append(" ".join([text, *left_open]))
        fields = _fields(plan) | {"rule": record.rule, "verified": True, "notes": lines}
        return decision, plan, Account("\n".join(lines), warnings_of(decision, plan.rule), fields)


def _fields(plan: "Plan") -> dict[str, object]:
    from fairaxioms.decisions.shares import rule_name

    k = None if plan.k is None else str(exact(plan.k))
    return {"rule": rule_name(plan.rule), "seed": plan.seed, "k": k}


@contextmanager
def _waiting() -> Iterator["Waiting"]:
    from fairaxioms.decisions.plans import Waiting

    def announce(seconds: float, words: str) -> None:
        if seconds >= _WORTH_A_WORD:
            tell(words)

    with progress_bar(or_lines=True) as update:
        update("deciding", 0, 0)
        yield Waiting(announce, partial(update, "ranking"))
