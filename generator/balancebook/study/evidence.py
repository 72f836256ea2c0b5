"""Compare a log's plays with what the design predicts."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from balancebook.core import codec, words
from balancebook.core.errors import DesignError, Problem
from balancebook.core.figure import format_axes, full_name
from balancebook.core.numbers import Label
from balancebook.core.stats import goodness_of_fit
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.goodness_of_fit import ModelSpread, Sample
from balancebook.core.value import Unit, Value
from balancebook.language.objects import fold
from balancebook.study.figures.evaluator import Case, FigureEvaluator, NoSuchCase
from balancebook.study.figures.references import as_reference
from balancebook.study.figures.units import unit_of
from balancebook.study.load.playtests.log import LoggedPlay, Playtest
from balancebook.study.run.cache import Cache, digest

# For each release, its figures by their full names.
PublishedFigures = Mapping[str, Mapping[str, Value]]
_STATISTICS = ("sd", "min", "max")


def _normalised_version(version: str) -> str:
    """A version in a form that matches after a spreadsheet has turned 1.0 into 1, or into 1,0."""
    return version.casefold().removeprefix("v").replace(",", ".").removesuffix(".0")


@dataclass(frozen=True)
class PlayGroup:
    case: Case
    name: str  # the figure's full name, or "" if the prediction is arithmetic on figures
    version: str  # set only when the prediction is that version's own
    plays: tuple[LoggedPlay, ...]
    predicted: Value
    spread: ModelSpread


@dataclass(frozen=True)
class Evidence:
    playtest: Playtest
    subject: str
    unit: Unit
    axis_titles: dict[str, str]
    groups: tuple[PlayGroup, ...]
    left_out: int
    cache: Cache
    accepted: dict[str, list[str]]  # by heading, what a playtester may write

    @cached_property
    def samples(self) -> list[Sample]:
        is_chance = self.unit == "chance"
        return [
            Sample([it.outcome for it in group.plays], group.predicted, is_chance, group.spread)
            for group in self.groups
        ]

    @cached_property
    def fit(self) -> goodness_of_fit.Fit | None:
        """The test needs SciPy, so its result is cached to keep a repeated `check` quick."""
        if not self.groups:
            return None
        key = f"fit {digest(codec.dumps(self.samples))}"
        if (text := self.cache.get(key)) is None:
            text = json.dumps(asdict(goodness_of_fit.assess_fit(self.samples)))
            self.cache.put(key, text)
        return goodness_of_fit.Fit(**json.loads(text))

    @property
    def plays(self) -> int:
        return sum(len(group.plays) for group in self.groups)

    @property
    def other_versions(self) -> list[str]:
        """The versions that are named by plays which are compared with the present design."""
        named = (play.version for group in self.groups if not group.version for play in group.plays)
        return list(dict.fromkeys(filter(None, named)))

    def by_version(self, published: PublishedFigures) -> "Evidence":
        """Compare each play with the figures of the release that it names.

        That is not done if the outcome reads params, because only today's params are known.
        """
        if self.playtest.reads_params:
            return self
        names = {_normalised_version(it): it for it in published} | {it: it for it in published}
        groups = []
        for group in self.groups:
            parts: dict[str, list[LoggedPlay]] = {release: [] for release in (*published, "")}
            for play in group.plays:
                release = names.get(play.version) or names.get(
                    _normalised_version(play.version), ""
                )
                parts[release if group.name in published.get(release, ()) else ""].append(play)
            for release, plays in parts.items():
                part = replace(group, version=release, plays=tuple(plays))
                if release and plays:
                    then = published[release]
                    spread = _spread({it: then.get(f"{group.name}.{it}") for it in _STATISTICS})
                    part = replace(part, predicted=then[group.name], spread=spread)
                if plays:
                    groups.append(part)
        return replace(self, groups=tuple(groups))

    def case_in_words(self, group: PlayGroup) -> str:
        parts = [
            f"{self.axis_titles.get(axis, axis)} {words.label(at)}"
            for axis, at in group.case.items()
        ]
        if any(it.version for it in self.groups):
            parts.append(f"version {group.version}" if group.version else "present design")
        return words.capital(", ".join(parts)) or "All plays"


def _spread(statistics: Mapping[str, Value | None]) -> ModelSpread:
    sd, least, most = statistics.values()
    known = [float(it) if it and it.number is not None else None for it in (sd, least, most)]
    return ModelSpread(known[0], *(known[1:] if sd and sd.method != "simulated" else ()))


def gather(
    playtest: Playtest,
    evaluator: FigureEvaluator,
    warnings: list[Problem],
    cache: Cache,
    rules_codes: Collection[str],
) -> Evidence:
    """`rules_codes` are those of all that the design's play pages now offer."""
    tree = playtest.figure.tree
    unit = unit_of(tree, evaluator)
    reference = as_reference(tree, evaluator.catalogue)
    if unit == "chance" and (
        not_binary := [play for play in playtest.plays if play.outcome not in (0, 1)]
    ):
        message = f"the figure is a chance, but this play's outcome is {words.plain(not_binary[0].outcome)}"
        hint = "make `outcome` a condition, such as `winner == 'Pirates'`"
        raise DesignError([Problem(message, hint, file=playtest.file, line=not_binary[0].line)])
    by_case: dict[tuple[str, ...], list[LoggedPlay]] = {}
    outdated = []
    for play in playtest.plays:
        if play.rules and play.rules not in rules_codes:
            outdated.append(play)
        else:
            by_case.setdefault(_case_key(play.case, playtest), []).append(play)
    if outdated:
        message = "this play was under other rules than today's"
        count = words.counted(len(outdated), "play")
        hint = f"so {count} will be left out; to count one anyway, clear its `Rules code`"
        warnings.append(Problem(message, hint, file=playtest.file, line=outdated[0].line))
    groups = []
    for case in evaluator.cases(tree):
        if (key := _case_key(case, playtest)) in by_case:
            try:
                predicted = evaluator.value(playtest.figure, case)
            except NoSuchCase:
                continue
            if predicted.number is None:
                continue
            name = ""
            spread = ModelSpread()
            if reference and reference.statistic in ("", "mean"):
                figure = evaluator.figure(reference)
                axes = case | evaluator.fixed_axes(reference)
                axes = {axis: axes[axis] for axis in figure.axis_names}
                name = full_name(reference.name, axes)
                if isinstance(cell := figure.cells.get(tuple(axes.values())), Distribution):
                    spread = _spread({it: getattr(cell, it)() for it in _STATISTICS})
            groups.append(PlayGroup(case, name, "", tuple(by_case.pop(key)), predicted, spread))
    for plays in by_case.values():
        message = f"the design has no prediction for {format_axes(plays[0].case) or 'this'}"
        hint = f"so {words.counted(len(plays), 'play')} will be left out"
        warnings.append(Problem(message, hint, file=playtest.file, line=plays[0].line))
    figures = [evaluator.figure(it) for it in playtest.figure.references]
    titles = {
        axis.name: words.lower_first(axis.title) for figure in figures for axis in figure.axes
    }
    subject = playtest.figure.source
    if reference and not reference.statistic:
        fixed = [
            f"{titles[axis]} {words.label(at)}"
            for axis, at in evaluator.fixed_axes(reference).items()
        ]
        subject = figures[0].title
        if fixed:
            subject += f" ({', '.join(fixed)})"
    return Evidence(
        playtest,
        subject,
        unit,
        titles,
        tuple(groups),
        sum(map(len, by_case.values())) + playtest.unfinished + len(outdated),
        cache,
        _accepted(playtest, evaluator.cases(tree), unit),
    )


def _accepted(playtest: Playtest, cases: list[Case], unit: Unit) -> dict[str, list[str]]:
    found = dict(playtest.accepted)
    for axis, heading in playtest.axis_columns.items():
        found[heading] = list(dict.fromkeys(words.label(case[axis]) for case in cases))
    if playtest.outcome_column:
        found[playtest.outcome_column] = ["yes", "no"] if unit == "chance" else ["a number"]
    return found


def _case_key(case: dict[str, Label], playtest: Playtest) -> tuple[str, ...]:
    return tuple(fold(words.label(case[axis])) for axis in playtest.figure.free_axes)


def mismatch(evidence: Evidence) -> str:
    """Why the log cannot be held against the design, if its words are not the design's."""
    playtest = evidence.playtest
    fit = evidence.fit
    meant = set(playtest.near_misses.values())
    # A side that has not won yet is no mistake, until that is more than luck.
    absent = [it for it in playtest.absent if it in meant or (fit and fit.is_flagged)]
    entered = [f"“{text}”" for text, _ in playtest.texts]
    if absent:
        wanted = words.series([f"“{it}”" for it in absent], "or")
        has = f" The log has {words.series(entered, most=5)}." if entered else ""
        return f"No row of the log matches {wanted}, so it cannot be compared with the design yet.{has}"
    if playtest.near_misses and fit and fit.is_flagged:
        text, wanted = next(iter(playtest.near_misses.items()))
        return f"The log has “{text}”, which does not match “{wanted}”. Mend that before comparing it with the design."
    return ""


def in_words(evidence: Evidence) -> str:
    if not (fit := evidence.fit):
        why = evidence.playtest.why_none or (
            evidence.left_out and "the design predicts none of their cases"
        )
        return (
            f"Every row of the log is left out: {why}." if why else "No plays have been logged yet."
        )
    if said := mismatch(evidence):
        return said
    unit = evidence.unit
    seen, expected = (words.number_in(it, unit) for it in (fit.observed, fit.predicted))
    plays = words.counted(
        evidence.plays, "generated play" if evidence.playtest.is_generated else "play"
    )
    if fit.is_estimated:
        expected = f"about {expected}"
    said = f"Over {plays} it came to {seen}, where the model predicts {expected}."
    for group, sample in zip(evidence.groups, evidence.samples, strict=True):
        if play := next((it for it in group.plays if sample.rules_out(it.outcome)), None):
            return f"{said} The model calls the play on line {play.line} of the log impossible."
    if fit.is_significant:
        return f"{said} That is more than ordinary luck: look for a rule or a habit that the model lacks."
    if fit.outlying_cases:
        cases = words.series(
            [
                words.lower_first(evidence.case_in_words(evidence.groups[n]))
                for n in fit.outlying_cases
            ]
        )
        return f"{said} Taken together that is ordinary luck, but the gap is more than luck for {cases}."
    if fit.more_plays is None:
        return f"{said} The gap is ordinary luck" + (
            ", and too small to tell by playing." if evidence.plays > 1 else " so far."
        )
    more = words.counted(fit.more_plays, "more play")
    return f"{said} The gap is ordinary luck. If it is real, about {more} would tell."
