"""What a browser needs to play the game. `handbook/play/js/territory/rules.js` describes the data."""

import json
from dataclasses import asdict
from typing import Any

from balancebook.core import words
from balancebook.core.report import Playable
from balancebook.engines.territory.rules import ADDITIVE, SEATS, Effect, PowerUp, Rules
from balancebook.kinds.territory.experiments import SLIDER
from balancebook.kinds.territory.keys.markers import COLOURS, markers_for
from balancebook.kinds.territory.page.looks import PLAIN_GROUND, ground_of, icon_of
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.wording import effect_in_words, power_up_in_words, title_of

_LONGEST_NAME = 40


def playable(results: Results, measures_skill: bool) -> Playable:
    """Only a page has played the games that say what each stop of the slider does."""
    spec = results.spec
    rules = results.rules
    codes = list(COLOURS.values())
    extras = {
        "colours": list(COLOURS.items()),
        "players": [
            {
                "name": f"Player {seat}" if it.name == f"Seat {seat}" else it.name[:_LONGEST_NAME],
                "who": "here",
                "colour": codes.index(it.colour),
                "sign": it.sign,
            }
            for seat, it in enumerate(markers_for(spec.markers, SEATS), 1)
        ],
        "ground": PLAIN_GROUND,
        "terrains": [
            {
                "name": it.name if spec.terrain else f"Terrain {it.name}",
                "colour": ground_of(spec, n),
            }
            for n, it in enumerate(rules.terrains)
        ],
        "power_ups": [
            {
                "name": title_of(it.name),
                "icon": icon_of(spec, it),
                "text": words.lower_first(power_up_in_words(it)),
                "effects": list(map(effect_in_words, it.effects)),
            }
            for it in rules.power_ups
        ],
        "slider": _slider(results, measures_skill),
    }
    bot = next((it for it in ("chains", "search", "greedy", "random") if it in spec.bots), "")
    figure = f"win(bot={bot!r}, seat=1)" if bot else ""
    return Playable(json.dumps(as_data(rules), default=float), json.dumps(extras), figure)


def _slider(results: Results, measures_skill: bool) -> list[tuple[float, str]]:
    stops = []
    for stop in sorted({*SLIDER, results.spec.chance}) if results.experiments.has_chance else ():
        said = (
            "As designed." if stop == results.spec.chance else f"Chance is at {words.label(stop)}."
        )
        if results.spec.bots and measures_skill:
            skill = words.say(results.skill(stop), "chance")
            said += f" With the designer's other rules, the better bot finishes ahead in {skill} of games."
        stops.append((float(stop), said))
    return stops


def as_data(rules: Rules) -> dict[str, Any]:
    parts = rules.parts_of_a_point
    ways = ["points", "squares", *(it.name for it in rules.terrains)]
    kept = ("layout", "holes", "must_capture", "seats", "density", "chance", "move_cap")
    return {
        **{key: getattr(rules, key) for key in kept},
        "rows": sorted(rules.rows),
        "columns": sorted(rules.columns),
        "terrains": [
            {"worth": int(it.worth * parts), "weight": it.weight} for it in rules.terrains
        ],
        "win_by": ways.index(rules.win_by) - 2,
        "power_ups": [_power_up(it, parts) for it in rules.power_ups],
        "parts": parts,
    }


def _power_up(power_up: PowerUp, parts: int) -> dict[str, Any]:
    effects = [_effect(it, parts) for it in power_up.effects]
    return asdict(power_up) | {"effects": effects, "is_chancy": power_up.is_chancy}


def _effect(effect: Effect, parts: int) -> dict[str, Any]:
    amount = effect.amount * (parts if effect.does in ADDITIVE else 1)
    amount = 1 / amount if effect.does == "divide" else amount
    return asdict(effect) | {"amount": amount.numerator, "per": amount.denominator}
