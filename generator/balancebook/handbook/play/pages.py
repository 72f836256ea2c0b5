"""A page for each analysis that can be played, with each case of its sweep and each variant."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from balancebook.core import words
from balancebook.core.live_text import FilledNotes
from balancebook.core.report import Playable
from balancebook.handbook.charts.renderer import ASSETS
from balancebook.handbook.markdown.escape import code_block, script_data, slug
from balancebook.handbook.markdown.page import Page
from balancebook.handbook.play.pictures import Pictures
from balancebook.handbook.sections.sheet import VERSION
from balancebook.language.objects import field_name
from balancebook.study.games import Game, Study
from balancebook.study.load.analyses import SweepPoint
from balancebook.study.run.outcomes import data_code, rules_code

_SETTINGS = {"hide": ["toc", "navigation"], "search": {"exclude": True}}


@dataclass(frozen=True)
class Case:
    study: Study
    point: SweepPoint
    playable: Playable
    how_to_play: FilledNotes | None

    @property
    def variant(self) -> str:
        return self.study.design.variant or ""


def _cases_in(study: Study, name: str) -> Iterator[Case]:
    outcome = study.outcomes[name]
    for (point, report), (_, spec) in zip(outcome.reports, outcome.analysis.specs, strict=True):
        if report.playable:
            yield Case(study, point, spec.playable(report.playable), spec.instructions)


def cases_by_analysis(game: Game) -> dict[str, list[Case]]:
    """A variant is left out where it changes nothing for a player."""
    found: dict[str, list[Case]] = {}
    for study in (game.study, *game.variants):
        for name in study.outcomes:
            known = {
                (rules_code(it.playable), it.how_to_play)
                for it in found.get(name, ())
                if not it.variant
            }
            if new := [
                it
                for it in _cases_in(study, name)
                if (rules_code(it.playable), it.how_to_play) not in known
            ]:
                found.setdefault(name, []).extend(new)
    return found


def files(
    game: Game, name: str, cases: list[Case], page: Page, full_page: str, pictures: Pictures
) -> dict[str, bytes]:
    """The first case is in the page, and each of the others in a script that is fetched when it is needed."""
    first = cases[0]
    outcome = first.study.outcomes[name]
    address = page.path.removesuffix(".md")
    log_file = f"{slug(address.removeprefix('play/'))}-plays.csv"
    texts = list(dict.fromkeys(it.how_to_play for it in cases if it.how_to_play))
    shown = list(dict.fromkeys(file for it in cases for file in it.playable.pictures))
    listed = []
    scripts = {}
    for number, case in enumerate(cases):
        own = _heading(case, name) | {
            "howToPlay": texts.index(case.how_to_play) if case.how_to_play else -1,
            "pictures": list(map(shown.index, case.playable.pictures)),
        }
        body = {
            "rules": json.loads(case.playable.rules),
            "extras": json.loads(case.playable.extras),
        }
        script = f"{address}/{number}.js"
        listed.append(own | ({"script": script} if number else body))
        if number:
            scripts[f"{ASSETS}/{script}"] = (
                f"document.currentScript.body = {script_data(body)};\n".encode()
            )
    data = {
        "engine": outcome.analysis.kind.name,
        "address": address,
        "logFile": log_file,
        "cases": listed,
        "pictures": list(map(pictures.address, shown)),
    }
    lines = (
        ""
        if first.variant
        else _lines_to_paste(name, outcome.title, log_file, first.point, first.playable)
    )
    return scripts | page.files(
        "play",
        f"{game.study.design.title}: play it",
        _SETTINGS,
        study=game.study,
        full=full_page,
        version=VERSION,
        data=script_data(data),
        texts=[page.notes(it, f"how-{n}", 3) for n, it in enumerate(texts)],
        lines=code_block(lines) if lines else "",
    )


def _heading(case: Case, name: str) -> dict[str, Any]:
    analysis = case.study.outcomes[name].analysis
    label = words.capital(analysis.situation(case.point))
    if case.variant:
        label = ": ".join(filter(None, [case.study.design.title, words.lower_first(label)]))
    return {
        "label": label or "The usual rules",
        "variant": case.variant,
        "point": {name: words.typed(it) for name, it in case.point.items()},
        "digest": rules_code(case.playable),
        "dataDigest": data_code(case.playable),
    }


def _lines_to_paste(
    name: str, title: str, log_file: str, point: SweepPoint, playable: Playable
) -> str:
    """The columns are those that `js/page/results.js` writes."""
    if not playable.figure:
        return ""
    keys = {
        "title": f"Played online: {title}",
        "file": log_file,
        "figure": f"{name}.{playable.figure}",
        "outcome": "score_1" if playable.figure.startswith("score") else "first_seat_won",
        "where": "not with_bots and not changed_rules",
        **{f"axes.{_key(it)}": field_name(f"Case {it}") for it in point},
    }
    lines = (f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in keys.items())
    return "\n".join([f"[playtest.{_key(f'{name}_online')}]", *lines])


def _key(name: str) -> str:
    return name if name.isascii() else json.dumps(name, ensure_ascii=False)
