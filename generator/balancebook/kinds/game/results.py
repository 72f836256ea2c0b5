"""The figures of a game."""

from collections.abc import Callable
from functools import cached_property, partial

from balancebook.core import words
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.league import League
from balancebook.engines.games.league.performance import Option, Performance
from balancebook.engines.games.machine.narration import player
from balancebook.engines.games.solving.best import Best
from balancebook.kinds.game.spec import GameSpec
from balancebook.kinds.kind import Context, make_figures

Cells = Callable[[], dict[Place, Cell]]
_MOST_OPTIONS = 2_000
_AXES = [
    Axis("bot", "Bot"),
    Axis("other", "Against"),
    Axis("seat", "Seat"),
    Axis("choice", "Choice"),
    Axis("option", "Option"),
]


class Results:
    def __init__(self, spec: GameSpec, context: Context) -> None:
        self.spec, self.context, self.program = spec, context, spec.program
        self.seats = range(1, spec.players + 1)
        self.league = League(
            spec.program,
            spec.aim,
            spec.method,
            spec.move_cap,
            context.trials(spec),
            lambda work: context.charge(work / 300),
        )

    @cached_property
    def bots(self) -> tuple[str, ...]:
        if self.spec.bots:
            return self.spec.bots
        return (
            "random",
            *self.spec.strategy,
            *(["best"] if isinstance(self.league.best, Best) else []),
        )

    def why_absent(self, bot: str) -> str:
        if bot in ("learner", "search"):
            return f"this version of Balancebook has no `{bot}`"
        return self.league.best if bot == "best" and isinstance(self.league.best, str) else ""

    @cached_property
    def playing(self) -> list[str]:
        """The bots that can play, from `random` through the strategies to `best`."""
        able = (bot for bot in self.bots if not self.why_absent(bot))
        return sorted(list(able) or ["random"], key=lambda bot: (bot == "best") - (bot == "random"))

    @cached_property
    def best(self) -> Best | None:
        found = self.league.best if "best" in self.playing else None
        return found if isinstance(found, Best) else None

    @cached_property
    def strongest(self) -> str:
        """`best`, or else the bot whose worst pairing is the least bad."""
        rivals = [bot for bot in self.playing if bot != "random"] or ["random"]
        if len(rivals) == 1 or self.best:
            return rivals[-1]
        if self.spec.players == 1:
            return max(rivals, key=lambda bot: float(self.aim(bot, 1).number or 0))
        return max(
            rivals,
            key=lambda bot: min(
                float(self.league.finishes_ahead(bot, it)) for it in rivals if it != bot
            ),
        )

    @property
    def aim_figure(self) -> str:
        return "share" if self.spec.aim == "win" else self.spec.aim

    @property
    def length_word(self) -> str:
        return "turn" if self.program.has_turns else "choice"

    @property
    def has_scores(self) -> bool:
        return "score" in self.spec.model_fields_set

    def option_name(self, option: Option) -> str:
        """For the page. In a figure, a seat or the size of a group is a bare number."""
        choice, label = option
        if isinstance(label, str):
            return label
        site = next(it for it in self.program.sites.values() if it.name == choice)
        if site.group:
            return f"group of {label}"
        return player(label) if site.is_seat else words.label(label)

    def never_offered(self) -> dict[str, list[str]]:
        """For each choice from a pile, the pieces that it starts with and that no bot was ever offered."""
        offered = {it for bot in {*self.playing, "random"} for it in self.play(bot).picked}
        found = {
            site.name: [
                self.program.labels[it]
                for it in site.stock
                if (site.name, self.program.labels[it]) not in offered
            ]
            for site in self.program.sites.values()
            if any(site.name == choice for choice, _ in offered)
        }
        return {choice: options for choice, options in found.items() if options}

    def play(self, bot: str) -> Performance:
        return self.league.self_play(bot)

    def aim(self, bot: str, seat: int) -> Value:
        if self.spec.aim == "win":
            return self.play(bot).chance(("share", seat))
        found = self.play(bot).spread((self.spec.aim, seat))
        return found if isinstance(found, Value) else found.mean()

    def _unless_absent(self, cell: Callable[[], Cell], *bots: str) -> Cell:
        reason = next(filter(None, map(self.why_absent, bots)), "")
        return Value.undefined(reason) if reason else cell()

    def _by_bot(self, cell: Callable[[str], Cell]) -> Cells:
        return lambda: {(bot,): self._unless_absent(partial(cell, bot), bot) for bot in self.bots}

    def _by_seat(self, cell: Callable[[Performance, int], Cell]) -> Cells:
        def one(bot: str, seat: int) -> Cell:
            return self._unless_absent(lambda: cell(self.play(bot), seat), bot)

        return lambda: {(bot, seat): one(bot, seat) for bot in self.bots for seat in self.seats}

    def _beats(self) -> dict[Place, Cell]:
        return {
            (a, b): self._unless_absent(partial(self.league.beats, a, b), a, b)
            for a in self.bots
            for b in self.bots
        }

    @cached_property
    def skill(self) -> Cell:
        return self._unless_absent(lambda: self.league.finishes_ahead("best", "random"), "best")

    def _picked(self) -> dict[Place, Cell]:
        options = list({option: None for bot in self.playing for option in self.play(bot).picked})

        def cell(bot: str, option: Option) -> Cell:
            never = Value.undefined("it is never on offer to this bot")
            return self._unless_absent(lambda: self.play(bot).picked.get(option, never), bot)

        return {(bot, *it): cell(bot, it) for bot in self.bots for it in options[:_MOST_OPTIONS]}

    def _worth(self) -> dict[Place, Cell]:
        return dict.fromkeys(
            self.play("random").picked, Value.undefined(self.why_absent("learner"))
        )

    def ask(self, name: str, bot: str) -> Cell:
        measure = ("ask", list(self.program.asks).index(name))
        return (
            self.play(bot).chance(measure)
            if self.program.asks[name]
            else self.play(bot).spread(measure)
        )

    def figures(self) -> dict[str, Figure]:
        play = self.play
        recipes: dict[str, tuple[str, Unit, Cells]] = {
            name: (
                words.name_in_words(name),
                "chance" if is_condition else "number",
                self._by_bot(partial(self.ask, name)),
            )
            for name, is_condition in self.program.asks.items()
        }
        recipes |= {
            "win": (
                "Chance of winning",
                "chance",
                self._by_seat(lambda it, n: it.chance(("win", n))),
            ),
            "draw": (
                "Chance of a draw",
                "chance",
                self._by_bot(lambda bot: play(bot).chance(("draw", 0))),
            ),
            "capped": (
                "Chance of not finishing",
                "chance",
                self._by_bot(lambda bot: play(bot).capped),
            ),
            "share": (
                "Share of the wins",
                "chance",
                self._by_seat(lambda it, n: it.chance(("share", n))),
            ),
            "score": ("Score", "number", self._by_seat(lambda it, n: it.spread(("score", n)))),
            "lead": (
                "Lead over the best of the others",
                "number",
                self._by_seat(lambda it, n: it.spread(("lead", n))),
            ),
            "margin": (
                "Winning margin",
                "number",
                self._by_bot(lambda bot: play(bot).spread(("margin", 0))),
            ),
            "game_length": (
                "Turns" if self.program.has_turns else "Choices",
                "number",
                self._by_bot(lambda bot: play(bot).lengths),
            ),
            "beats": ("Chance of beating the other bot", "chance", self._beats),
            "skill": (
                "Chance that best play finishes ahead of random play",
                "chance",
                lambda: {(): self.skill},
            ),
            "comeback": (
                "Chance that the winner was behind at halfway",
                "chance",
                self._by_bot(lambda bot: self.league.simulated(bot).comeback),
            ),
            "picked": ("How often it is taken when on offer", "chance", self._picked),
            "worth": ("What a learner loses without it", "number", self._worth),
        }
        return make_figures(
            recipes, GameSpec.figure_axes({"ask": self.spec.ask}), _AXES, self.context.request
        )
