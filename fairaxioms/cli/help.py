"""The help of a command that takes a rule, with its many flags under headings."""

from typing import Any

_HEADINGS = {
    "Any rule": "--call --command --refuses --rng --axiom --all --expect-violated",
    "A rule that picks people from a table": (
        "--like --selects --returns --eligible --id --group --no-groups --score --no-score "
        "--scores --lower-is-better --privilege --column"
    ),
    "A rule that apportions seats by size": "--apportions --minimum --size",
    "A rule that gives shares to buckets": (
        "--whole-budgets --generalize --shape --family --count --outcome --history "
        "--history-sheet --positive --bands"
    ),
    "Your own data": "--data -k --sheet --exact-labels --decided --reference",
    "The search": (
        "--effort --people --max-people --budgets --label --at-most --domain --tolerance --seed "
        "--saved --timeout --time-limit --jobs"
    ),
}
_OTHERS = "Output"


def write_by_heading(parameters: list[Any], ctx: Any, formatter: Any) -> None:
    """The parameters are click's, whose classes newer typers keep private."""
    left = [one for one in parameters if one.get_help_record(ctx)]
    sections = {"Arguments": [one for one in left if one.param_type_name == "argument"]}
    for heading, flags in _HEADINGS.items():
        sections[heading] = [one for flag in flags.split() for one in left if flag in one.opts]
    placed = [one for section in sections.values() for one in section]
    sections[_OTHERS] = [one for one in left if one not in placed]
    for heading, section in sections.items():
        if section:
            with formatter.section(heading):
                formatter.write_dl([one.get_help_record(ctx) for one in section])
