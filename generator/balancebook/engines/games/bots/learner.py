"""One learner: trained by self-play, and then taught to do without something."""

from dataclasses import dataclass, replace

import numpy as np

from balancebook.engines.arena.arena import rotations
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.layout import Brain
from balancebook.engines.games.bots.minds import Minds, new_brain
from balancebook.engines.games.bots.training import Course, Play, copy_of, train
from balancebook.engines.games.bots.view import Outline
from balancebook.engines.games.play.player import PUPIL_NAME, Seating

SELF_PLAY = Course(operations=600_000_000, games=300_000, decisions=1_000_000, updates=400)
DOING_WITHOUT = Course(operations=40_000_000, games=15_000, decisions=35_000, updates=50, start=0.5)
_OLD_EVIDENCE = 30  # the most results that the table keeps from before a ban
# The shares of its training at which a copy is kept, to show whether it was still improving.
STAGES = (0.1, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Learner:
    outline: Outline
    brain: Brain
    earlier: tuple[Brain, ...]  # at each stage
    games: int

    def minds(self, pupil: Brain | None = None) -> Minds:
        return Minds(self.outline.view, self.brain, pupil or self.brain)

    def banned(self, bans: Array) -> Brain:
        """As it is, with something that it must not do at each site."""
        return self.brain._replace(bans=bans)

    def taught_without(
        self, bans: Array, seating: Seating, course: Course, rng: np.random.Generator, play: Play
    ) -> Brain:
        """It plays on, in each seat by turns, against the learner as it was."""
        minds = self.minds(copy_of(self.banned(bans)))
        counts = minds.other.table[2::2]
        np.minimum(counts, _OLD_EVIDENCE, out=counts)
        line_ups = rotations(PUPIL_NAME, "learner", len(seating.line_up))
        for _ in train(
            self.outline,
            [replace(seating, line_up=it, minds=minds) for it in line_ups],
            course,
            rng,
            play,
        ):
            pass
        return minds.other


def self_taught(
    outline: Outline, seating: Seating, course: Course, rng: np.random.Generator, play: Play
) -> Learner:
    rows = max((it.stop for it in outline.choices.values()), default=0)
    brain = new_brain(outline.view, rows, len(outline.choices))
    earlier = []
    games = 0
    seating = replace(
        seating,
        line_up=[PUPIL_NAME] * len(seating.line_up),
        minds=Minds(outline.view, brain, brain),
    )
    stages = [round(it * course.updates) for it in STAGES]
    for update, games in enumerate(train(outline, [seating], course, rng, play), 1):  # noqa: B007
        if update in stages:
            earlier.append(copy_of(brain))
    return Learner(outline, brain, tuple(earlier), games)
