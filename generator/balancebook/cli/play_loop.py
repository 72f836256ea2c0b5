"""One game in the terminal. Each person is told only what their seat can see."""

import sys

import typer
from rich.console import Console

from balancebook.cli import terminal
from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, closest, suggest
from balancebook.core.spelling import straightened
from balancebook.core.text import composed, one_line
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.naming import player
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.story.vocabulary import Vocabulary
from balancebook.kinds.game.play.retelling import Retelling, news, shown_names
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.spec import BUILT_IN_BOTS, GameSpec
from balancebook.kinds.kind import Context, Spec

PERSON = "person"
_MOST_LISTED = 30


def _bad_seats(message: str, hint: str) -> DesignError:
    return DesignError([Problem(message, hint, file="--seats")])


def line_up_from(typed: str, spec: Spec) -> list[str]:
    assert isinstance(spec, GameSpec)
    names = [it.strip() for it in typed.split(",")] if typed else [PERSON, "random"][: spec.players]
    known = [PERSON, *BUILT_IN_BOTS, *spec.strategy]
    for name in names:
        if name not in known:
            raise _bad_seats(f"there is no bot `{name}`", suggest(name, known))
    if len(names) > spec.players:
        raise _bad_seats(
            f"the game has {words.counted(spec.players, 'seat')}", f"name at most {spec.players}"
        )
    return names + names[-1:] * (spec.players - len(names))


def _show_position(match: Match, narrator: Narrator, vocabulary: Vocabulary) -> None:
    owners: dict[int, list[str]] = {}
    for seat, name, held in shown_names(narrator, vocabulary, match.memory):
        owners.setdefault(seat, []).append(f"{name}: {held}")
    for seat, facts in sorted(owners.items()):
        terminal.say("  " + one_line(f"[{player(seat) if seat else 'Table'}] {'; '.join(facts)}"))
    if scratch := [f"{name}: {held}" for name, held in narrator.scratch(match.memory, match.site)]:
        terminal.say("  " + one_line(f"[Now] {'; '.join(scratch)}"))


def _line(prompt: str) -> str:
    typer.echo(prompt, nl=False)
    if not (line := sys.stdin.readline()):
        terminal.say("\nThe game was left unfinished.")
        raise typer.Exit
    if not sys.stdin.isatty():
        terminal.say(one_line(line.strip()))
    return composed(line.strip())


def _ask(match: Match, prompt: str) -> int:
    """Options that are numbers are typed as they are. Others may be typed by their place in the list."""
    options = match.options()
    has_numbers = any(it.lstrip(words.MINUS).isdecimal() for it in options)
    answers = {} if has_numbers else {str(n): n - 1 for n in range(1, len(options) + 1)}
    answers |= {
        straightened(it).casefold().replace(words.MINUS, "-"): n
        for n, it in reversed(list(enumerate(options)))
    }
    listed = "; ".join(
        options if has_numbers else [f"({n}) {it}" for n, it in enumerate(options, 1)]
    )
    shown = (
        "; ".join([*options[:5], "…", *options[-2:]])
        if has_numbers and len(options) > _MOST_LISTED
        else listed
    )
    asked = words.lower_first(prompt if prompt.endswith("?") else f"{prompt.rstrip('.:')}:")
    terminal.say(one_line(f"{player(match.seat)}, {asked} {shown}"))
    while (typed := straightened(_line("> ")).casefold()) not in answers:
        meant = None if has_numbers else closest(typed, options)
        terminal.say(
            one_line(f"Did you mean {meant}?" if meant else f"Type one of these: {listed}")
        )
    return answers[typed]


def play_match(title: str, spec: Spec, context: Context, line_up: list[str], seed: int) -> None:
    assert isinstance(spec, GameSpec)
    results = Results(spec, context)
    for bot in line_up:
        if reason := results.why_absent(bot):
            raise _bad_seats(f"`{bot}` cannot play: {reason}", "name another bot")
    terminal.say(
        one_line(
            f"{title}, with seed {seed}: {', '.join(f'{player(n)} is {it}' for n, it in enumerate(line_up, 1))}."
        )
    )
    match = Match(results.league.seating(line_up), seed)
    people = [seat for seat, it in enumerate(line_up, 1) if it == PERSON]
    takes_turns_to_look = len(people) > 1 and spec.program.has_secrets
    viewer = next(iter(people), 0)
    retelling = Retelling(spec, match, seed)
    told: dict[int, list[str]] = {}

    def catch_up() -> None:
        lines = retelling.lines(viewer if len(people) == 1 or takes_turns_to_look else 0)
        key = viewer if takes_turns_to_look else 0
        for line in news(told.get(key, ()), lines):
            terminal.say(f"  {one_line(line)}")
        told[key] = lines

    while match.status == r.AT_CHOICE:
        # A forced move could give a card away, so it waits until its player is looking.
        is_looking = not takes_turns_to_look or match.seat == viewer
        if match.seat not in people or (match.memory[r.OPTION_COUNT] == 1 and is_looking):
            match.take()
            continue
        if takes_turns_to_look and match.seat != viewer:
            Console().clear()
            _line(f"Pass the keyboard to {player(match.seat)}, and press Enter. ")
        viewer = match.seat
        catch_up()
        _show_position(match, Narrator(spec.program, viewer), spec.vocabulary)
        match.take(_ask(match, spec.vocabulary.choices[match.site.name].prompt))
    if match.status == r.FAULTED and not people:
        # Whoever is looking for a fault needs the bookkeeping too.
        for line in Narrator(spec.program).lines(match.events):
            terminal.say(f"  {one_line(line)}")
    else:
        catch_up()
    if match.status == r.FAULTED:
        raise match.fault()
    terminal.say(
        terminal.styled(
            one_line(Narrator(spec.program).result(match.ending, match.status)), bold=True
        )
    )
