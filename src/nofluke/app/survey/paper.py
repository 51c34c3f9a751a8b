"""Questionnaires to print, and the sheet into which their answers are typed."""

import base64
import io
import math
from collections.abc import Mapping
from pathlib import Path

import xlsxwriter

from nofluke.app.survey.pages import page
from nofluke.collect.survey.definition import Stimulus, Survey
from nofluke.collect.survey.schedule import Pair, question_count, schedule
from nofluke.collect.survey.tags import erase_tags
from nofluke.model.errors import InputError
from nofluke.model.progress import announce
from nofluke.read.ratings.store import subject_name
from nofluke.render.saving import write_files
from nofluke.wording import message

_USUAL_SUBJECTS = 20
_MOST_QUESTIONS = 100_000
_COLUMNS = ("form", "grades", "subject", "question", "first", "second", "score")


def write_paper(survey: Survey, folder: Path, subjects: int | None) -> None:
    questionnaires, sheet = folder / "questionnaires.html", folder / "answers.xlsx"
    for path in (sheet, questionnaires):
        if path.exists():  # it may hold answers by now
            raise InputError("survey.error.paper_exists", path=path)
    schedules = _schedules(survey, subjects)
    images = [_embedded(stimulus) for stimulus in survey.stimuli.values()]
    pages = page("paper", survey, schedules=schedules, images=images)
    write_files({questionnaires: pages, sheet: _answer_sheet(survey, schedules)})
    announce(message("survey.printed", questionnaires=questionnaires, sheet=sheet, n=len(schedules)))


def _schedules(survey: Survey, subjects: int | None) -> dict[str, list[Pair]]:
    form, objects, seed = survey.settings.form, len(survey.stimuli), survey.settings.seed
    questions = question_count(form, objects)
    if subjects is None:  # whole blocks keep the sides balanced, and two give an estimate of error
        per_block = objects * (objects - 1) // questions
        subjects = per_block * max(2, math.ceil(_USUAL_SUBJECTS / per_block))
    if subjects * questions > _MOST_QUESTIONS:
        raise InputError("survey.error.paper_size", n=subjects * questions, most=_MOST_QUESTIONS)
    return {subject_name(index + 1): schedule(form, objects, index, seed) for index in range(subjects)}


def _embedded(stimulus: Stimulus) -> str:
    if stimulus.path is None or stimulus.kind != "image":
        return ""
    content = bytearray(stimulus.path.read_bytes())
    erase_tags(content)
    return f"data:{stimulus.media_type};base64,{base64.b64encode(content).decode()}"


def _answer_sheet(survey: Survey, schedules: Mapping[str, list[Pair]]) -> bytes:
    """A workbook, since a spreadsheet would read names such as 01 or 1-2 in a CSV file as numbers."""
    names, top = list(survey.stimuli), survey.grades // 2
    rows = [
        (survey.settings.form, survey.grades, subject, number, names[first], names[second])
        for subject, pairs in schedules.items()
        for number, (first, second) in enumerate(pairs, 1)
    ]
    file, score = io.BytesIO(), _COLUMNS.index("score")
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("answers")
        sheet.add_write_handler(str, xlsxwriter.worksheet.Worksheet.write_string)  # never a formula or link
        sheet.set_column(0, score, 10, book.add_format({"align": "left"}))
        sheet.set_column(score - 2, score - 1, 24)
        sheet.write_row(0, 0, _COLUMNS, book.add_format({"bold": True, "bottom": 1}))
        to_fill = book.add_format({"bg_color": "#FFF8E1", "border": 1, "border_color": "#D0D0D0"})
        for line, row in enumerate(rows, 1):
            sheet.write_row(line, 0, row)
            sheet.write_blank(line, score, None, to_fill)
        allowed = {"validate": "integer", "criteria": "between", "minimum": -top, "maximum": top}
        hint = survey.words("type_score", top=top)
        sheet.data_validation(
            1, score, len(rows), score, {**allowed, "input_message": hint, "error_message": hint}
        )
        sheet.freeze_panes(1, 0)
        sheet.fit_to_pages(1, 0)
    return file.getvalue()
