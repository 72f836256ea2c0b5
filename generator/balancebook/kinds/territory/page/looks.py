"""The colour of each terrain, and the sign of each power-up."""

from balancebook.engines.territory.rules import PLAIN, PowerUp
from balancebook.kinds.territory.keys.markers import COLOURS
from balancebook.kinds.territory.spec import TerritorySpec

PLAIN_GROUND = "#eceae2"
_GROUNDS = ("#e3edc8", "#f3e0bd", "#cfe5f5", "#dcd9e0", "#f5d5d2", "#cde9dd", "#e8dcf3", "#f6f0bf")
_ICONS = {
    "add": "+",
    "subtract": "−",
    "multiply": "×",
    "divide": "÷",
    "give_squares": "■",
    "remove_squares": "□",
    "give_turns": "»",
    "cost_turns": "‖",
    "undo": "↶",
    "clear": "✹",
}


def ground_of(spec: TerritorySpec, terrain: int) -> str:
    if terrain == PLAIN:
        return PLAIN_GROUND
    colour = spec.terrain[terrain][0].fields.get("colour") if spec.terrain else None
    if named := COLOURS.get(str(colour).lower()):
        # It is thinned with white, so that markers stand out on it.
        return "#" + bytes(155 + part * 100 // 255 for part in bytes.fromhex(named[1:])).hex()
    return _GROUNDS[terrain % len(_GROUNDS)]


def icon_of(spec: TerritorySpec, power_up: PowerUp) -> str:
    usual = "?" if len(power_up.effects) > 1 else _ICONS[power_up.effects[0].does]
    return spec.power_ups[power_up.name].icon or usual
