"""One game, to step through on the page."""

from balancebook.core import words
from balancebook.core.report import Section, Walkthrough, WalkthroughStep
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.naming import player
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.program import registers as r
from balancebook.kinds.game.play.retelling import Retelling, news, shown_names
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import play_of

_MOST_CHOICES = 400
_MOST_LINES = 40


def _cut(lines: list[str]) -> tuple[str, ...]:
    if len(lines) <= _MOST_LINES:
        return tuple(lines)
    return (*lines[: _MOST_LINES - 2], f"… and {len(lines) - _MOST_LINES + 1:,} more.", lines[-1])


def sample_game(results: Results) -> Section:
    """A step is one move and all that follows from it. A choice with one option joins the step before."""
    bot = results.strongest
    spec = results.spec
    seed = spec.seed + 1
    match = Match(results.league.seating([bot] * spec.players), seed)
    retelling = Retelling(spec, match, seed)
    narrator = Narrator(results.program)
    steps = list[WalkthroughStep]()
    before = dict[int, str]()
    told = list[str]()
    mover = 0

    def add_step(*ending: str) -> None:
        nonlocal told
        lines = news(told, told := retelling.lines()) + list(ending)
        held = dict(
            enumerate(text for *_, text in shown_names(narrator, spec.vocabulary, match.memory))
        )
        if lines or not steps:
            changes = tuple(it for it in held.items() if before.get(it[0]) != it[1])
            steps.append(WalkthroughStep(_cut(lines) or ("The game begins.",), changes))
            before.update(held)

    for _ in range(_MOST_CHOICES):
        if match.status != r.AT_CHOICE:
            break
        opens = spec.vocabulary.choices[match.site.name].opens_a_move
        if not steps or (match.memory[r.OPTION_COUNT] > 1 and (opens or match.seat != mover)):
            add_step()
        mover = match.seat
        match.take()
    is_cut = match.status == r.AT_CHOICE
    if is_cut:
        add_step("The rest is left out.")
    match.play_out()
    if match.status == r.FAULTED:
        raise match.fault()
    result = narrator.result(match.ending, match.status)
    told = retelling.lines() if is_cut else told
    add_step(result)
    names = tuple(
        (player(seat) if seat else "Table", name)
        for seat, name, _ in shown_names(narrator, spec.vocabulary, match.memory)
    )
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
