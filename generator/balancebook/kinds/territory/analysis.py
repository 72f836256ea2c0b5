"""Put the report on a game of territory together."""

from dataclasses import replace

from balancebook.core.report import Headline, Report, Section, Slice
from balancebook.kinds.kind import Context
from balancebook.kinds.territory import findings, wording
from balancebook.kinds.territory.page import exhibits, experiment_exhibits
from balancebook.kinds.territory.page.replay import sample_game
from balancebook.kinds.territory.playable import playable
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.spec import TerritorySpec


def analyse(spec: TerritorySpec, context: Context) -> Report:
    results = Results(spec, context)
    report = Report(results.figures())
    if context.request.figures is not None:
        return report
    headlines = [Headline("First seat's lead under best play", Slice("perfect_margin"))]
    if spec.bots:
        headlines += [
            Headline("Chance that the stronger bot finishes ahead", Slice("skill")),
            Headline("Chance that the first seat wins", Slice("win", {"seat": 1})),
        ]
    report = replace(
        report,
        question="Does the better player win?" if spec.bots else "Who wins with best play?",
        answer=findings.answer(results),
        findings=tuple(findings.notice(results)),
        headlines=tuple(headlines),
        inputs=tuple(wording.inputs(results)),
        playable=playable(results, measures_skill=False) if spec.play else None,
    )
    if not context.request.page:
        return report
    shown = (
        exhibits.pairings(results, report.answer) if spec.bots else (exhibits.solution(results),)
    )
    return replace(
        report,
        exhibits=(*shown, *findings.against_several(results)),
        sections=_sections(results) if spec.bots else (),
        assumptions=tuple(wording.assumptions(results)),
        method=tuple(wording.method(results)),
        playable=playable(results, measures_skill=True) if spec.play else None,
    )


def _sections(results: Results) -> tuple[Section, ...]:
    sections = [sample_game(results), exhibits.seats(results), exhibits.course_of_play(results)]
    if results.experiments.has_chance:
        sections.append(experiment_exhibits.slider(results))
    if results.power_ups:
        sections.append(experiment_exhibits.power_ups(results))
    return (*sections, experiment_exhibits.rule_options(results))
