"""The game, compiled with only the strategies that a line-up has.

A strategy's code changes how much work every game is counted as. If it were always there, then adding
one would change every result, and none could be kept.
"""

from collections.abc import Callable, Iterable
from threading import Lock

from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program.program import Program

CompileWith = Callable[[tuple[str, ...]], Program]


class Programs:
    def __init__(self, whole: Program, move_cap: int, compile_with: CompileWith | None) -> None:
        self.whole = Simulator(Image(whole), move_cap)
        self._compile_with = compile_with
        self._known = {whole.strategies: self.whole}
        self._compiling = Lock()

    def for_bots(self, bots: Iterable[str]) -> Simulator:
        whole = self.whole.image.program
        wanted = set(bots)
        strategies = tuple(it for it in whole.strategies if it in wanted)
        if "best" in wanted or not self._compile_with:
            return self.whole
        with self._compiling:
            if strategies not in self._known:
                own = self._compile_with(strategies)
                # Results name pieces by number, so the numbers must be those of the whole.
                is_alike = (
                    own.kinds == whole.kinds and own.labels == whole.labels[: len(own.labels)]
                )
                found = Simulator(Image(own), self.whole.move_cap) if is_alike else self.whole
                self._known[strategies] = found
            return self._known[strategies]
