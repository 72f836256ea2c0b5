"""Chance by listing every ordered roll and deal, with the plain evaluator."""

from collections import Counter
from fractions import Fraction

from balancebook.language import pools, syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.objects import Pool, whole


class _Fork(Exception):
    """The play needs one more choice, with these weights."""


class Play(Evaluator):
    """One play, following a list of choices."""

    def __init__(self, choices, left=None):
        super().__init__(lambda name: self.names[name])
        self.choices, self.own, self.left = iter(choices), {}, dict(left or {})

    def run(self, formula):
        self.names = {**self.own, **formula.outer}
        return self.evaluate(formula.tree)

    def evaluate(self, node):
        if syntax.called(node) not in ("roll", "deal"):
            return super().evaluate(node)
        pool, *size = map(self.evaluate, node.arguments)
        left = [copies for _, copies in pool.runs]
        if is_deal := syntax.called(node) == "deal":
            left = list(self.left.get(node.arguments[0], left))
        taken = Counter()
        for _ in range(whole(size[0]) if size else 1):
            if (choice := next(self.choices, None)) is None:
                raise _Fork(left)
            taken[choice] += 1
            left[choice] -= is_deal
        if is_deal:
            self.left[node.arguments[0]] = tuple(left)
        runs = tuple((pool.runs[n][0], taken[n]) for n in sorted(taken) or [0])
        return Pool(runs) if size else runs[0][0]


def every_outcome(play_out, left=None):
    chances, waiting = Counter(), [((), Fraction(1))]
    while waiting:
        choices, chance = waiting.pop()
        try:
            chances[play_out(Play(choices, left))] += chance
        except _Fork as fork:
            (weights,) = fork.args
            assert sum(weights), "the deck ran out"
            waiting += [
                ((*choices, n), chance * Fraction(w, sum(weights)))
                for n, w in enumerate(weights)
                if w
            ]
    return chances


def odds(spec, ask):
    def play_out(play):
        for name, formula in spec.let.items():
            play.own[name] = play.run(formula)
        if spec.given and not play.run(spec.given):
            return None
        return pools.face_of(play.run(spec.ask[ask]))

    chances = every_outcome(play_out)
    chances.pop(None, None)
    return {outcome: chance / chances.total() for outcome, chance in chances.items()}


def process(spec, ask, most_steps):
    """The chance of each (steps, answer), for a process whose deals never run short."""

    def on(state, play):
        play.own = dict(zip(spec.start, state, strict=True))
        return play

    def step(state, play):
        on(state, play)
        for name, formula in spec.let.items():
            play.own[name] = play.run(formula)
        play.own |= {name: pools.face_of(play.run(formula)) for name, formula in spec.next.items()}
        is_shuffled = spec.reshuffle and play.run(spec.reshuffle)
        return tuple(play.own[name] for name in spec.start), () if is_shuffled else tuple(
            play.left.items()
        )

    going = every_outcome(
        lambda play: (tuple(pools.face_of(play.run(it)) for it in spec.start.values()), ())
    )
    ended = Counter()
    for steps in range(most_steps + 1):
        before, going = going, Counter()
        for (state, left), chance in before.items():
            if on(state, Play(())).run(spec.until):
                ended[steps, on(state, Play(())).run(spec.ask[ask])] += chance
            else:
                for after, share in every_outcome(
                    lambda play, state=state: step(state, play), left
                ).items():
                    going[after] += chance * share
    assert not going
    return ended
