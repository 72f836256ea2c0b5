"""The JSON that users' programs read. Keys here may be added to, and never changed."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from balancebook.core.numbers import Label
from balancebook.core.value import Value
from balancebook.study.evidence import Evidence, in_words
from balancebook.study.games import Game, Study
from balancebook.study.goals.verdicts import Verdict

Json = dict[str, Any]


def value_json(value: Value | str) -> Json:
    if isinstance(value, str):
        return {"value": value, "exact": None, "method": "exact", "interval": None}
    number = value.number
    data: Json = {
        "value": None if number is None else float(number),
        "exact": str(number) if isinstance(number, Fraction) and value.method == "exact" else None,
        "method": value.method,
        "interval": list(value.interval) if value.interval else None,
    }
    if number is None:
        data["reason"] = value.reason
    elif value.method == "simulated":
        data |= {"trials": value.trials, "seed": value.seed}
    return data


def marked_as_draft(data: Any) -> Any:
    """With `draft` beside each figure that was simulated."""
    if isinstance(data, list):
        return list(map(marked_as_draft, data))
    if not isinstance(data, dict):
        return data
    found = {key: marked_as_draft(it) for key, it in data.items()}
    return found | {"draft": True} if data.get("seed") is not None else found


def labels_json(axes: Mapping[str, Label]) -> Json:
    return {name: float(at) if isinstance(at, Fraction) else at for name, at in axes.items()}


def _bound_json(bound: Value | None) -> float | None:
    return None if bound is None or bound.number is None else float(bound)


def verdict_json(verdict: Verdict) -> Json:
    goal = verdict.goal
    return {
        "id": goal.id,
        "text": goal.text,
        "level": goal.level,
        "status": verdict.status,
        "expression": goal.value.source,
        **value_json(verdict.value),
        "at": labels_json(verdict.case),
        "min": _bound_json(verdict.min),
        "max": _bound_json(verdict.max),
        "rising": goal.rising or None,
        "falling": goal.falling or None,
        "doubt": verdict.doubt.message if verdict.doubt else None,
        "settled_by": verdict.doubt.hint if verdict.doubt else None,
    }


def _study_json(study: Study) -> Json:
    return {
        "title": study.design.title,
        "goals": [verdict_json(verdict) for verdict in study.verdicts.values()],
        "findings": [
            {"analysis": analysis, "tone": finding.tone, "text": finding.text}
            for analysis, finding in study.findings()
        ],
        "files": [
            {"for": ".".join(map(str, key)), "file": reading.file, "text": reading.text}
            for key, reading in study.design.readings.items()
        ],
    }


def _evidence_json(evidence: Evidence) -> Json:
    fit = evidence.fit
    return {
        "id": evidence.playtest.id,
        "plays": evidence.plays,
        "left_out": evidence.left_out,
        "generated": evidence.playtest.is_generated,
        "observed": fit.observed if fit else None,
        "predicted": fit.predicted if fit else None,
        "flagged": bool(fit and fit.is_flagged),
        "text": in_words(evidence),
    }


def game_json(game: Game, logs: list[Evidence]) -> Json:
    found = {
        "id": game.id,
        "file": game.study.design.source.name,
        "ok": not game.fails,
        **_study_json(game.study),
        "playtests": list(map(_evidence_json, logs)),
        "variants": [{"id": v.design.variant, **_study_json(v)} for v in game.variants],
    }
    return {**marked_as_draft(found), "draft": True} if game.is_draft else found
