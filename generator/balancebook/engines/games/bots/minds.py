"""Make the arrays that the bots in one game need."""

from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games import limits
from balancebook.engines.games.bots import gradient, layout
from balancebook.engines.games.bots.layout import (
    Brain,
    Branch,
    Desk,
    Node,
    SiteView,
    Sizes,
    Slot,
    Step,
    Thought,
    View,
)
from balancebook.engines.games.bots.search import DEEPEST
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.jit.records import blanks

_MOST_BRANCHES = 2_000_000


@dataclass(frozen=True)
class Minds:
    view: View
    usual: Brain  # plays as `learner`, and guides `search`
    other: Brain  # plays as `pupil`
    search_budget: int = 0
    guides_search: bool = True


def new_brain(view: View, rows: int, choices: int) -> Brain:
    features = view.sizes[0].features
    table = np.zeros(max(layout.TABLE_CELLS * bool(rows), 2), np.float32)
    table[[layout.CELLS_USED, layout.NOISE]] = 2, 1
    return Brain(
        np.zeros(rows * features, np.float32),
        np.zeros(choices * features, np.float32),
        np.ones(choices * features, np.float32),
        blanks(Slot, layout.SLOTS * bool(rows)),
        table,
        np.full(len(view.sites), layout.NO_BAN),
    )


def no_minds() -> Minds:
    """The compiled code takes the same types whoever plays."""
    none = np.zeros(0, np.int64)
    view = View(
        blanks(Sizes, 1),
        none,
        blanks(SiteView, 0),
        none,
        none,
        none,
        none,
        none,
        none,
        none,
        np.zeros(0),
    )
    return Minds(view, new_brain(view, 0, 0), new_brain(view, 0, 0))


def new_desk(minds: Minds, image: Image, searches: bool, looks_ahead: bool) -> Desk:
    features = minds.view.sizes[0].features
    rows = len(minds.usual.weights) // max(features, 1)
    terms = layout.MOST_OPTIONS * (layout.MOST_MEMBERS + 2) * bool(features)
    budget = minds.search_budget if searches else 0
    branches = min(32 * budget, _MOST_BRANCHES) + limits.OPTIONS * searches

    def floats(size: int) -> Array:
        return np.zeros(size, np.float32)

    def wholes(size: int) -> Array:
        return np.zeros(size, np.int64)

    desk = Desk(
        thought=blanks(Thought, 1),
        seen=floats(features),
        packed=np.zeros(image.longest_position, np.uint8),
        chances=np.zeros(layout.MOST_OPTIONS),
        term_options=wholes(terms),
        term_rows=wholes(terms),
        term_amounts=np.zeros(terms),
        rows=wholes(rows),
        row_scores=np.zeros(rows),
        is_used=np.zeros(rows, np.uint8),
        steps=blanks(Step, gradient.STEPS * bool(features)),
        tape=floats(gradient.TAPE_CELLS * bool(features)),
        slopes=floats(len(minds.usual.weights)),
        moments=floats(2 * len(minds.usual.centres)),
        returns=np.zeros(limits.PLAYERS + 1),
        world=image.machine().memory if looks_ahead else wholes(0),
        root=wholes(len(image.memory) * looks_ahead),
        unseen=wholes(minds.view.sizes[0].recall_width),
        # Each node takes a choice from the budget and at least two branches, so this never fills.
        nodes=blanks(Node, 1 << min(3 * budget + 2 * limits.PLAYERS, branches).bit_length()),
        branches=blanks(Branch, branches),
        path=wholes(3 * DEEPEST),
    )
    desk.thought[0].budget = budget
    desk.thought[0].has_policy = minds.guides_search
    desk.thought[0].most_work = limits.OPERATIONS_IN_A_GAME
    return desk
