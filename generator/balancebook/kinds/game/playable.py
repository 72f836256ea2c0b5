"""What a browser needs to play the game. `handbook/play/js/game/program.js` describes the data."""

import json
from dataclasses import asdict
from typing import Any

from balancebook.core import words
from balancebook.core.report import Playable
from balancebook.engines.games.bots.learner.export import exported
from balancebook.engines.games.play.narration import has_verdict
from balancebook.engines.games.program.program import Program
from balancebook.kinds.game.results import Results


def playable(results: Results) -> Playable:
    program = results.program
    bot = results.strongest
    learner = results.league.learners.trained[0] if results.has_learned else None
    extras = {
        "strategies": program.strategies,
        "faults": [words.in_quotes(it[0].message) if it else "" for it in program.faults],
        "faces": program.faces,
        "has_verdict": has_verdict(program),
        "learner": learner and exported(learner),
    }
    figure = "win" if results.spec.aim == "win" and has_verdict(program) else "score"
    return Playable(
        json.dumps(_rules(program) | {"move_cap": results.spec.move_cap}),
        json.dumps(extras),
        f"{figure}(bot={bot!r}, seat=1)" if bot in results.bots else "",
        results.spec.canonical_rules,
    )


def _rules(program: Program) -> dict[str, Any]:
    sites = {
        pc: {
            **{key: getattr(it, key) for key in ("name", "labels", "is_seat", "group", "pieces")},
            "scratch": list(map(asdict, it.scratch)),
        }
        for pc, it in program.sites.items()
    }
    plain = ("seats", "code", "memory", "labels", "kinds", "declared", "has_secrets")
    return {
        **{key: getattr(program, key) for key in plain},
        "sites": sites,
        "numbers": list(map(asdict, program.numbers)),
        "marks": list(map(asdict, program.marks)),
        "piles": list(map(asdict, program.piles)),
    }
