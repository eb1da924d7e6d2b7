"""The page's files, and the routes under /page."""

from functools import partial
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from unsee import fills
from unsee.core import extras
from unsee.detectors import registry
from unsee.pipeline import exceptions
from unsee.pipeline.redactor import Redactor
from unsee.web import forms, uploads
from unsee.web.review import media, steps
from unsee.web.review.local import LocalFiles

MOST_BYTES = 256 * 2**20
"""Of one file."""
_FOLDER = Path(__file__).parents[1] / "page"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_ROUTES = {"review.html": "/", "api.html": "/docs"}


def _settings(redactor: Redactor, local: LocalFiles) -> dict[str, object]:
    titles = {name: kind.title or name for name, kind in registry.BUILT_IN.items()}
    kinds = [*registry.BUILT_IN.values(), *redactor.chosen]
    left = list(exceptions.labels(redactor.settings.excluded, kinds))
    return {
        "available": {name: titles.get(name, name) for name in registry.names()},
        "kinds": [kind.name for kind in redactor.kinds],
        "more": [kind.name for kind in redactor.searches if kind not in redactor.kinds],
        "left": left + ["the server's excepted words"] * bool(redactor.spared),
        "fills": list(fills.FILLS),
        "fill": redactor.settings.fill or "",
        "canRead": extras.has("text"),
        "mostBytes": MOST_BYTES,
        "files": local.names,
    }


def router(redactor: Redactor, queue: uploads.Uploads, local: LocalFiles) -> APIRouter:
    """All but the page's own files need a POST, and so the token."""
    made, progress = APIRouter(include_in_schema=False), dict[str, float]()
    handle = partial(queue.handle, most=MOST_BYTES + uploads.MOST_BYTES)

    def add_file(path: Path) -> None:
        route = _ROUTES.get(path.name, f"/page/{path.relative_to(_FOLDER).as_posix()}")
        made.get(route)(lambda: FileResponse(path, media_type=_TYPES[path.suffix]))

    for path in _FOLDER.rglob("*"):
        if path.suffix in _TYPES:
            add_file(path)

    @made.post("/page/settings")
    async def settings() -> dict[str, object]:
        return _settings(redactor, local)

    @made.post("/page/progress")
    async def reached(ticket: str) -> float:
        return progress.get(ticket, 0)

    @made.post("/page/files/{number}")
    async def read(request: Request, number: int) -> Response:
        return handle(request, partial(local.read, number))

    @made.post("/page/files/{number}/save")
    async def save(request: Request, number: int) -> Response:
        return handle(request, partial(local.save, number))

    def work(step: steps.Step, request: Request, body: bytes) -> Response:
        asked, data = forms.unpacked(request, body, steps.Asked)

        def on_progress(share: float) -> None:
            progress[asked.ticket] = share
            uploads.check_wanted()

        try:
            return step(redactor, media.opened(data, asked.password, on_progress), asked)
        finally:
            progress.pop(asked.ticket, None)

    @made.post("/page/{name}")
    async def any_step(request: Request, name: str) -> Response:
        if name not in steps.STEPS:
            raise HTTPException(404)
        return handle(request, partial(work, steps.STEPS[name], request))

    return made
