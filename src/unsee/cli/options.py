"""Arguments that several commands share."""

from typing import Annotated

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...", help="Pictures, folders, or - for a pipe.", show_default=False
    ),
]
Kinds = Annotated[
    str | None,
    typer.Option(metavar="KIND,...", help="What to look for.", show_default="codes"),
]
Threshold = Annotated[
    float | None,
    typer.Option(
        metavar="0..1",
        help="Lower misses fewer codes and raises more false alarms.",
        show_default="0.5",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace outputs that exist. Never an input.")
]
