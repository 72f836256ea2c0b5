"""A learner as a `Bot`."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import RESTLESS
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.interface import (
    ENDED,
    STARTED,
    Agent,
    chooser_callback,
    observer_callback,
)
from balancebook.engines.games.bots.learner import experience, mixing
from balancebook.engines.games.bots.learner.arrays import (
    AT_RANDOM,
    BANNED,
    NO_BAN,
    LearnerState,
    Node,
    Policy,
    Rating,
    new_state,
)
from balancebook.engines.games.bots.learner.bans import leads_to_ban
from balancebook.engines.games.bots.learner.rating import rate_options, share_out
from balancebook.engines.games.bots.network.arrays import Network
from balancebook.engines.games.machine.control import ANY_OPTION, Code, Memory, chooser
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Callback, Handle, call, handles, records, unpacked
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import Rng, random_below, random_float

ENDLESS_PATIENCE = 2**53


@inlined
def _sampled(it: LearnerState, rng: Rng) -> int:
    ticket = random_float(rng)
    taken = 0
    for place in range(it.nodes[0].count):
        if it.ratings[place].chance > 0:
            taken = place
            ticket -= it.ratings[place].chance
            if ticket < 0:
                break
    return taken


def _choose(state: LearnerState, instructions: Code, m: Memory, rng: Rng) -> int:
    if m[r.OPTION_COUNT] == 1:
        return ANY_OPTION
    it = unpacked(state)
    policy = it.policy[0]
    node = it.nodes[0]
    seat = chooser(records(instructions), m)
    best = rate_options(state, instructions, m, rng)
    if policy.only_looks:
        return ANY_OPTION
    it.views.seats[seat - 1].choices += 1
    is_restless = it.views.seats[seat - 1].choices > policy.patience
    while True:
        if policy.plays_average:
            mixing.mix_in_average(it, seat)
        wanted = taken = _sampled(it, rng)
        if random_float(rng) < (RESTLESS if is_restless else policy.epsilon):
            other = random_below(rng, node.count)
            taken = other if it.ratings[other].utility > BANNED else taken
        option = node.first + taken * node.stride
        if not policy.may_be_cornered or it.ratings[taken].utility == BANNED:
            break
        if not leads_to_ban(state, instructions, seat, option, rng):
            break
        it.ratings[taken].utility = BANNED
        best = share_out(state, 0)
    if len(it.replay.samples) and it.ratings[best].utility > BANNED:
        it.tally[0].decisions += 1
        for place in range(node.count):
            gap = it.ratings[best].utility - it.ratings[place].utility
            it.tally[0].regret += it.ratings[place].chance * gap
        if policy.move_weight:
            mixing.count_move(it, seat, wanted)
        experience.keep(state, instructions, m, seat, taken, best, taken != wanted, rng)
    return option


def _observe(state: LearnerState, code: Code, m: Memory, moment: int, number: int) -> int:
    if moment == STARTED:
        for seat in range(m[r.SEATS]):
            unpacked(state).views.seats[seat].choices = 0
    elif moment == ENDED and len(unpacked(state).replay.samples):
        experience.give_targets(unpacked(state), m)
    return 0


class Rater(NamedTuple):
    """A learner that other compiled code may ask about any choice between several options."""

    choose: Vector[Handle]
    policy: Vector[Policy]
    nodes: Vector[Node]
    ratings: Vector[Rating]


@inlined
def rate(rater: Rater, code: Code, m: Memory, rng: Rng, utilities: Array, chances: Array) -> None:
    """For each option. One that there was no time for has no chance, and counts as banned."""
    rater.policy[0].only_looks = False
    call(rater.choose[0].function, rater.choose[0].state, code, m, rng)
    node = rater.nodes[0]
    for option in range(m[r.OPTION_COUNT]):
        utilities[option] = BANNED
        chances[option] = 0
    for place in range(node.count):
        utilities[node.first + place * node.stride] = rater.ratings[place].utility
        chances[node.first + place * node.stride] = rater.ratings[place].chance


@inlined
def hash_of_view(rater: Rater, code: Code, m: Memory, rng: Rng) -> int:
    """Of all that the seat that is to choose can see, but for the choice itself."""
    rater.policy[0].only_looks = True
    call(rater.choose[0].function, rater.choose[0].state, code, m, rng)
    return rater.nodes[0].hashed


def copied(policy: Vector[Policy], **changes: Any) -> Vector[Policy]:
    found: Any = policy[:].copy()
    for name, it in changes.items():
        found[name] = it
    return found  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class LearnerBot:
    features: Features
    network: Network
    policy: Vector[Policy]
    bans: Array = None  # as in `LearnerState`
    # A learner in training has just one state, and so plays on one thread.
    state: LearnerState | None = field(default=None, repr=False)
    name: str = "learner"

    def banned(self, bans: Array) -> "LearnerBot":
        sites = self.features.image.program.sites.values()
        may_be_cornered = any(
            ban not in (NO_BAN, AT_RANDOM) and not site.is_together and not site.may_pass
            for ban, site in zip(bans.tolist(), sites, strict=True)
        )
        return replace(self, bans=bans, policy=copied(self.policy, may_be_cornered=may_be_cornered))

    def new_state(self, learns: bool = False) -> LearnerState:
        sites = len(self.features.image.program.sites)
        bans = np.full(sites, NO_BAN) if self.bans is None else self.bans
        return new_state(self.features, self.network, self.policy, bans, learns)

    def rater(self) -> tuple[Rater, Callback]:
        """The second must be kept for as long as the first is used."""
        state = replace(self, policy=copied(self.policy, patience=ENDLESS_PATIENCE)).new_state()
        choose = chooser_callback(_choose, state, "the learner")
        return Rater(handles(choose), state.policy, state.nodes, state.ratings), choose

    def watched(self) -> tuple[Rater, Agent]:
        """For a bot that lets this one choose, and then reads its ratings."""
        state = self.new_state()
        agent = replace(self, state=state).agent()
        return Rater(handles(agent.choose), state.policy, state.nodes, state.ratings), agent

    def agent(self) -> Agent:
        features = self.features
        state = self.state or self.new_state()
        return Agent(
            chooser_callback(_choose, state, "the learner"),
            (*features.recall_observers, observer_callback(_observe, state)),
            features.bot_cells,
            reads_log=bool(features.recall_observers),
        )
