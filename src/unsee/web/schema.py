"""What the API takes and gives, as its OpenAPI description states it."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from unsee import fills
from unsee.detectors import registry
from unsee.io import pdf
from unsee.pipeline import exceptions
from unsee.web.uploads import MOST_BYTES, MOST_PIXELS, MOST_WAITING

MEDIA_TYPES = [f"image/{name}" for name in "jpeg png webp avif tiff gif bmp heic".split()]
PDF = "application/pdf"
MEDIA_TYPES.append(PDF)
_FILE = {"schema": {"type": "string", "format": "binary"}}


def _kinds(text: str) -> str:
    return ",".join(map(str, registry.parsed(text)))


def _labels(text: str) -> str:
    """A filter's label is not among them, since the server's filters always apply."""
    exceptions.labels(exceptions.parsed(text), ())
    return text


def _fill(text: str) -> str:
    fills.named(text)
    return text


def _any_case(*words: str) -> str:
    return "|".join(
        "".join(f"[{c.upper()}{c}]" if c.isalpha() else f"[{c}]" for c in word) for word in words
    )


def _told(pattern: str) -> WithJsonSchema:
    """For the description alone. The check itself is the commands', whose message is clearer."""
    return WithJsonSchema({"type": "string", "pattern": pattern})


_NAMES = (*registry.names(), registry.ALL)
_KIND = f"(?:{_any_case(*_NAMES)})"
_Kinds = Annotated[str, _told(f"^[ ,]*{_KIND}(?: *,[ ,]*{_KIND})*[ ,]*$"), AfterValidator(_kinds)]
_LABEL = "|".join(
    "[ _-]*".join(map(_any_case, re.split("[ _-]", label)))
    for label in (*exceptions.built_in_labels(), *registry.installed())
)
_ENTRY = rf"[\s_-]*(?:(?:{_LABEL})[\s_-]*)?"
_Labels = Annotated[str, _told(f"^{_ENTRY}(?:,{_ENTRY})*$"), AfterValidator(_labels)]
_Fill = Annotated[
    str,
    _told(f"^ *(?:{_any_case(*fills.FILLS)}|#?[0-9A-Fa-f]{{6}}) *$"),
    AfterValidator(_fill),
]
_Absent = SkipJsonSchema[None]


class Search(BaseModel):
    # A misspelt option must not pass for the default, which would leave a secret in view.
    model_config = ConfigDict(extra="forbid")

    kinds: list[_Kinds] = Field(
        default_factory=list,
        description=f"Any of {', '.join(_NAMES)}, with commas or repeated. The default is the"
        " server's, usually codes.",
    )
    match: list[Annotated[str, Field(min_length=1, max_length=1000)]] = Field(
        default_factory=list, description="Words or a regular expression to look for as well."
    )
    exclude: list[_Labels] = Field(
        default_factory=list,
        description="Labels of regions to leave, with commas or repeated, beside the server's.",
    )
    exclude_match: list[Annotated[str, Field(min_length=1, max_length=1000)]] = Field(
        default_factory=list, description="Exact words for pii to leave, beside the server's."
    )
    threshold: Annotated[float, Field(gt=0, lt=1)] | _Absent = Field(
        None, description="Lower misses less and raises more false alarms."
    )


class Hiding(Search):
    fill: _Fill | _Absent = Field(
        None,
        description=f"{', '.join(fills.FILLS)} or a colour as rrggbb. The default is each kind's.",
    )
    regions: Annotated[str, Field(pattern=r"^\s*\[[\s\S]*\]\s*$")] | _Absent = Field(
        None, description="Look for nothing, and cover exactly these: a JSON list, as scan gives."
    )
    dpi: Annotated[float, Field(ge=pdf.LEAST_DPI, le=pdf.MOST_DPI)] = Field(
        pdf.DPI, description="The resolution of a PDF's new pages."
    )
    name: Annotated[str, Field(max_length=255)] | _Absent = Field(
        None, description="The file's name, for Content-Disposition."
    )


class Region(BaseModel):
    kind: str = Field(description="Its label, such as code or face.")
    frame: int = Field(description="The frame or page, counted from 0.")
    polygon: list[tuple[int | float, int | float]] = Field(
        description="Its corners in order, each as [x, y] from the top left of the upright picture."
    )
    note: str | _Absent = Field(None, description="Send it back, and the region keeps its fill.")


class Found(BaseModel):
    """Polygons are in pixels, or a PDF's points. None found does not mean none is there."""

    looked_for: list[str]
    excluded: list[str] | _Absent = Field(None, description="Labels that were left on purpose.")
    width: int
    height: int
    frames: int
    regions: list[Region]


class Health(BaseModel):
    status: str
    version: str


class Problem(BaseModel):
    detail: str


UPLOAD = {
    "requestBody": {
        "required": True,
        "description": "The picture's bytes. They decide its format, whatever the Content-Type.",
        "content": dict.fromkeys(MEDIA_TYPES, _FILE),
    }
}
PICTURE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The safe picture.", "content": dict.fromkeys(MEDIA_TYPES, _FILE)}
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        401: "The server has a token, and it was not given.",
        403: "The Host or the Origin is foreign.",
        408: "The body took too long to arrive.",
        409: "The regions, patterns or exceptions cannot be used, or a kind's model is missing.",
        413: f"The body is over {MOST_BYTES // 2**20} MiB.",
        415: "The body, or the form's file, is neither a PDF nor a picture in a known format.",
        422: f"An option is wrong, or the picture is damaged or over {MOST_PIXELS // 10**6} MP.",
        429: f"{MOST_WAITING} requests, or too many bytes, are held already. Try again.",
        503: "There is not enough memory for it, or the GPU failed.",
    }.items()
}
