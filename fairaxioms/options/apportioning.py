"""The flags for a rule that apportions."""

from typing import Annotated, TypedDict

from fairaxioms.options import Flag


class ApportioningFlags(TypedDict, total=False):
    apportions: Annotated[
        str,
        Flag("FORM", "The rule divides seats by sizes, which it gets as a list, dict or array."),
    ]
    minimum: Annotated[int, Flag("SEATS", "That rule promises each party so many.  [default: 0]")]


class SizeOptions(TypedDict, total=False):
    size: Annotated[
        str,
        Flag(
            "COLUMN",
            "For a rule that apportions: the column of sizes. --id names the parties.  "
            "[default: size]",
        ),
    ]
