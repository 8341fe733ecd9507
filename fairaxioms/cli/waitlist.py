"""fairaxioms waitlist"""

from typing import Annotated

import typer

from allocators.errors import InputError
from fairaxioms.cli import table_options as table
from fairaxioms.cli.output import progress_bar, tell
from fairaxioms.cli.table_output import deciding, deliver, repeat_record


def waitlist(
    file: table.TableArgument,
    seed: table.SeedOption = None,
    rule: Annotated[
        str | None,
        typer.Option(
            "--rule", metavar="RULE", help="A built-in rule but eo_mixture.  [default: eo_ranked]"
        ),
    ] = None,
    *,
    table_options: table.TableOptions,
    output: table.TableOutputOption = None,
    sort: Annotated[
        bool, typer.Option("--sort", help="List people by rank, not in the table's order.")
    ] = False,
    record: table.RecordOption = None,
    verify: table.VerifyOption = None,
) -> None:
    """Rank everyone, so that for every k the first k are a draw for k places."""
    with deciding(rule, [file, table_options.history, verify], output, record) as chosen:
        from allocators.lotteries.waiting import advice, is_slow, require_waiting_list
        from axioms.core.wording import people
        from fairaxioms.decisions.columns import by_rank, rank_people
        from fairaxioms.decisions.record import record_of, write_record
        from fairaxioms.decisions.shares import rule_name
        from fairaxioms.decisions.summary import basis

        require_waiting_list(chosen)
        if verify is not None:
            given, fixed = None if rule is None else chosen, (seed, record)
            decision, text = repeat_record("waitlist", verify, file, table_options, given, fixed)
        elif seed is None:
            raise InputError("A waiting list needs --seed, or --verify to repeat a recorded one.")
        else:
            population = table_options.load(file)
            if is_slow(chosen, population.instance):
                hint = "" if population.calibration else f" {advice(population.instance)}"
                tell(f"With so many distinct scores, this can take minutes.{hint}")
            with progress_bar() as update:
                decision = rank_people(population, chosen, seed, lambda *n: update("ranking", *n))
            text = (
                f"Ranked {people(population.instance.size)} with seed {seed}. For every k, each is "
                f"in the first k with exactly their share of k places under {rule_name(chosen)}.\n"
                f"{basis(population)}"
            )
    deliver(by_rank(decision) if sort else decision, output, text, decision.population.warnings)
    if record is not None and seed is not None:
        write_record(record, record_of(decision, chosen, seed))
