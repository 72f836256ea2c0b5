"""Random plays of a compiled game, with what each player saw of the log.

`test_order_and_marks.py` shows that the log tells a seat no more than a real table would.
"""

import random

from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.study.questions import open_design
from support.whole_games.card_table import CardWriter
from support.whole_games.watched_game import Decision, Luck, look_alikes


def _seen(match):
    for kind, seers, *numbers in match.events:
        if seers >> (match.seat - 1) & 1:
            yield kind, *numbers
        elif kind == ev.MOVED:
            yield from [tuple(numbers[:2])] * numbers[3]


def _weights(match):
    m = match.memory
    op, _, table, offset, outcomes, _ = match.program.code[m[r.PC]]
    counts = (
        [1] * m[outcomes] if op == i.ROLL else m[table + m[offset] + 1 :][: m[outcomes]].tolist()
    )
    return tuple(filter(None, counts))


def random_plays(program, count):
    """As `Plays.some` gives them. The first two options are favoured, so that plays look alike for longer."""
    seating = Seating(Image(program), [simple_bots(program)["random"]] * program.seats, 1_000)
    rng = random.Random(0)
    for _ in range(count):
        match, steps = Match(seating, is_scripted=True), []
        while match.status in (r.AT_CHANCE, r.AT_CHOICE):
            if match.status == r.AT_CHANCE:
                steps.append(Luck(weights := _weights(match), rng.randrange(len(weights))))
            else:
                options = tuple(match.options())
                place = min(rng.randrange(len(options)), rng.choice([1, 9]))
                steps.append(Decision(match.seat, (*_seen(match), match.site.name), options, place))
            match.take(steps[-1].place)
        yield steps, None


def card_game_with_secrets(designer, case):
    """Its text, its Spec and some plays, of which a good many look alike to a seat."""
    for attempt in range(100):
        text = CardWriter(f"{case} {attempt}", 3 if case % 4 == 0 else 2, 4).design()
        spec = open_design(designer.write(text), None, {}).analyses["g"].specs[0][1]
        if len(look_alikes(plays := list(random_plays(spec.program, 60)), 10)) == 10:
            return text, spec, plays
    raise AssertionError("the generated games hide nothing")
