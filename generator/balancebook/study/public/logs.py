"""Playtest evidence without the people in it."""

import re
from dataclasses import replace

from balancebook.language.objects import field_name
from balancebook.study.evidence import Evidence
from balancebook.study.files.tables import section
from balancebook.study.load.design import Design
from balancebook.study.public.quotes import Censor
from balancebook.study.scope import mentions

# Any log may have these, and a blank one is better for them.
USUAL_HEADINGS = ("date", "players", "winner", "scores", "notes")
_VERSION = re.compile(r"(?i)v?\d{1,4}([.,]\d{1,4}){0,3}(-?(alpha|beta|rc)\.?\d*)?|dev|draft")


def public_evidence(evidence: Evidence, design: Design, censor: Censor) -> Evidence:
    """Of what was entered, it keeps only the texts that the design itself has."""
    playtest = evidence.playtest

    def shown(text: str) -> str:
        return text if censor.allows(text) else "…"

    from_the_figure = {*playtest.axis_columns.values(), playtest.outcome_column}
    accepted = {
        heading: texts if heading in from_the_figure else _public_entries(texts, censor)
        for heading, texts in evidence.accepted.items()
    }
    public = replace(
        playtest,
        columns=_headings(evidence, design),
        texts=[(text, times) for text, times in playtest.texts if censor.allows(text)],
        near_misses={shown(text): meant for text, meant in playtest.near_misses.items()},
    )
    return replace(evidence, playtest=public, accepted=accepted)


def _public_entries(texts: list[str], censor: Censor) -> list[str]:
    public = list(filter(censor.allows, texts))
    return [*public, "something else"] if 0 < len(public) < len(texts) else public


def is_a_version(entry: str) -> bool:
    """The column is free text, so only what looks like a version may be quoted."""
    return bool(_VERSION.fullmatch(entry))


def _headings(evidence: Evidence, design: Design) -> tuple[str, ...]:
    """An unread heading may be a player's name."""
    playtest = evidence.playtest
    table = section(section(design.tables, "playtest"), playtest.id)
    if "header" in table:
        return playtest.columns  # the design names them, and finds each by its place
    formulas = [table.get(it) for it in ("outcome", "where", "axes")]
    read = {*mentions(formulas), *playtest.figure.free_axes, table.get("version", "version")}
    read |= {*section(table, "columns").values(), *USUAL_HEADINGS}
    names = set(map(field_name, read))
    return tuple(it for it in playtest.columns if field_name(it) in names)
