"""The routes. Those under /v1 and /healthz are promised; /page serves the review page alone."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeVar

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

import unsee
from unsee.pipeline.redactor import Redactor
from unsee.web import answers, forms, schema
from unsee.web.guard import Access, Guard
from unsee.web.review import routes
from unsee.web.review.local import LocalFiles
from unsee.web.uploads import Uploads, Work

_Password = Annotated[
    str | None, Header(alias="X-Unsee-Password", description="Of a PDF, percent-encoded.")
]
_LISTS = ("kinds", "match", "exclude", "exclude_match")
_Asked = TypeVar("_Asked", bound=schema.Search)


def _wrong_option(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    return JSONResponse({"detail": forms.causes(error.errors(), 2)}, 422)


async def _once_each(request: Request) -> None:
    counts = Counter(name for name, _ in request.query_params.multi_items())
    if twice := [name for name, n in counts.items() if n > 1 and name not in _LISTS]:
        raise HTTPException(422, f"{twice[0]} is given more than once")


def _work(request: Request, asked: _Asked, answer: Callable[[_Asked, bytes], Response]) -> Work:
    if not forms.is_form(request):
        return partial(answer, asked)
    return lambda body: answer(*forms.unpacked(request, body, type(asked)))


def made(redactor: Redactor, access: Access, local: LocalFiles | None = None) -> FastAPI:
    about = (
        "Send a picture as the raw body, with options in the query. Or send a multipart form, with"
        " the picture in the field file and the options in fields of their own, which no proxy"
        " logs."
    )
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
        answer = partial(answers.hide, redactor, password)
        return uploads.handle(request, _work(request, asked, answer))

    @upload("/v1/scan", response_model=schema.Found, responses=schema.PROBLEMS)
    async def scan(
        request: Request, asked: Annotated[schema.Search, Query()], password: _Password = None
    ) -> Response:
        """Where the secrets are. It never says what they are."""
        answer = partial(answers.scan, redactor, password)
        return uploads.handle(request, _work(request, asked, answer))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", responses={403: schema.PROBLEMS[403]})
    async def health() -> schema.Health:
        """Answers even when the server is busy, and needs no token."""
        return schema.Health(status="ok", version=unsee.__version__)

    app.include_router(routes.router(redactor, uploads, local or LocalFiles()))
    return app
