"""The workbench's addresses: the page, an analysis of uploaded files, and its report in any format."""

import io
import json
import secrets
import threading
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from nofluke.app.report import Report
from nofluke.app.verbs import VERBS
from nofluke.app.workbench import forms
from nofluke.app.workbench.preview import preview
from nofluke.app.workbench.uploads import unpacked
from nofluke.model.errors import InputError
from nofluke.options.base import errors_in
from nofluke.read.tables import reading_once
from nofluke.render import FORMATS
from nofluke.wording import Lang

_HERE = Path(__file__).resolve().parent
_KEPT_REPORTS = 8  # in memory, for their downloads
# A report holds users' text, so it may run nothing and load nothing.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


class Workbench:
    def __init__(self, lang: Lang) -> None:
        self._lang = lang
        self._reports: dict[str, Report] = {}
        self._turn = threading.Lock()  # one job at a time: uploads change the working folder
        self.app = Starlette(
            routes=[
                Route("/setup", self._setup),
                Route("/analyses/{verb}", self._analyse, methods=["POST"]),
                Route("/reports/{key}/report{suffix}", self._report),
                Mount("/examples", StaticFiles(directory=_HERE / "examples")),
                Mount("/", StaticFiles(directory=_HERE / "static", html=True)),
            ]
        )

    def warm_up(self) -> None:
        """Load the libraries and fonts while the user is still looking for a file."""
        with self._turn:
            VERBS["compare"].function(_HERE / "examples" / "operators.csv", lang=self._lang).html()

    def _setup(self, request: Request) -> Response:
        return JSONResponse(forms.setup(self._language(request.query_params.get("lang"))))

    async def _analyse(self, request: Request) -> Response:
        """The body is a line of JSON (the settings, and each file's name and size), and then the files."""
        verb, body = request.path_params["verb"], io.BytesIO(await request.body())
        try:
            manifest = json.loads(body.readline())
            files = [(str(name), body.read(size)) for name, size in manifest["files"]]
            settings = dict(manifest["settings"])
        except (KeyError, TypeError, ValueError):
            return Response(status_code=400)
        if verb not in forms.FORMS:
            return Response(status_code=404)
        answer: dict[str, Any] = {}

        def work() -> Response:
            self._run(verb, files, settings, answer)
            return JSONResponse(answer)

        return await run_in_threadpool(self._in_turn, work, self._language(settings.get("lang")), answer)

    def _run(
        self, verb: str, files: list[tuple[str, bytes]], settings: dict[str, Any], answer: dict[str, Any]
    ) -> None:
        """Fills `answer` as it goes, so that a table is shown even where its analysis is refused."""
        keywords = forms.keywords(verb, settings)
        with unpacked(files) as paths, reading_once(), VERBS[verb].options.given(keywords) as options:
            argument: Any = str(settings.get("kind", ""))
            if forms.FORMS[verb].data != "none":
                if not paths and forms.FORMS[verb].data == "needed":
                    raise InputError("ui.error.no_data")
                answer["table"] = preview(verb, paths, options)
                argument = paths if len(paths) > 1 else next(iter(paths), None)
            report = VERBS[verb].function(argument, **keywords)
        key = secrets.token_urlsafe()
        self._reports = dict([*self._reports.items(), (key, report)][-_KEPT_REPORTS:])
        answer |= {"report": f"reports/{key}/report", "command": report.command}
        answer["groups"] = forms.FORMS[verb].groups(report.result)

    def _report(self, request: Request) -> Response:
        report, suffix = self._reports.get(request.path_params["key"]), request.path_params["suffix"]
        if report is None or suffix not in (*FORMATS, *forms.downloads(report.verb)):
            return Response(status_code=404)

        def work() -> Response:
            if suffix == ".html":
                return HTMLResponse(report.html(), headers={"content-security-policy": _REPORT_POLICY})
            return _download(report, suffix)

        return self._in_turn(work, report.options.lang, {})

    def _in_turn(self, work: Callable[[], Response], lang: Lang, answer: dict[str, Any]) -> Response:
        try:
            with self._turn, errors_in(lang):
                return work()
        except InputError as error:
            return JSONResponse({**answer, "error": str(error)}, 422)

    def _language(self, asked: object) -> Lang:
        return "zh" if (asked or self._lang) == "zh" else "en"


def _download(report: Report, suffix: str) -> Response:
    """One file; or a zip, where the format is several files or everything was asked for."""
    with TemporaryDirectory(prefix="nofluke-") as name:
        folder = Path(name)
        report.save(folder if suffix == ".zip" else folder / f"{report.verb}{suffix}")
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        if len(files) == 1:
            content = files[0].read_bytes()
        else:
            suffix, buffer = ".zip", io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for path in files:
                    archive.write(path, path.relative_to(folder))
            content = buffer.getvalue()
    disposition = f'attachment; filename="{report.verb}{suffix}"'
    return Response(
        content, media_type="application/octet-stream", headers={"content-disposition": disposition}
    )
