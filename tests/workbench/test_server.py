"""The workbench's server, through plain requests."""

import http.client
import io
import json
import sys
import zipfile
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from support import ROOT, nameable, require

import nofluke as nf
from nofluke.app.arguments import verb_parser
from nofluke.app.verbs import VERBS
from nofluke.app.workbench import forms, uploads
from nofluke.app.workbench.preview import preview
from nofluke.app.workbench.site import Workbench
from nofluke.read import tables
from nofluke.render import FORMATS

OPERATORS = (ROOT / "examples" / "operators.csv").read_bytes()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    for name in ("TMPDIR", "TEMP"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.fixture
def ask(scratch, server):
    port = server("ui").port

    def request(path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    return request


def analyse(ask, verb, files, **settings):
    manifest = {"settings": settings, "files": [[name, len(content)] for name, content in files.items()]}
    status, answer = ask(
        f"/analyses/{verb}", b"".join([json.dumps(manifest).encode(), b"\n", *files.values()])
    )
    return status, json.loads(answer)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_requests_from_other_sites_and_code_are_refused_and_nothing_is_kept(ask, scratch):
    assert ask("/", Host="elsewhere.example")[0] == 421
    assert ask("/analyses/compare", b"{}", Origin="http://elsewhere.example")[0] == 403
    assert ask("/analyses/run", b'{"settings": {}, "files": []}')[0] == 404
    code = f"open({str(scratch / 'ran')!r}, 'w')\ndef f(a): return a".encode()
    spec = b'call = "model:f"\n[inputs]\na = [0, 1]\n'
    for files in ({"spec.toml": spec}, {"spec.toml": spec, "model.py": code}, {"model.py": code}):
        assert analyse(ask, "sensitivity", files, tables_only=False)[0] == 422
    status, answer = analyse(ask, "compare", {"runs.csv": OPERATORS}, better="low")
    assert (status, answer["command"]) == (200, "nofluke compare runs.csv --better low")
    assert zipfile.ZipFile(io.BytesIO(ask(f"/{answer['report']}.tex")[1])).read("compare.tex")
    assert list(scratch.iterdir()) == []


def test_a_zipped_folder_reads_as_the_folder_does(ask, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    files = {
        f"matrices/{path.name}": path.read_bytes() for path in (ROOT / "examples" / "matrices").iterdir()
    }
    _, answer = analyse(ask, "compare", {"results.zip": zipped(files)})
    assert json.loads(ask(f"/{answer['report']}.json")[1]) == nf.compare("matrices").to_dict()


@pytest.mark.parametrize("name", ["../up.csv", "/root.csv", "C:\\drive.csv", "a/../../b.csv", "-"])
def test_names_cannot_leave_the_upload(name):
    for files in ([(name, b"1")], [("a.zip", zipped({name: b"1"}))]):
        with pytest.raises(nf.InputError, match="cannot be a file's name"), uploads.unpacked(files):
            pass


def test_names_in_a_zip_from_chinese_windows():
    require(nameable("实验") == "实验", "a file system that holds Chinese names")
    name = "实验结果/差分进化算法.csv".encode("gbk")
    content = zipped({"x" * len(name): b"1"}).replace(b"x" * len(name), name)
    with uploads.unpacked([("a.zip", content)]) as (folder,):
        assert [path.as_posix() for path in folder.iterdir()] == ["实验结果/差分进化算法.csv"]


def test_a_zip_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setitem(nf.read.limits.LIMITS, "unpacked", 1000)
    with (
        pytest.raises(nf.InputError, match="1,000"),
        uploads.unpacked([("a.zip", zipped({"a.csv": b"0" * 1001}))]),
    ):
        pass


@pytest.mark.parametrize("name", [form.example_file for form in forms.FORMS.values() if form.example_file])
def test_the_installed_examples_are_the_generated_ones(name):
    installed = ROOT / "src" / "nofluke" / "app" / "workbench" / "examples" / name
    assert installed.read_bytes() == (ROOT / "examples" / name).read_bytes()


@pytest.mark.parametrize(
    ("verb", "text", "settings", "expected"),
    [
        ("compare", "a,b\nx,y\nz,w", {"group": "a"}, {"a": "group", "b": ""}),
        (
            "evaluate",
            "indicator,Ash,Elm,Oak\ndust,3.5,1.5,2.2\ntrees,7.1,9.4,8.2",
            {"cost": "dust"},
            {"#": "name", "dust": "cost", "trees": "benefit"},
        ),
        (
            "pairs",
            "judge,A-B,A-C,B-C\nj1,1,2,0\nj2,0,1,-1",
            {},
            {"judge": "subject", "A-B": "score", "A-C": "score", "B-C": "score"},
        ),
        (
            "pairs",
            "who,first,second,score\nj1,A,B,1\nj1,B,A,-1\nj2,A,B,2\nj2,B,A,0",
            {"subject": "who"},
            {"who": "subject", "first": "first", "second": "second", "score": "score"},
        ),
    ],
)
def test_the_preview_shows_the_roles_that_were_read_or_stated(tmp_path, verb, text, settings, expected):
    path = tmp_path / "table.csv"
    path.write_text(text, encoding="utf-8")
    shown = preview(verb, [path], VERBS[verb].options(**settings, header=True))
    assert {column["name"]: column["role"] for column in shown["columns"]} == expected


def answer_of(verb, files, settings):
    answer = {}
    Workbench("en")._run(verb, files, dict(settings), answer)
    return answer


@pytest.mark.parametrize("verb", [verb for verb, form in forms.FORMS.items() if form.example_file])
def test_an_upload_is_parsed_once_and_its_groups_are_suggested(verb, monkeypatch):
    form, parse = forms.FORMS[verb], Mock(wraps=tables.read_delimited)
    monkeypatch.setattr(tables, "read_delimited", parse)
    content = (ROOT / "examples" / form.example_file).read_bytes()
    answer = answer_of(verb, [("data.csv", content)], form.example)
    assert answer["table"]["columns"]
    assert len(answer["groups"]) == (3 if "control" in form.first else 0)
    assert parse.call_count == 1


def test_a_newly_listed_format_is_offered_everywhere(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "titles", SimpleNamespace(render=lambda edition: edition.language_tag))
    monkeypatch.setitem(FORMATS, ".txt", "titles")
    assert nf.power(effect=1).save(tmp_path / "report.txt").read_bytes() == b"en"
    assert ".txt" in verb_parser(VERBS["compare"], "en").format_help()
    assert [".txt", "TXT"] in forms.setup("en")["analyses"][0]["downloads"]
