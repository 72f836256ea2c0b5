"""A playtester's printed sheet, and the blank logs that go with it."""

import csv
import io
from dataclasses import dataclass

from markupsafe import Markup

from balancebook.core import words
from balancebook.handbook.markdown.escape import escape
from balancebook.handbook.markdown.page import Page
from balancebook.handbook.sections.analyses import lead_of
from balancebook.language.objects import fold
from balancebook.sheets.cells.export import spreadsheet_text
from balancebook.study.games import Study
from balancebook.study.public.logs import USUAL_HEADINGS

# A page is cached for any version. A designer's own @ is always escaped, so it cannot match this.
VERSION = Markup("@version@")
_SETTINGS = {"hide": ["toc"], "search": {"exclude": True}}


@dataclass(frozen=True)
class _BlankLog:
    name: str
    columns: dict[str, str]  # each heading, with what to write under it
    address: Markup


def files(study: Study, page: Page, full_page: str) -> dict[str, bytes]:
    answers = [(it.title, lead_of(study, name)[0]) for name, it in study.outcomes.items()]
    logs = _logs(study, page)
    specs = (it.analysis.specs[0][1] for it in study.outcomes.values())
    texts = dict.fromkeys(it.instructions for it in specs if it.instructions)
    variables = {
        "study": study,
        "full": full_page,
        "answers": answers,
        "logs": logs,
        "instructions": [page.notes(it, f"how-{n}", 3) for n, it in enumerate(list(texts)[:1])],
        "version": VERSION,
    }
    return page.files("sheet", study.design.title, _SETTINGS, **variables)


def with_version(page: bytes, version: str) -> bytes:
    return page.replace(VERSION.encode(), escape(version).encode())


def _logs(study: Study, page: Page) -> list[_BlankLog]:
    """One for each different set of columns. With no playtest, the analyses say what is worth noting."""
    suggested: dict[str, tuple[str, ...]] = {}
    for outcome in study.outcomes.values():
        suggested = dict(outcome.analysis.specs[0][1].log_columns) | suggested
    tables: dict[tuple[str, ...], tuple[str, dict[str, list[str]]]] = {}
    for name, evidence in study.evidence.items():
        accepted = tables.setdefault(evidence.playtest.columns, (name, {}))[1]
        for heading, texts in evidence.accepted.items():
            accepted.setdefault(heading, []).extend(texts)
    general = tuple(dict.fromkeys([USUAL_HEADINGS[0], *suggested, *USUAL_HEADINGS]))
    logs = []
    for headings, (name, accepted) in (tables or {general: ("", {})}).items():
        columns: dict[str, str] = {}
        for it in headings if "version" in map(fold, headings) else (*headings, "version"):
            texts = list(dict.fromkeys([*accepted.get(it, ()), *suggested.get(fold(it), ())]))
            columns[it] = VERSION if fold(it) == "version" else words.series(texts, "or")
        text = io.StringIO()
        csv.writer(text).writerow(map(spreadsheet_text, columns))
        address = page.download(f"blank-log-{name}.csv", text.getvalue().encode("utf-8-sig"))
        logs.append(_BlankLog(name if len(tables) > 1 else "", columns, address))
    return logs
