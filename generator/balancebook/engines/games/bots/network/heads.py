"""From the sum of a position's rows to what the network predicts of it."""

import math

import numpy as np

from balancebook.engines.games.bots.constants import FIRST_HEAD, HEAD_BIASES, LEAK, WIN
from balancebook.engines.games.bots.network.arrays import Network
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.lanes import WIDTH, Lanes, filled, if_positive, load, total


@inlined
def leaky(sums: Lanes, lanes: Lanes) -> Lanes:
    """Given the sums twice, this is a leaky ReLU. Given a gradient, it is that function's."""
    return lanes * filled(LEAK) + if_positive(sums, lanes * filled(1 - LEAK))


@inlined
def output(network: Network, hidden: Lanes, head: int) -> float:
    """A chance for WIN. For the others, it is in their scales from their centres."""
    bias: float = network.weights[HEAD_BIASES * WIDTH + head]
    found = bias + total(hidden * load(network.weights, FIRST_HEAD + head))
    return 1 / (1 + math.exp(np.float32(-found))) if head == WIN else found
