"""fairaxioms draw"""

from typing import Annotated

import typer

from allocators.errors import InputError
from fairaxioms.cli import table_options as table
from fairaxioms.cli.table_output import deciding, deliver, repeat_record


def draw(
    file: table.TableArgument,
    k: Annotated[str | None, typer.Option("-k", metavar="K", help="The number of places.")] = None,
    seed: table.SeedOption = None,
    rule: table.RuleOption = None,
    *,
    table_options: table.TableOptions,
    output: table.TableOutputOption = None,
    record: table.RecordOption = None,
    verify: table.VerifyOption = None,
    timeout: table.TimeoutOption = None,
) -> None:
    """Pick exactly k people, each with their share as probability."""
    if verify is not None:
        with deciding(
            rule, [file, table_options.history, verify], output, timeout=timeout
        ) as chosen:
            given, fixed = None if rule is None else chosen, (k, seed, record)
            decision, verdict = repeat_record("draw", verify, file, table_options, given, fixed)
        deliver(decision, output, verdict, decision.population.warnings)
        return
    if k is None or seed is None:
        raise InputError("A draw needs -k and --seed, or --verify to repeat a recorded one.")

    with deciding(rule, [file, table_options.history], output, record, timeout=timeout) as chosen:
        from allocators import exact
        from axioms.core.wording import people
        from fairaxioms.cli.summary_text import describe
        from fairaxioms.decisions.columns import draw_people, shares_to_draw
        from fairaxioms.decisions.record import record_of, write_record
        from fairaxioms.decisions.summary import summarize_allocation

        population = table_options.load(file)
        allocation = shares_to_draw(chosen, population.instance, k)
        decision = draw_people(population, allocation, seed)
        summary = summarize_allocation(population, chosen, exact(k), allocation)
    text = f"{describe(summary)}\nDrew {people(summary.k)} with seed {seed}."
    deliver(decision, output, text, summary.warnings)
    if record is not None:
        write_record(record, record_of(decision, chosen, seed, allocation))
