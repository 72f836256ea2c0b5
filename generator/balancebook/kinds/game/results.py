"""The figures of a game."""

import hashlib
import pickle
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TypeVar

from balancebook.core import words
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.lazy import lazy
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.resampling import PAIRS
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.edges.estimates import PieceRecord
from balancebook.engines.games.league.jobs import Jobs, Keep, Recipe
from balancebook.engines.games.league.league import GameLeague, LeagueSettings
from balancebook.engines.games.league.losses import Loss
from balancebook.engines.games.league.performance import Option, Performance
from balancebook.engines.games.league.simulator import REPLY
from balancebook.engines.games.play.naming import player
from balancebook.engines.games.solving.best import Best
from balancebook.kinds.cut_off import CutOff
from balancebook.kinds.game import trust
from balancebook.kinds.game.spec import GameSpec
from balancebook.kinds.game.trust import Challenge
from balancebook.kinds.kind import Context, Request, Spec, make_figures

T = TypeVar("T")
CellMaker = Callable[[], dict[Place, Cell]]
_MOST_OPTIONS = 2_000
_MOST_WEIGHED = 300
_MOST_NUMBERS = 12
_EVER_TAKEN = 0.01
_WORTH_LEARNING = 0.01
_RUNGS = {"random": -1, "learner": 1, "search": 2, "best": 3}
_AXES = [
    Axis("bot", "Bot"),
    Axis("other", "Against"),
    Axis("seat", "Seat"),
    Axis("choice", "Choice"),
    Axis("option", "Option"),
    Axis("role", "Role"),
    Axis("piece", "Piece"),
]


def _league(spec: GameSpec, context: Context, jobs: Jobs) -> GameLeague:
    origin = None
    if context.origins and isinstance(nearest := context.origins[0], GameSpec):
        # Its work is done once for all that start from it, and so is not charged to this one.
        uncharged = replace(context, origins=context.origins[1:], effort=[])
        origin = _league(nearest, uncharged, jobs.within("origin"))
    settings = LeagueSettings(
        spec.aim, spec.method, spec.move_cap, spec.search_budget, float(spec.training), spec.thrift
    )
    return GameLeague(
        spec.program,
        settings,
        context.trials(spec),
        lambda work: context.charge(work / 300),
        jobs,
        origin,
        spec.program_with,
    )


def _on_a_worker(
    spec: GameSpec, origins: tuple[Spec, ...], analysis_id: str, keep: Keep
) -> "Results":
    return Results(spec, Context(analysis_id, Request(), origins=origins, keep=keep))


def _jobs(spec: GameSpec, context: Context) -> Jobs:
    if not context.cluster:
        return Jobs(context.workers, context.keep)
    build = pickle.dumps(partial(_on_a_worker, spec, context.origins, context.analysis_id))
    recipe = Recipe(hashlib.sha256(build).hexdigest(), build)
    return Jobs(context.workers, context.keep, context.cluster, recipe)


def _at_least_zero(loss: Value) -> Value:
    """A player who may take an option can also leave it, so any gain without it came from further training."""
    if loss.number is None or loss.ends[0] >= 0:
        return loss
    number = max(float(loss), 0.0)
    return replace(loss, number=number, interval=(0.0, number + float(loss.ends[1]) - float(loss)))


class Results:
    def __init__(self, spec: GameSpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        self.program = spec.program
        self.seats = range(1, spec.players + 1)
        self.jobs = _jobs(spec, context)
        self.league = _league(spec, context, self.jobs.within("league"))

    def made_by(self, make: Callable[["Results"], T]) -> T:
        """So that a whole section of the page can be a job."""
        return make(self)

    @lazy
    def bots(self) -> tuple[str, ...]:
        if self.spec.bots:
            return self.spec.bots
        return (
            "random",
            *self.spec.strategy,
            "learner",
            *(["best"] if isinstance(self.league.best, Best) else []),
        )

    def why_absent(self, bot: str) -> str:
        return self.league.best if bot == "best" and isinstance(self.league.best, str) else ""

    @lazy
    def playing(self) -> list[str]:
        """The bots that can play, from `random` through the strategies to `best`."""
        able = (bot for bot in self.bots if not self.why_absent(bot))
        return sorted(list(able) or ["random"], key=lambda bot: _RUNGS.get(bot, 0))

    @lazy
    def best(self) -> Best | None:
        found = self.league.best if "best" in self.playing else None
        return found if isinstance(found, Best) else None

    @lazy
    def strongest(self) -> str:
        """The bot that the page leads with: `best`, one that beats the learner, or the learner.

        Failing those, it is whichever does best against random play.
        """
        if self.best or self.has_learned:
            beating = [it.bot for it in self.upsets if it.bot in self.playing]
            return "best" if self.best else [*beating, "learner"][0]
        rivals = [bot for bot in self.playing if bot != "learner"] or self.playing

        def against_random(bot: str) -> float:
            is_alone = bot == "random" or self.is_one_side
            return float(
                (
                    self.average_aim(bot) if is_alone else self.league.pairing(bot, "random").aim
                ).number
                or 0
            )

        return max(rivals, key=against_random) if len(rivals) > 1 else rivals[0]

    @lazy
    def has_learned(self) -> bool:
        if "learner" not in self.playing:
            return False
        return self.league.losses.beats_random or self._is_harder_to_beat_than_random

    @property
    def _is_harder_to_beat_than_random(self) -> bool:
        """A sound mix of options may gain nothing from random play, as in rock, paper, scissors."""
        if self.is_one_side or not self.program.has_secrets or not self.program.sites:
            return False
        own, at_random = (
            self.league.calculated_reply(it, self.spec.aim) for it in ("learner", "random")
        )
        if not own or not at_random:
            return False
        usual = float(self.league.losses.usual_aim)
        return float(own) - usual < (float(at_random) - usual) / 2 > _WORTH_LEARNING

    @lazy
    def challenges(self) -> list[Challenge]:
        """To the learner, by each bot that may be better, and by a best reply."""
        if "learner" not in self.playing or not self.program.sites:
            return []
        league = self.league
        found = [
            Challenge(
                bot,
                self.average_aim(bot) if self.is_one_side else league.pairing(bot, "learner").aim,
                bot,
            )
            for bot in self.playing
            if bot not in ("random", "learner")
        ]
        if reply := league.calculated_reply("learner", self.spec.aim):
            return [
                *found,
                Challenge(REPLY, reply, "best" if isinstance(league.best, Best) else ""),
            ]
        return [*found, Challenge(REPLY, league.trained_reply("learner", self.spec.aim).aim, REPLY)]

    @lazy
    def upsets(self) -> list[Challenge]:
        """The challenges that clearly beat the learner, the best first."""
        if not self.challenges:
            return []
        spread = 0.5
        if self.spec.aim != "win":
            results = self.play("learner").spread((self.spec.aim, 1))
            spread = float(results.sd().number or 0) if isinstance(results, Distribution) else 0.0
        return trust.upsets(self.challenges, self.average_aim("learner"), spread)

    def best_reply(self, bot: str) -> Value:
        if self.is_one_side and self.spec.aim != "win":
            return Value.undefined(
                "the players are not playing to win, and there is nobody to beat"
            )
        if found := self.league.calculated_reply(bot, "win"):
            return found
        if "learner" not in self.playing:
            return Value.undefined(
                "it cannot be calculated, and no learner plays; add `learner` to `bots`"
            )
        trained = self.league.trained_reply(bot, "win")
        found = CutOff(trained.capped, f"against `{bot}`").may_rise(trained.aim)
        # A reply that has had too little training must not show less than a learner gets as it is.
        if self.spec.aim != "win" or (self.is_one_side and bot != "learner"):
            return found
        usual = (
            self.average_aim(bot) if bot == "learner" else self.league.pairing("learner", bot).aim
        )
        if float(usual) <= float(found):
            return found
        return replace(
            found,
            number=float(usual),
            interval=(float(usual.ends[0]), float(max(usual.ends[1], found.ends[1]))),
        )

    @lazy
    def is_one_side(self) -> bool:
        """Whether one plays alone, or all play together."""
        return self.spec.players == 1 or (
            bool(self.spec.team) and self.league.simulator.has_one_side
        )

    def average_aim(self, bot: str) -> Value:
        """Over the seats, with this bot in all of them."""
        values = [self.aim(bot, seat) for seat in self.seats]
        if any(it.number is None for it in values):
            return next(it for it in values if it.number is None)
        mean = sum((it.number or Fraction(0) for it in values), Fraction(0)) / len(values)
        if not values[0].interval:
            return Value.of(mean)
        if (
            self.spec.aim == "win"
            and not self.spec.team
            and abs(float(mean) * len(values) - 1) < 1e-9
        ):
            return Value.of(Fraction(1, len(values)))  # every game's shares added up to 1
        low, high = (float(sum(it.ends[end] for it in values)) / len(values) for end in (0, 1))
        return replace(values[0], number=mean, interval=(low, high))

    @lazy
    def losses(self) -> dict[Option, Loss]:
        """What a learner loses without each option. A choice between many numbers is left out."""
        if not self.has_learned:
            return {}
        picked = self.play("learner").picked
        numbers = Counter(choice for choice, label in picked if isinstance(label, int))
        options = [
            it for it in picked if isinstance(it[1], str) or numbers[it[0]] <= _MOST_NUMBERS
        ][:_MOST_WEIGHED]
        return self.league.losses.without(
            options, {it for it in options if float(picked[it]) > _EVER_TAKEN}
        )

    @property
    def worth_unit(self) -> Unit:
        return "number" if self.is_one_side and self.spec.aim != "win" else "chance gap"

    def aim_lost(self, option: Option) -> Value:
        return _at_least_zero(self.losses[option].aim)

    def worth(self, option: Option) -> Value:
        if option in self.losses:
            loss = self.losses[option]
            cut_off = CutOff(loss.capped, "that weigh this option")
            value = loss.aim if self.is_one_side else loss.share
            value = _at_least_zero(value)
            return cut_off.unbounded(value) if self.worth_unit == "number" else cut_off.gap(value)
        return Value.undefined(
            self._why_no_learner
            or "it is never on offer to a learner, or is one of too many options"
        )

    @property
    def _why_no_learner(self) -> str:
        if "learner" not in self.playing:
            return "no learner plays; add `learner` to `bots`"
        return "" if self.has_learned else "the learner does not clearly beat random play"

    @lazy
    def pieces(self) -> list[PieceRecord]:
        is_absent = self.spec.bots and "learner" not in self.spec.bots
        return [] if is_absent else self.league.edges.pieces

    def _edges(self) -> dict[Place, Cell]:
        labels = self.program.labels
        offered = (it for site in self.program.sites.values() for it in site.labels or ())
        absent = Value.undefined("a learner never gets or takes it")
        if "learner" not in self.playing:
            absent = Value.undefined(self._why_no_learner)
        found: dict[Place, Cell] = {(labels[it],): absent for it in (*self.program.kinds, *offered)}
        if self.pieces:
            cut_off = CutOff(self.league.edges.capped, "that weigh the pieces")
            unsettled = cut_off.unbounded if self.worth_unit == "number" else cut_off.gap
            found |= {(labels[it.label],): unsettled(it.edge) for it in self.pieces}
        return found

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
        offered = {it for bot in [*self.playing, "random"] for it in self.play(bot).picked}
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

    def _by_bot(self, cell: Callable[[str], Cell]) -> CellMaker:
        return lambda: {(bot,): self._unless_absent(partial(cell, bot), bot) for bot in self.bots}

    def _by_seat(self, measure: str) -> CellMaker:
        def cell(bot: str, seat: int) -> Cell:
            if measure in ("score", "lead"):
                return self._cut_off(bot).may_move(self.play(bot).spread((measure, seat)))
            return self._cut_off(bot).may_rise(self.play(bot).chance((measure, seat)))

        return lambda: {
            (bot, seat): self._unless_absent(partial(cell, bot, seat), bot)
            for bot in self.bots
            for seat in self.seats
        }

    def _cut_off(self, bot: str, other: str = "") -> CutOff:
        if other in ("", bot) or self.spec.players == 1:
            return CutOff(self.play(bot).capped, f"played by `{bot}`")
        return CutOff(self.league.pairing(bot, other).capped, f"between `{bot}` and `{other}`")

    def _simulated_cut_off(self, bot: str) -> CutOff:
        """For what is simulated even where the rest is solved."""
        return CutOff(self.league.simulated(bot).capped, f"played by `{bot}`")

    def _lengths(self, bot: str) -> Cell:
        lengths = self.play(bot).lengths
        is_simulated = lengths.method == "simulated"
        return self._simulated_cut_off(bot).may_rise(lengths) if is_simulated else lengths

    def _halfway(self, figure: str, bot: str) -> Cell:
        games = self.league.simulated(bot)
        chance = games.comeback if figure == "comeback" else games.leader_wins
        return self._simulated_cut_off(bot).among_some(chance, games.games_in_detail)

    def _beats(self) -> dict[Place, Cell]:
        def cell(bot: str, other: str) -> Cell:
            return self._cut_off(bot, other).may_rise(self.league.beats(bot, other))

        return {
            (a, b): self._unless_absent(partial(cell, a, b), a, b)
            for a in self.bots
            for b in self.bots
        }

    @lazy
    def skill(self) -> Cell:
        if self.is_one_side:
            return Value.undefined("there is no other side to finish ahead of")
        able = [
            it
            for it in ("best", "learner", "search")
            if it in self.playing and (it != "learner" or self.has_learned)
        ]
        if not able:
            return Value.undefined(
                "it needs `best`, `search`, or a `learner` that beats random play"
            )
        ahead = self.league.pairing(able[0], "random").ahead
        return self._cut_off(able[0], "random").may_move(ahead)

    def _picked(self) -> dict[Place, Cell]:
        options = list({option: None for bot in self.playing for option in self.play(bot).picked})

        def cell(bot: str, option: Option) -> Cell:
            never = Value.undefined("it is never on offer to this bot")
            picked = self.play(bot).picked.get(option, never)
            return cut_offs[bot].unbounded(picked, is_chance=True)

        cut_offs = {bot: self._cut_off(bot) for bot in self.playing}
        return {
            (bot, *it): self._unless_absent(partial(cell, bot, it), bot)
            for bot in self.bots
            for it in options[:_MOST_OPTIONS]
        }

    def _worth(self) -> dict[Place, Cell]:
        return {
            it: self.worth(it) for it in [*self.losses, *self.play("random").picked][:_MOST_OPTIONS]
        }

    def ask(self, name: str, bot: str) -> Cell:
        measure = ("ask", list(self.program.asks).index(name))
        play = self.play(bot)
        cell = play.chance(measure) if self.program.asks[name] else play.spread(measure)
        return self._cut_off(bot).may_move(cell)

    def role_figure(self, bot: str, *roles: str) -> Value:
        """One role's share of the wins, or how often the first of two finishes ahead."""
        found = self.play(bot).by_role.get(roles)
        if found is None:
            return Value.undefined(
                "they are never in the same game" if roles[1:] else "it is never dealt"
            )
        if found.method != "simulated":
            return found
        cut_off = self._simulated_cut_off(bot)
        return cut_off.among_some(found, cut_off.capped.trials or 0)

    def _by_roles(self, count: int) -> dict[Place, Cell]:
        return {
            (bot, *roles): self._unless_absent(partial(self.role_figure, bot, *roles), bot)
            for bot in self.bots
            for roles in product(self.program.roles, repeat=count)
        }

    def pilots(self) -> tuple[dict[str, Figure], ...]:
        """Some figures have none, as each would need more learners to be trained or watched."""
        left_out = {"worth", "best_reply", "edge"} - self.program.asks.keys()
        wanted = Request((self.context.request.figures or frozenset()) - left_out)
        self.context = replace(self.context, request=wanted)
        self._figures()  # the pilots share what this solves and trains
        found = []
        for number in range(PAIRS):
            pilot = copy(self)
            pilot.league = self.league.pilot(number)
            vars(pilot).pop("skill", None)
            found.append(pilot._figures())
        return tuple(found)

    def figures(self) -> dict[str, Figure]:
        """If the learner is clearly beaten, its figures have room to be those of the stronger bots."""
        figures = self._figures()
        asks = self.program.asks.keys()
        names = figures.keys() - ({"best_reply"} - asks)
        only_learners = names & ({"worth", "edge"} - asks)
        if not names or not self.upsets:
            return figures
        top = self.upsets[0].bot
        message = f"{'a best reply' if top == REPLY else f'`{top}`'} clearly beats the learner"
        stand_ins = [it.stand_in for it in self.upsets]
        stronger = copy(self)
        stronger.bots = tuple(dict.fromkeys([*self.bots, *filter(None, stand_ins)]))
        vars(stronger).pop("playing")
        stronger.context = replace(
            self.context, request=Request(frozenset(names - only_learners - {"skill"}))
        )
        for name, figure in stronger._figures().items():
            figures[name] = trust.doubted(figures[name], figure, self.upsets, message)
        for name in only_learners:
            figures[name] = trust.doubted_with(figures[name], [], message)
        if "skill" in names and not self.best and not self.is_one_side:
            ahead = [self.league.pairing(it, "random").ahead if it else None for it in stand_ins]
            figures["skill"] = trust.doubted_with(figures["skill"], ahead, message)
        return figures

    def _figures(self) -> dict[str, Figure]:
        play = self.play
        cut_off = self._cut_off
        asks: dict[str, tuple[str, Unit, CellMaker]] = {
            name: (
                self.spec.caption(name).title(name),
                "chance" if is_condition else "number",
                self._by_bot(partial(self.ask, name)),
            )
            for name, is_condition in self.program.asks.items()
        }
        recipes: dict[str, tuple[str, Unit, CellMaker]] = {
            "win": (
                "Chance of winning",
                "chance",
                self._by_seat("win"),
            ),
            "draw": (
                "Chance of a draw",
                "chance",
                self._by_bot(lambda bot: cut_off(bot).may_rise(play(bot).chance(("draw", 0)))),
            ),
            "capped": (
                "Chance of not finishing",
                "chance",
                self._by_bot(lambda bot: play(bot).capped),
            ),
            "share": (
                "Share of the wins",
                "chance",
                self._by_seat("share"),
            ),
            "score": ("Score", "number", self._by_seat("score")),
            "lead": (
                "Lead over the best of the others",
                "number",
                self._by_seat("lead"),
            ),
            "margin": (
                "Winning margin",
                "number",
                self._by_bot(lambda bot: cut_off(bot).may_move(play(bot).spread(("margin", 0)))),
            ),
            "game_length": (
                "Turns" if self.program.has_turns else "Choices",
                "number",
                self._by_bot(self._lengths),
            ),
            "beats": ("Chance of beating the other bot", "chance", self._beats),
            "skill": (
                "Chance that the strongest bot finishes ahead of random play",
                "chance",
                lambda: {(): self.skill},
            ),
            "comeback": (
                "Chance that the winner was behind at halfway",
                "chance",
                self._by_bot(partial(self._halfway, "comeback")),
            ),
            "leader_wins": (
                "Chance that the halfway leader wins",
                "chance",
                self._by_bot(partial(self._halfway, "leader_wins")),
            ),
            "picked": ("How often it is taken when on offer", "chance", self._picked),
            "worth": ("What a learner loses without it", self.worth_unit, self._worth),
            "best_reply": (
                "Share of the wins that a best reply gets",
                "chance",
                self._by_bot(self.best_reply),
            ),
            "edge": ("What a learner gains by it", self.worth_unit, self._edges),
        }
        if self.program.roles:
            recipes |= {
                "role_share": (
                    "Share of the wins with this role",
                    "chance",
                    partial(self._by_roles, 1),
                ),
                "role_beats": (
                    "Chance of finishing ahead of the other role",
                    "chance",
                    partial(self._by_roles, 2),
                ),
            }
        axes = GameSpec.figure_axes({"ask": self.spec.ask, "roles": self.spec.roles})
        return make_figures(asks | recipes | asks, axes, _AXES, self.context.request)
