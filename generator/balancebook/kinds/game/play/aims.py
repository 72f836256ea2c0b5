"""How to win, as far as the score and the endings tell."""

from collections.abc import Iterator
from dataclasses import replace

from balancebook.core import words
from balancebook.engines.games.program.program import Program
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.story_lines import is_story
from balancebook.engines.games.story.paraphrase import Paraphrase
from balancebook.language import syntax

_RESULTS = {"win": "You win", "lose": "Everyone loses", "end": "The game ends"}


def _endings(
    game: GameDefinition, words_for: Paraphrase
) -> Iterator[tuple[st.Jump, st.Branch | None, str]]:
    """Each with the `if` that it is under, and the rule in words if that is all that leads to it."""
    for routine in game.routines:
        for it, around in st.nested(routine.body):
            if not isinstance(it, st.Jump) or it.word not in _RESULTS:
                continue
            tests = [up for up in around if isinstance(up, st.If)]
            branch = tests[0].branches[0] if len(tests) == 1 else None
            is_clear = routine is game.main and not any(isinstance(up, st.As) for up in around)
            said = ""
            if is_clear and branch and branch.condition and it in branch.body:
                said = words_for.fluent(branch.condition, is_condition=True)
            result = "You lose" if it.word == "lose" and game.players == 1 else _RESULTS[it.word]
            yield it, branch, f"{result} when {said}." if said else ""


def reasons(game: GameDefinition, program: Program, words_for: Paraphrase) -> dict[int, str]:
    """Why a game ended, by the last instruction before its scoring."""
    found: dict[int, str] = {}
    for jump, branch, said in _endings(game, words_for):
        # A bare jump may have been merged with the test before it.
        at = jump.at if jump.at in program.locations or not branch else branch.at
        found |= {pc: said for pc, it in enumerate(program.locations) if said and it == at}
    return found


def tie_breaks(game: GameDefinition, words_for: Paraphrase) -> list[str]:
    def favoured(tree: syntax.Node) -> str:
        is_lower = isinstance(tree, syntax.Unary) and tree.operator == "-"
        said = words_for.fluent(syntax.children(tree)[0] if is_lower else tree)
        return f"{said} ({'lowest' if is_lower else 'highest'} wins)" if said else ""

    return [favoured(it.tree) for it in game.scores[1:]]


def how_to_win(game: GameDefinition, program: Program, words_for: Paraphrase) -> list[str]:
    endings = list(_endings(game, replace(words_for, doubts=[])))
    jumps = {it.word for it, _, _ in endings}
    said = []
    if game.team:
        is_one_team = isinstance(game.team.tree, syntax.Constant)
        said.append("You all play on one side." if is_one_team else "You play in teams.")
    last = next((it for it in game.main.body[::-1] if not is_story(it)), None)
    if (
        isinstance(last, st.Repeat)
        and last.times
        and (rounds := words_for.fluent(last.times)).isdecimal()
    ):
        said.append(
            f"The game lasts {words.counted(int(rounds), 'round')}{' at most' if jumps else ''}."
        )
    # Part of a list of the ways to end would pass for the whole.
    unclear = {it.word for it, _, rule in endings if not rule}
    said += dict.fromkeys(rule for it, _, rule in endings if it.word not in unclear)
    if game.can_eliminate:
        said.append("The last side left in the game wins.")
    if "win" in unclear:
        said.append("A move can win at once. The page says so when one does.")
    score = game.scores[0].tree
    if not isinstance(score, syntax.Constant):
        if game.players == 1:
            said.append("Score as much as you can.")
        elif "end" in jumps or (program.may_run_out and not game.team):
            most = (
                f"most {words_for.noun(score.name)}"
                if isinstance(score, syntax.Name)
                else "highest score"
            )
            said.append(
                f"{'Otherwise, whoever' if 'win' in jumps else 'Whoever'} ends with the {most} wins."
            )
        is_plain = (
            isinstance(score, syntax.Name | syntax.Call)
            and game.players > 1
            and not syntax.children(score)
        )
        if (formula := words_for.fluent(score)) and not is_plain:
            said.append(f"Your score is {formula}.")
    if (breaks := tie_breaks(game, words_for)) and all(breaks):
        said.append(f"A tie is broken by {', then by '.join(breaks)}.")
    return said
