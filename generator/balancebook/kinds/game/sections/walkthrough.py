"""One game, to step through on the page."""

from balancebook.core import words
from balancebook.core.report import Section, Walkthrough, WalkthroughStep
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.naming import player, spaced
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.program import registers as r
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import play_of

_MOST_STEPS = 400
_MOST_LINES = 40


def _cut(lines: list[str]) -> tuple[str, ...]:
    if len(lines) <= _MOST_LINES:
        return tuple(lines)
    return (*lines[: _MOST_LINES - 1], f"… and {len(lines) - _MOST_LINES + 1:,} more.")


def sample_game(results: Results) -> Section:
    """A step is one choice and all that follows from it. A choice with one option joins the step before."""
    bot = results.strongest
    seed = results.spec.seed + 1
    match = Match(results.league.seating([bot] * results.spec.players), seed)
    narrator = Narrator(results.program)
    steps = list[WalkthroughStep]()
    before = dict[int, str]()

    scratch = list(
        {spaced(it.name): None for site in results.program.sites.values() for it in site.scratch}
    )

    def add_step(lines: list[str]) -> None:
        now = (
            dict(narrator.scratch(match.memory, match.site)) if match.status == r.AT_CHOICE else {}
        )
        texts = [text for *_, text in narrator.position(match.memory)]
        held = dict(enumerate([*texts, *(now.get(name, "–") for name in scratch)]))
        steps.append(
            WalkthroughStep(
                _cut(lines), tuple(it for it in held.items() if before.get(it[0]) != it[1])
            )
        )
        before.update(held)
        match.events.clear()

    while match.status == r.AT_CHOICE and len(steps) < _MOST_STEPS:
        if not steps or (match.events and match.memory[r.OPTION_COUNT] > 1):
            add_step(narrator.lines(match.events) or ["The game begins."])
        match.take()
    lines = (
        narrator.lines(match.events) if match.status != r.AT_CHOICE else ["The rest is left out."]
    )
    match.play_out()
    if match.status == r.FAULTED:
        raise match.fault()
    result = narrator.result(match.ending, match.status)
    add_step([*_cut(lines), result][-_MOST_LINES:])
    names = tuple(
        (player(seat) if seat else "Table", name)
        for seat, name, _ in narrator.position(match.memory)
    )
    names += tuple(("This turn", name) for name in scratch)
    answer = (
        f"Here is one game {play_of(bot)}, to check that the rules say what you meant. {result}"
    )
    if results.program.has_hidden_piles:
        answer += " Hidden pieces are shown."
    return Section(
        "sample",
        "What does a game look like?",
        words.capital(answer),
        (Walkthrough(answer, names, tuple(steps)),),
    )
