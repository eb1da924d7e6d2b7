"""A hook for MkDocs, which writes the table of kinds from the registry."""

from unsee import fills
from unsee.detectors import registry
from unsee.detectors.kind import Kind

MARKER = "<!-- The table of kinds is generated here. -->"


def _row(kind: Kind) -> str:
    fill = next((f"`{name}`" for name, one in fills.FILLS.items() if one is kind.fill), "its own")
    covers = f"{kind.description[0].upper()}{kind.description[1:]}. {kind.caution}".strip()
    return f"| `{kind.name}` | {covers} | {fill} | {f'`{kind.extra}`' if kind.extra else 'none'} |"


def on_page_markdown(markdown: str, **context: object) -> str:
    head = ["| Kind | What it covers | Default fill | Extra |", "|---|---|---|---|"]
    return markdown.replace(MARKER, "\n".join([*head, *map(_row, registry.BUILT_IN.values())]))
