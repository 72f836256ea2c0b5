"""The rules, in words."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.engines.territory.rules import CAP_FOR_A_LINE, GAP, Effect, PowerUp, Rules
from balancebook.kinds.territory.results import Results

_WHO = {
    "capturer": "its capturer",
    "opponents": "each opponent",
    "everyone": "everyone",
    "neighbours": "each owner of a square beside it",
}
_BOTS = {
    "random": "draws any legal line",
    "greedy": "captures what it can, and avoids third sides",
    "chains": "also counts chains, and gives up two squares to keep control where it may",
    "search": "looks ahead, and alone among the bots weighs the power-ups that it can see",
}


def title_of(name: str) -> str:
    return words.name_in_words(name)


def effect_in_words(effect: Effect) -> str:
    who = _WHO[effect.affects]
    size = words.label(effect.amount)
    whose = "" if effect.affects == "everyone" else f" of {who}"
    which = "at random" if effect.at_random else "latest first"

    def some(noun: str) -> str:
        return words.counted(effect.amount, noun)

    return {
        "add": f"gives {who} {some('point')}",
        "subtract": f"costs {who} {some('point')}",
        "multiply": f"multiplies the points of {who} by {size}",
        "divide": f"divides the points of {who} by {size}",
        "give_squares": f"gives {who} {some('square')} from the others, {which}",
        "remove_squares": f"takes {some('square')} from {who}, {which}",
        "give_turns": f"makes {who} draw {some('extra line')}",
        "cost_turns": f"makes {who} miss {some('turn')}",
        "undo": f"rubs out {some('line')}{whose}, {which}",
        "clear": f"clears the lines and captures{whose} "
        + (f"within {some('square')}" if effect.amount else "on its own square"),
    }[effect.does]


def power_up_in_words(power_up: PowerUp) -> str:
    does = words.series([effect_in_words(effect) for effect in power_up.effects], "or", 12)
    does = f"at random, {does}" if len(power_up.effects) > 1 else does
    lasting = f", {words.counted(power_up.lasts, 'time')}" if power_up.lasts else ""
    when = {
        "now": "",
        "countdown": f"after {words.counted(power_up.countdown, 'turn')}, ",
        "held": f"every turn while held{lasting}, ",
    }[power_up.when]
    traits = []
    if power_up.hidden:
        traits.append("Hidden.")
    if power_up.permanent:
        traits.append("Permanent.")
    if power_up.vanishes_after:
        traits.append(f"Vanishes after {words.counted(power_up.vanishes_after, 'turn')}.")
    return " ".join([f"{words.capital(when + does)}.", *traits])


def board_in_words(rules: Rules) -> str:
    if rules.layout:
        squares = sum(square != GAP for row in rules.layout for square in row)
        shape = f"a map of {words.counted(squares, 'square')}"
    elif len(rules.rows) * len(rules.columns) == 1:
        shape = f"{rules.rows[0]}×{rules.columns[0]} squares"
    else:
        shape = (
            f"{words.spans(rules.rows, 'or')} rows by {words.spans(rules.columns, 'or')} columns"
        )
    return f"{shape}, with {words.bound(rules.holes, 'chance')} holes" if rules.holes else shape


def inputs(results: Results) -> Iterator[tuple[str, str]]:
    rules = results.rules
    yield "Board", board_in_words(rules)
    if rules.terrains:
        values = (f"{it.name} {words.label(it.worth)}" for it in rules.terrains)
        yield "Terrain", words.series(list(values), most=12)
    yield "Players", str(rules.seats)
    yield "Capturing", "compulsory" if rules.must_capture else "optional"
    yield "Winner", f"most {words.plural(results.score_word)}"
    if results.experiments.has_chance:
        yield "Chance slider", words.label(rules.chance)
    if rules.scaled_density:
        yield "Power-ups", f"on {words.bound(rules.scaled_density, 'chance')} of squares"
    for power_up in rules.power_ups:
        yield title_of(power_up.name), power_up_in_words(power_up)


def assumptions(results: Results) -> Iterator[str]:
    yield "Whoever closes a square takes it and draws again. A shared lead is a draw."
    if results.spec.bots:
        yield "Bots stand in for players, and see nothing that is hidden. People will differ."
    for bot in dict.fromkeys(
        (*results.spec.bots, *results.spec.rivals) if results.spec.bots else ()
    ):
        yield f"The {bot} bot {_BOTS[bot]}."
    if results.rules.power_ups or results.rules.move_cap:
        cap = results.rules.move_cap
        limit = words.counted(cap, "line") if cap else f"{CAP_FOR_A_LINE} times the board's lines"
        yield f"A game is stopped, with no winner, after {limit}."


def method(results: Results) -> Iterator[str]:
    spec = results.spec
    margin = results.perfect_margin
    if margin.number is None:
        yield f"Best play is not worked out: {margin.reason.replace('`', '')}."
    else:
        yield "Best play is exact: every position that could matter is weighed."
    if spec.bots:
        yield (
            f"Each pairing is simulated for {words.counted(spec.trials, 'game')} with seed "
            f"{spec.seed}, on the same boards. Intervals are 95%, and allow for games that share a board."
        )
        yield (
            f"The slider, the power-ups and the rule options are each tried on the same "
            f"{words.counted(results.experiments.deals, 'board')}. A change counts as clear only "
            "when it stands out from noise, allowing for how many were tried."
        )
