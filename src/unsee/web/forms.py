"""A request whose options travel in its body, beside the file, where no proxy logs them."""

import logging
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, TypeVar, cast, get_origin

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

_Options = TypeVar("_Options", bound=BaseModel)
_FILE = "file"
_MOST_FIELDS = 20_000
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it would quote the body


def causes(errors: Iterable[Mapping[str, Any]], depth: int) -> str:
    """Pydantic's own message repeats the value, which may be a secret word."""
    found = {}
    for one in reversed(list(errors)):  # the first for each option is the telling one
        name, cause = one["loc"][:depth][-1], one["msg"].removeprefix("Value error, ")
        cause = (
            "it must be a JSON list" if name == "regions" else cause.replace("'#rrggbb'", "rrggbb")
        )
        found[name] = f"{name}: {cause}"
    return "; ".join(found.values())


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/")


def _parts(content_type: str, body: bytes) -> list[tuple[str, bytes]]:
    parts: list[tuple[str, bytes]] = []
    has_ended = False

    def add(part: Field | File) -> None:
        if len(parts) > _MOST_FIELDS:
            raise HTTPException(422, f"the form has over {_MOST_FIELDS:,} fields")
        value = cast(BytesIO, part.file_object).getvalue() if isinstance(part, File) else part.value
        parts.append(((part.field_name or b"").decode("latin-1"), value or b""))

    def end() -> None:
        nonlocal has_ended
        has_ended = True

    try:
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        in_memory = {"MAX_MEMORY_FILE_SIZE": len(body)}
        FormParser("multipart/form-data", add, add, end, boundary, config=in_memory).write(body)
    except FormParserError:
        has_ended = False
    if not has_ended:  # a word that was cut off would stay in view
        raise HTTPException(422, "the form is damaged or cut short")
    return parts


def unpacked(request: Request, body: bytes, model: type[_Options]) -> tuple[_Options, bytes]:
    """The options of the query and the form together, and the file."""
    parts = _parts(request.headers.get("content-type", ""), body)
    if len(files := [value for name, value in parts if name == _FILE]) != 1:
        raise HTTPException(415, f"send one file, as the raw body or in the form's field {_FILE}")
    try:
        fields = [(name, value.decode()) for name, value in parts if name != _FILE]
    except UnicodeDecodeError:
        raise HTTPException(422, "the form's fields must be in UTF-8") from None
    given: dict[str, Any] = {}
    for name, value in [*request.query_params.multi_items(), *fields]:
        if (own := model.model_fields.get(name)) and get_origin(own.annotation) is list:
            given.setdefault(name, []).append(value)
        elif name not in given:
            given[name] = value
        else:
            raise HTTPException(422, f"{name} is given more than once")
    try:
        return model.model_validate(given), files[0]
    except ValidationError as error:
        raise HTTPException(422, causes(error.errors(), 1)) from None
