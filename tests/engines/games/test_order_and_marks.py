"""Order, marks, `show`, triggers and `eliminate` on generated games, against real lists of cards."""

import os
from collections import Counter
from fractions import Fraction
from itertools import count

import pytest

from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design, problems_of
from support import mostly_slow
from support.whole_games.card_table import CardWriter, chance_of, value_of_best_play

CASES = int(os.environ.get("BALANCEBOOK_CASES", 30))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))


def small_case(case, players):
    writers = (CardWriter(f"{case} {attempt}", players, 6 // players) for attempt in count())
    return next((it, plays) for it in writers if (plays := it.plays(2_500)))


@pytest.mark.slow
@pytest.mark.parametrize("case", mostly_slow(range(FIRST, FIRST + CASES), 8))
@pytest.mark.parametrize("players", [1, 2, 3])
def test_random_and_best_play_have_the_figures_of_every_play(designer, case, players):
    """Best play does better if it is told a secret, and worse if it forgets where a card went."""
    writer, plays = small_case(case, players)
    design = open_design(designer.write(text := writer.design()), None, {})
    assert not design.problems, "\n".join([text, *map(str, problems_of(design))])
    results = Results(design.analyses["g"].specs[0][1], Context("g", Request()))
    for seat in range(players):
        scores, share = Counter(), Fraction(0)
        for steps, result in plays:
            scores[result[0][seat]] += chance_of(steps)
            share += chance_of(steps) * result[1][seat]
        found = results.play("random").spread(("score", seat + 1))
        chances = (Fraction(it, sum(found.weights)) for it in found.weights)
        assert dict(zip(found.outcomes, chances, strict=True)) == scores, text
        assert results.play("random").chance(("share", seat + 1)).number == share, text
    if players < 3:
        assert results.best, (results.league.best, text)
        assert results.best.aim_at(0, 1) == pytest.approx(value_of_best_play(plays), abs=1e-6), text
