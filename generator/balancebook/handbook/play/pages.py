"""A page for each analysis that can be played."""

import json
from typing import Any

from balancebook.core import words
from balancebook.core.report import Playable
from balancebook.handbook.markdown.escape import code_block, script_data, slug
from balancebook.handbook.markdown.page import Page
from balancebook.handbook.sections.sheet import VERSION
from balancebook.language.objects import field_name
from balancebook.study.games import Study
from balancebook.study.load.analyses import SweepPoint
from balancebook.study.run.cache import digest

_SETTINGS = {"hide": ["toc"], "search": {"exclude": True}}
# The page knows a link from 0.2.0 by its shorter digest, which covered a whole game's compiled code.
_DATA_DIGEST_LENGTH = 10
_RULES_DIGEST_LENGTH = 12


def cases_of(study: Study, name: str) -> list[tuple[SweepPoint, Playable]]:
    return [(point, it.playable) for point, it in study.outcomes[name].reports if it.playable]


def files(study: Study, name: str, page: Page, full_page: str) -> dict[str, bytes]:
    outcome = study.outcomes[name]
    cases = cases_of(study, name)
    address = page.path.removesuffix(".md")
    log_file = f"{slug(address.removeprefix('play/'))}-plays.csv"
    data = {
        "engine": outcome.analysis.kind.name,
        "address": address,
        "logFile": log_file,
        "cases": [_case(outcome.analysis.situation(point), point, it) for point, it in cases],
    }
    lines = _lines_to_paste(name, outcome.title, log_file, *cases[0])
    return page.files(
        "play",
        f"{study.design.title}: play it",
        _SETTINGS,
        study=study,
        subtitle=outcome.title,
        full=full_page,
        version=VERSION,
        data=script_data(data),
        lines=code_block(lines) if lines else "",
    )


def _case(label: str, point: SweepPoint, playable: Playable) -> dict[str, Any]:
    of_data = digest(playable.rules)[:_DATA_DIGEST_LENGTH]
    of_rules = digest(playable.canonical_rules)[:_RULES_DIGEST_LENGTH]
    return {
        "label": words.capital(label),
        "point": {name: words.typed(it) for name, it in point.items()},
        "digest": of_rules if playable.canonical_rules else of_data,
        "dataDigest": of_data,
        "rules": json.loads(playable.rules),
        "extras": json.loads(playable.extras),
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
