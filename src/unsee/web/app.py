"""The routes. Those under /v1 and /healthz are promised; /page serves the review page alone."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer

import unsee
from unsee import fills
from unsee.detectors import registry
from unsee.pipeline import exceptions
from unsee.pipeline.redactor import Redactor
from unsee.web import answers, schema
from unsee.web.guard import Access, Guard
from unsee.web.uploads import MOST_BYTES, Uploads

_PAGE = Path(__file__).with_name("page")
_Password = Annotated[
    str | None, Header(alias="X-Unsee-Password", description="Of a PDF, percent-encoded.")
]
_LISTS = ("kinds", "match", "exclude", "exclude_match")
_FILES = {
    "/": ("review.html", "text/html"),
    "/docs": ("api.html", "text/html"),
    "/page/style.css": ("style.css", "text/css"),
    **{f"/page/{n}.js": (f"{n}.js", "text/javascript") for n in ("review", "editor", "api")},
}


def _wrong_option(request: Request, error: Exception) -> Response:
    """FastAPI's own answer repeats the value, which may be a secret word."""
    assert isinstance(error, RequestValidationError)
    causes = {}
    for one in reversed(error.errors()):  # the first for each option is the telling one
        name, cause = one["loc"][:2][-1], one["msg"].removeprefix("Value error, ")
        cause = (
            "it must be a JSON list" if name == "regions" else cause.replace("'#rrggbb'", "rrggbb")
        )
        causes[name] = f"{name}: {cause}"
    return JSONResponse({"detail": "; ".join(causes.values())}, 422)


async def _once_each(request: Request) -> None:
    counts = Counter(name for name, _ in request.query_params.multi_items())
    if twice := [name for name, n in counts.items() if n > 1 and name not in _LISTS]:
        raise HTTPException(422, f"{twice[0]} is given more than once")


def _add_page(app: FastAPI, uploads: Uploads, redactor: Redactor) -> None:
    def add_file(route: str, name: str, media_type: str) -> None:
        app.get(route, include_in_schema=False)(
            lambda: FileResponse(_PAGE / name, media_type=media_type)
        )

    for route, (name, media_type) in _FILES.items():
        add_file(route, name, media_type)

    @app.get("/page/settings", include_in_schema=False)
    async def settings() -> dict[str, object]:
        titles = {name: kind.title or name for name, kind in registry.BUILT_IN.items()}
        kinds = [*registry.BUILT_IN.values(), *redactor.chosen]
        left = list(exceptions.labels(redactor.settings.excluded, kinds))
        return {
            "available": {name: titles.get(name, name) for name in registry.names()},
            "kinds": [kind.name for kind in redactor.kinds],
            "more": [kind.name for kind in redactor.searches if kind not in redactor.kinds],
            "left": left + ["the server's excepted words"] * bool(redactor.spared),
            "fills": list(fills.FILLS),
            "mostBytes": MOST_BYTES,
        }

    @app.post("/page/scan", include_in_schema=False)
    async def scan_without_kinds(request: Request) -> Response:
        rest = redactor.changed(replace(redactor.settings, kinds=()))
        return uploads.handle(
            request, partial(answers.scan, rest, schema.Search(threshold=None), None)
        )

    @app.post("/page/view", include_in_schema=False)
    async def view(request: Request, frame: Annotated[int, Query(ge=0)] = 0) -> Response:
        return uploads.handle(request, partial(answers.view, frame))


def made(redactor: Redactor, access: Access) -> FastAPI:
    about = "Send a picture as the raw body, with options in the query."
    # FastAPI's own pages load their scripts from elsewhere.
    app = FastAPI(
        title="unsee", version=unsee.__version__, description=about, docs_url=None, redoc_url=None
    )
    app.add_middleware(Guard, access=access)
    app.add_exception_handler(RequestValidationError, _wrong_option)
    uploads, needs = Uploads(), [Depends(_once_each)]
    needs += [Depends(HTTPBearer())] * (access.token is not None)
    upload = partial(app.post, openapi_extra=schema.UPLOAD, dependencies=needs)

    @upload("/v1/hide", response_class=Response, responses=schema.PICTURE | schema.PROBLEMS)
    async def hide(
        request: Request, asked: Annotated[schema.Hiding, Query()], password: _Password = None
    ) -> Response:
        """The picture in its own format, with its secrets covered and its metadata removed."""
        return uploads.handle(request, partial(answers.hide, redactor, asked, password))

    @upload("/v1/scan", response_model=schema.Found, responses=schema.PROBLEMS)
    async def scan(
        request: Request, asked: Annotated[schema.Search, Query()], password: _Password = None
    ) -> Response:
        """Where the secrets are. It never says what they are."""
        return uploads.handle(request, partial(answers.scan, redactor, asked, password))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", responses={403: schema.PROBLEMS[403]})
    async def health() -> schema.Health:
        """Answers even when the server is busy, and needs no token."""
        return schema.Health(status="ok", version=unsee.__version__)

    _add_page(app, uploads, redactor)
    return app
