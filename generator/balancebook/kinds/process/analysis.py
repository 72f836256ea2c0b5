"""Put the report on a process together."""

from collections.abc import Iterator
from dataclasses import replace

from balancebook.core import words
from balancebook.core.report import Finding, Headline, Report, Slice
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.dice.simulation.long_run import SETTLING
from balancebook.kinds import chance_report
from balancebook.kinds.kind import Context
from balancebook.kinds.process import exhibits
from balancebook.kinds.process.results import Results
from balancebook.kinds.process.spec import ProcessSpec

_LOPSIDED = 0.1
_LONG_TAIL = 3


def analyse(spec: ProcessSpec, context: Context) -> Report:
    results = Results(spec, context)
    figures = context.allowing_for_inputs(own := results.figures())
    if context.request.figures is not None:
        return Report(figures)
    asks = {name: figures[name] for name in spec.ask}
    steps = figures["steps"].cells[()]
    headlines = list(chance_report.headlines(asks))
    if spec.until:
        headlines.append(
            Headline(f"Average number of {words.plural(spec.words.step)}", Slice("steps"))
        )
    if spec.players > 1:
        headlines.append(Headline("Chance that the first seat wins", Slice("wins", {"seat": 1})))
    answer = chance_report.answer(asks)
    if not asks and isinstance(steps, Distribution):
        answer = exhibits.length_in_words(results, steps)
    if spec.players > 1:
        answer += f" {exhibits.seat_advantage(results)[0]}"
    written = ("start", "let", "next", "until", "reshuffle", "given", "ask")
    rules = [*chance_report.rules_taken(results.process.script, is_repeated=True)]
    rules += [exhibits.seat_rule(spec)] if spec.players > 1 else []
    report = Report(
        figures,
        question=_question(spec),
        answer=answer,
        rules=tuple(rules),
        findings=(
            *chance_report.certainties(asks),
            *_notice(results),
        ),
        headlines=tuple(headlines),
        inputs=tuple(chance_report.inputs({key: getattr(spec, key) for key in written})),
    )
    if not context.request.page:
        return report
    shown, sections = chance_report.exhibits_and_sections(asks)
    if isinstance(steps, Distribution):
        length = exhibits.length(results, steps)
        shown, sections = (shown, (*sections, length)) if asks else (length.exhibits, ())
    if spec.players > 1:
        sections = (*sections, race := exhibits.race(results))
        shown = (*shown, race.exhibits[-1])
    return replace(
        report,
        exhibits=shown,
        sections=(*sections, exhibits.example(results)),
        assumptions=tuple(_assumptions(spec)),
        method=tuple(_method(results, own)),
    )


def _question(spec: ProcessSpec) -> str:
    if not spec.until:
        return "What happens in the long run?"
    return "How does it end?" if spec.ask else "How long does it take?"


def _notice(results: Results) -> Iterator[Finding]:
    if results.spec.players > 1:
        said, gap = exhibits.seat_advantage(results)
        is_lopsided = gap.number is not None and gap.ends[0] > _LOPSIDED
        yield Finding(
            "seats",
            f"{said} {exhibits.seat_rule(results.spec)}",
            "warning" if is_lopsided else "note",
            "the first seat has a large advantage.",
        )
    if isinstance(steps := results.steps, Distribution):
        middle = steps.median().number
        long = steps.percentile(99).number
        if middle and long and long >= _LONG_TAIL * max(middle, 5):
            about = "about " if steps.method == "simulated" else ""
            text = (
                f"The length has a long tail: half of all plays are over in {about}"
                f"{words.counted(middle, results.spec.words.step)}, "
                f"but 1 in 100 takes {about}{words.amount(long)} or more."
            )
            yield Finding("tail", text)


def _assumptions(spec: ProcessSpec) -> Iterator[str]:
    yield chance_report.FAIR_PLAY
    if not spec.until:
        yield "Answers are for one step of a very long game."
    if spec.given:
        yield f"Every answer but the race assumes that this holds at the end: {spec.given.source}."
    if spec.players > 1:
        yield "Players do not affect each other. The first to finish, in seat order, wins."


def _method(results: Results, own: chance_report.FiguresByName) -> Iterator[str]:
    spec = results.spec
    names = [*spec.ask, "steps"] if spec.until else spec.ask
    figures = {name: own[name] for name in names}
    if results.solution:
        chain = results.solution.chain
        yield f"The chain has {words.counted(chain.size, 'state')}" + (
            "." if chain.is_complete else ", leaving out those too rare to matter."
        )
    yield from chance_report.methods(figures, spec.trials, spec.seed)
    if not spec.until and not results.solution:
        yield f"Long games are watched, after {SETTLING:,} steps in which they are taken to settle."
