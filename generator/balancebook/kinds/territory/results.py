"""The figures of a game of territory."""

from fractions import Fraction
from functools import cached_property

from balancebook.core import words
from balancebook.core.errors import under
from balancebook.core.figure import Axis, Figure
from balancebook.core.numbers import as_label
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.experiments import Experiment
from balancebook.engines.arena.league import League
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.territory import solver
from balancebook.engines.territory.game import Territory
from balancebook.kinds.cut_off import CutOff
from balancebook.kinds.kind import Context, Recipes, make_figures
from balancebook.kinds.territory.experiments import SLIDER, Experiments, capturer_wins
from balancebook.kinds.territory.spec import TerritorySpec

# The most lines for a table, the most lines for a search, and the positions that it may look at.
SOLVED = {"auto": (24, 17, 100_000), "exact": (27, 27, 3_000_000)}


def _skill(tried: Experiment) -> Value:
    games = f"between `{tried.stronger}` and `{tried.weaker}`"
    return CutOff(tried.capped_between_rivals, games).may_move(tried.value("skill"))


class Results:
    def __init__(self, spec: TerritorySpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        self.rules = spec.rules()
        self.game = Territory(self.rules)
        self.arena = Arena(context.trials(spec), lambda work: context.charge(work / 1_000))
        self.league = League(self.arena, self.game)
        self.experiments = Experiments(self.arena, self.rules, spec.rivals)
        if spec.bots:
            with under("trials"):
                for work in (self.league.operations(spec.bots), self.experiments.operations()):
                    self.arena.plan(
                        work, "use fewer trials, a smaller board or a smaller `search_budget`"
                    )
        self.power_ups = dict(enumerate(spec.power_ups)) if spec.bots else {}

    @property
    def score_word(self) -> str:
        return {"points": "point", "squares": "square"}.get(
            self.spec.win_by, f"{self.spec.win_by} square"
        )

    @cached_property
    def perfect_margin(self) -> Value:
        rules = self.rules
        is_exact = self.spec.method == "exact"
        if rules.seats > 2:
            return Value.undefined("best play is only defined for two seats")
        if elements := rules.random_elements():
            return Value.undefined(f"something is random or hidden: {words.series(elements)}")
        for_a_table, for_a_search, positions = SOLVED["exact" if is_exact else "auto"]
        most = for_a_search if solver.needs_search(rules) else for_a_table
        further = "" if is_exact else '; `method = "exact"` goes further'
        if (lines := solver.lines_on(rules)) > most:
            if lines > SOLVED["exact"][0]:
                further = ""
            return Value.undefined(
                f"{lines} lines are too many to solve: the limit is {most}{further}"
            )
        self.context.charge(50 * positions if solver.needs_search(rules) else 2**lines / 10)
        try:
            return Value.of(solver.perfect_margin(rules, Budget(positions)))
        except OverBudget:
            return Value.undefined(
                f"too many positions to solve: the limit is {positions:,}{further}"
            )

    def skill(self, slider: Fraction | None = None) -> Value:
        if not self.spec.bots:
            return Value.undefined("no bots play")
        tried = self.experiments.design if slider is None else self.experiments.at(slider)
        return _skill(tried)

    def _cut_off(self, bot: str) -> CutOff:
        return CutOff(self.league.capped(bot), f"played by `{bot}`")

    def _beats(self, bot: str, other: str) -> Value:
        pairing = self.league.pairing(bot, other)
        return CutOff(pairing.capped, f"between `{bot}` and `{other}`").may_rise(pairing.wins)

    def _capturer_wins(self, power_up: int) -> Value:
        design = self.experiments.design
        cut_off = CutOff(design.capped(design.self_play), f"played by `{design.stronger}`")
        return cut_off.among_some(capturer_wins(design, power_up), design.deals)

    def figures(self) -> dict[str, Figure]:
        league = self.league
        experiments = self.experiments
        bots = self.spec.bots
        power_ups = self.power_ups.items()
        cut_off = self._cut_off
        games = self.arena.trials.count
        skill = "Chance that the stronger bot finishes ahead"
        recipes: Recipes = {
            "perfect_margin": (
                "First seat's lead under best play",
                "number",
                lambda: {(): self.perfect_margin},
            ),
            "win": (
                "Chance of winning",
                "chance",
                lambda: {
                    (bot, n): cut_off(bot).may_rise(league.win(bot, n))
                    for bot in bots
                    for n in league.seats
                },
            ),
            "draw": (
                "Chance of a draw",
                "chance",
                lambda: {(b,): cut_off(b).may_rise(league.draw(b)) for b in bots},
            ),
            "capped": (
                "Chance of reaching the move cap",
                "chance",
                lambda: {(bot,): league.capped(bot) for bot in bots},
            ),
            "beats": (
                "Chance of beating the other bot",
                "chance",
                lambda: {(a, b): self._beats(a, b) for a in bots for b in bots},
            ),
            "game_length": (
                "Turns",
                "number",
                lambda: {(b,): cut_off(b).may_rise(league.game_length(b)) for b in bots},
            ),
            "margin": (
                "Winning margin",
                "number",
                lambda: {(b,): cut_off(b).may_move(league.margin(b)) for b in bots},
            ),
            "comeback": (
                "Chance that the winner was behind at halfway",
                "chance",
                lambda: {(b,): cut_off(b).among_some(league.comeback(b), games) for b in bots},
            ),
            "skill": (skill, "chance", lambda: {(): self.skill()}),
            "skill_at": (skill, "chance", lambda: {(as_label(s),): self.skill(s) for s in SLIDER}),
            "skill_without": (
                f"{skill}, with one power-up left out",
                "chance",
                lambda: {(name,): _skill(experiments.without(n)) for n, name in power_ups},
            ),
            "capturer_wins": (
                "Chance that its first capturer wins",
                "chance",
                lambda: {(name,): self._capturer_wins(n) for n, name in power_ups},
            ),
        }
        axes = [
            Axis("bot", "Bot"),
            Axis("other", "Against"),
            Axis("seat", "Seat"),
            Axis("slider", "Chance slider"),
            Axis("power_up", "Power-up"),
        ]
        return make_figures(recipes, TerritorySpec.FIGURES, axes, self.context.request)
