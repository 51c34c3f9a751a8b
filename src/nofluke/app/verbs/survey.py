"""Ask people, on a web page or on paper."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nofluke.collect.survey.definition import Survey, read_survey
from nofluke.model.errors import InputError
from nofluke.options.survey import SurveyOptions
from nofluke.wording import message


def survey(path: str | PathLike[str], **keywords: Any) -> None:
    """Serve the survey that a TOML file defines until interrupted, or write it out for paper.

    Keywords: `host`, `port` and `public_name` for the web; `paper` (a folder) and `subjects`
    for paper; `lang`. Answers on the web go to a `.db` file beside `path`, which `pairs` reads.
    """
    with SurveyOptions.given(keywords) as options:
        definition = read_survey(Path(path), options.lang)
        if options.paper is not None:
            from nofluke.app.survey.paper import write_paper

            write_paper(definition, Path(options.paper), options.subjects)
        elif options.subjects is not None:
            raise InputError("survey.error.subjects_without_paper")
        else:
            _serve(definition, options)


def _serve(definition: Survey, options: SurveyOptions) -> None:
    from nofluke.app.serving import serve
    from nofluke.app.survey.site import LARGEST_BODY, survey_site
    from nofluke.collect.survey.answers import open_answers

    with open_answers(definition) as answers, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        serve(
            survey_site(answers, Path(scratch)),
            host=options.host,
            port=options.port,
            largest_body=LARGEST_BODY,
            news=lambda address: message("survey.serving", address=address, store=answers.path),
            names=options.public_name,
            lang=definition.settings.lang,
        )
