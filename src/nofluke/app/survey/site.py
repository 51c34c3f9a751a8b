"""The survey's web application. A subject can reach their next question and its media, and nothing else.

Handlers never wait between reading the store and writing to it, so requests cannot interleave there.
"""

import hashlib
import re
import secrets
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from nofluke.app.survey.pages import page
from nofluke.collect.survey.answers import Answers
from nofluke.collect.survey.tags import copy_without_tags
from nofluke.model.errors import InputError
from nofluke.model.progress import announce
from nofluke.read.ratings.store import subject_name

LARGEST_BODY = 1024
_TOKEN = re.compile(r"[0-9a-f]{32}")
_COOKIE_SECONDS = 30 * 24 * 3600
_MEDIA_HEADERS = {
    # A file's own date and tag would tell it from the others.
    "etag": '"media"',
    "last-modified": "Sat, 01 Jan 2000 00:00:00 GMT",
    "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
}


def survey_site(answers: Answers, scratch: Path) -> Starlette:
    """`scratch` is a folder for the copies of the media that subjects get."""
    site = _Site(answers, scratch)
    return Starlette(
        routes=[
            Route("/", site.resume),
            Route("/new", site.welcome),
            Route("/start", site.start, methods=["POST"]),
            Route("/answer", site.answer, methods=["POST"]),
            Route("/media/{token}/{number}/{side}", site.media),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers={InputError: _not_saved, ClientDisconnect: _not_saved},
    )


class _Site:
    def __init__(self, answers: Answers, scratch: Path) -> None:
        self._answers, self._scratch = answers, scratch
        self._survey = answers.survey
        self._scores = {str(score): score for score in self._survey.labels}
        # Browsers share cookies between ports, so each survey needs a name of its own.
        self._cookie = "subject-" + hashlib.sha256(bytes(answers.path.resolve())).hexdigest()[:8]

    async def resume(self, request: Request) -> Response:
        return self._next_page(request.cookies.get(self._cookie, ""))

    async def welcome(self, request: Request) -> Response:
        return self._next_page("")

    async def start(self, request: Request) -> Response:
        token = (await _form(request)).get("token", "")
        if not _TOKEN.fullmatch(token):
            raise HTTPException(400)
        if self._answers.enrol(token) is None:
            return HTMLResponse(page("full", self._survey))
        response = self._next_page(token)
        response.set_cookie(self._cookie, token, max_age=_COOKIE_SECONDS, httponly=True)
        return response

    async def answer(self, request: Request) -> Response:
        form = await _form(request)
        token, number, score = (form.get(name, "") for name in ("token", "question", "score"))
        subject = self._answers.subject(token)
        if subject is None or not number.isdecimal() or score not in self._scores:
            raise HTTPException(400)
        self._answers.record(subject, int(number), self._scores[score])
        return self._next_page(token)

    async def media(self, request: Request) -> Response:
        asked = request.path_params
        subject = self._answers.subject(asked["token"])
        question = self._answers.next_question(subject) if subject else None
        is_next = question and str(question.number) == asked["number"]
        stimulus = question.sides.get(asked["side"]) if question and is_next else None
        if not stimulus or not stimulus.path or not stimulus.path.is_file():
            raise HTTPException(404)
        copy = self._scratch / hashlib.sha256(bytes(stimulus.path)).hexdigest()
        if not copy.exists():
            copy_without_tags(stimulus.path, copy)
        return FileResponse(copy, media_type=stimulus.media_type, headers=_MEDIA_HEADERS)

    def _next_page(self, token: str) -> Response:
        subject = self._answers.subject(token)
        if subject is None:
            # The token is made now and stored on starting, so that starting twice enrols once.
            return HTMLResponse(page("welcome", self._survey, token=secrets.token_hex(16)))
        if question := self._answers.next_question(subject):
            return HTMLResponse(page("question", self._survey, token=token, question=question))
        return HTMLResponse(page("thanks", self._survey, subject=subject_name(subject)))


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode("latin-1")))


async def _not_saved(request: Request, error: Exception) -> Response:
    """The experimenter hears of a full disk; the subject's page keeps its answer and tries again."""
    if isinstance(error, InputError):
        announce(error.message)
    return Response(status_code=503)
