"""Choose by playing games out from made-up positions, with the learner's policy as a prior (PUCT)."""

import math

from balancebook.engines.games.bots.layout import Brain, Desk, Node, View
from balancebook.engines.games.bots.policy import observe, reward, sampled, weigh_options
from balancebook.engines.games.bots.recall import lend_recall
from balancebook.engines.games.bots.worlds import can_make_up, make_up
from balancebook.engines.games.machine.interpreter import Code, Memory, run, take
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import compiled, spliced
from balancebook.engines.jit.rng import Rng, random_below, random_float

DEEPEST = 200
# About how many standard errors better an option must look, to be preferred to the prior's.
_CAUTION = 3.0
_OPEN_MIND = 0.05  # the share of the prior that is spread over all the options


@spliced
def _node_for(desk: Desk, options: int) -> int:
    """After `observe`: the node of that view, or the empty slot where it belongs."""
    thought = desk.thought[0]
    last = len(desk.nodes) - 1
    slot = thought.key & last
    while desk.nodes[slot].search == thought.searches:
        if desk.nodes[slot].key == thought.key and desk.nodes[slot].options == options:
            break
        slot = (slot + 1) & last
    return slot


@spliced
def _expand(code: Code, view: View, brain: Brain, desk: Desk, node: Node, rng: Rng) -> None:
    thought = desk.thought[0]
    count = desk.world[i.OPTION_COUNT]
    node.key = thought.key
    node.search = thought.searches
    node.options = count
    node.first = thought.branches
    node.visits = 0
    node.total = 0.0
    thought.branches += count
    for branch in range(node.first, thought.branches):
        desk.branches[branch].visits = 0
        desk.branches[branch].total = 0.0
        desk.branches[branch].prior = (_OPEN_MIND if thought.has_policy else 1) / count
    if thought.has_policy:
        weigh_options(code, desk.world, view, brain, desk, rng, False)
        for option in range(thought.considered):
            branch = node.first + thought.first_option + option * thought.stride
            desk.branches[branch].prior += (1 - _OPEN_MIND) * desk.chances[option]


@spliced
def _most_promising(desk: Desk, node: Node, spread: float, rng: Rng) -> int:
    """A node's first visit follows the prior at random, so that it is no more predictable than the policy."""
    mean = node.total / max(node.visits, 1)
    reach = _CAUTION * spread * math.sqrt(node.visits)
    best = 0
    highest = -1e300
    ticket = random_float(rng)
    for option in range(node.options):
        branch = desk.branches[node.first + option]
        if node.visits:
            promise = (branch.total + mean + reach * branch.prior) / (1 + branch.visits)
        else:
            promise = ticket >= 0 and option
            ticket = ticket - branch.prior
        if promise > highest:
            best = option
            highest = promise
    return best


@spliced
def _simulate(
    code: Code, view: View, brain: Brain, desk: Desk, most: int, spread: float, rng: Rng
) -> tuple[int, int]:
    """Play the world out, adding one node. Returns the choices made, and the path's length or -1 after a fault."""
    world = desk.world
    thought = desk.thought[0]
    is_in_tree = True
    choices = depth = 0
    while True:
        allowed = world[i.AUTOPLAYS] = (
            0 if is_in_tree or thought.has_policy else max(most - choices, 0)
        )
        status = run(code, world, rng, rng)
        choices += allowed - world[i.AUTOPLAYS]
        if status != i.AT_CHOICE:
            return choices, depth if status == i.OVER else -1
        if choices >= most:
            world[i.VERDICT] = i.BY_SCORE
            world[i.PC] = world[i.SCORING]
            continue
        count = world[i.OPTION_COUNT]
        option = 0
        is_in_tree &= depth < DEEPEST and thought.branches + count <= len(desk.branches)
        if count > 1 and (is_in_tree or thought.has_policy):
            observe(code, world, view, desk)
        if count > 1 and is_in_tree:
            slot = _node_for(desk, count)
            node = desk.nodes[slot]
            if node.search != thought.searches:
                _expand(code, view, brain, desk, node, rng)
                # The players of a `together` all get their nodes.
                is_in_tree = (
                    view.sites[view.site_at[world[i.PC]]].is_together and depth < world[i.SEATS]
                )
            option = _most_promising(desk, node, spread, rng)
            desk.path[3 * depth] = slot
            desk.path[3 * depth + 1] = node.first + option
            desk.path[3 * depth + 2] = world[code[world[i.PC]].b]
            depth += 1
        elif count > 1 and thought.has_policy:
            weigh_options(code, world, view, brain, desk, rng, False)
            option = thought.first_option + sampled(desk, rng) * thought.stride
        elif count > 1:
            option = random_below(rng, count)
        take(code, world, world[world[i.OPTIONS] + option])
        choices += 1


@spliced
def _most_tried(desk: Desk, node: Node, mixes: bool, rng: Rng) -> int:
    """Where others cannot see the choice coming, any option that was tried often may be taken."""
    best = 0
    total = 0.0
    for option in range(node.options):
        branch = desk.branches[node.first + option]
        leader = desk.branches[node.first + best]
        if branch.visits + branch.prior > leader.visits + leader.prior:
            best = option
    most = desk.branches[node.first + best].visits
    for option in range(node.options if mixes else 0):
        visits = desk.branches[node.first + option].visits
        if 3 * visits > most:
            total += visits
            if random_float(rng) * total < visits:
                best = option
    return best


@compiled
def search(code: Code, m: Memory, view: View, brain: Brain, desk: Desk, rng: Rng) -> int:
    """At a choice of several options: the one to take, or -1 to leave it to the learner."""
    world = desk.world
    thought = desk.thought[0]
    seat = m[code[m[i.PC]].b]
    own = -1
    is_together = view.sites[view.site_at[m[i.PC]]].is_together
    has_secrets = view.sizes[0].recall > 0
    if not can_make_up(m, view):
        return -1
    thought.searches = thought.searches + 1
    thought.branches = 0
    if has_secrets:
        lend_recall(m, view, world, seat - 1)
    spent = 0
    results = 0
    total = 0.0
    squares = 0.0
    while spent < thought.budget:
        make_up(code, m, view, desk, rng)
        spread = math.sqrt(
            max(squares + 0.1 - total * total / max(results, 1), 0.01) / (results + 1)
        )
        choices, depth = _simulate(
            code, view, brain, desk, max(thought.budget // 2, m[i.SEATS]), spread, rng
        )
        spent = spent + max(choices, 1)
        thought.simulations = thought.simulations + 1
        thought.work += world[i.WORK]
        for step in range(depth - 1, -1, -1):
            node = desk.nodes[desk.path[3 * step]]
            branch = desk.branches[desk.path[3 * step + 1]]
            result = reward(world, view, desk.path[3 * step + 2])
            node.visits = node.visits + 1
            node.total = node.total + result
            branch.visits = branch.visits + 1
            branch.total = branch.total + result
            if desk.path[3 * step + 2] == seat:
                own = desk.path[3 * step]
        if depth > 0:
            result = reward(world, view, seat)
            results = results + 1
            total = total + result
            squares = squares + result * result
        if thought.work > thought.most_work:
            break
    if own < 0 or desk.nodes[own].options != m[i.OPTION_COUNT]:
        return -1
    return _most_tried(desk, desk.nodes[own], m[i.SEATS] > 1 and (is_together or has_secrets), rng)
