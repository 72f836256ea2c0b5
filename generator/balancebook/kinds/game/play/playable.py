"""What a browser needs to play the game. `handbook/play/js/game/program.js` describes the data."""

import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from balancebook.core import words
from balancebook.core.report import Playable
from balancebook.engines.games.program.program import Program
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition, SeenBy
from balancebook.engines.games.rules.names import names_behind
from balancebook.engines.games.story.paraphrase import Paraphrase
from balancebook.kinds.game.play import aims
from balancebook.kinds.game.play.colours import colour_in
from balancebook.kinds.game.play.faces import Face, FaceMaker
from balancebook.kinds.game.play.maps import maps_of
from balancebook.language import syntax

if TYPE_CHECKING:
    from balancebook.kinds.game.spec import GameSpec


def playable(spec: "GameSpec", analysed: Playable) -> Playable:
    """`analysed` has the learner and the figure."""
    game = spec.story_game
    program = spec.story_program
    words_for = Paraphrase(game, spec.labels)
    maker = FaceMaker(game, program, words_for)
    faces = {program.labels[n]: maker.face(it) for n, it in program.pieces.items()}
    pictures = tuple(dict.fromkeys(it.picture for it in faces.values() if it.picture))

    extras = {
        **json.loads(analysed.extras),
        "plain": None if program is spec.program else _rules(spec.program, spec.move_cap),
        "strategies": program.strategies,
        "faults": [words.in_quotes(it[0].message) if it else "" for it in program.faults],
        "faces": [
            [name, asdict(it) | {"picture": pictures.index(it.picture) if it.picture else -1}]
            for name, it in faces.items()
            if it != Face()
        ],
        "grounds": [[it, code] for it in faces if (code := colour_in(it, True)).startswith("#")],
        "maps": list(map(asdict, maps_of(spec.boards, program, maker))),
        "vocabulary": _as_pairs(asdict(spec.vocabulary)),
        "has_verdict": program.has_verdict,
        "aim": spec.aim,
        "score_name": score.name if isinstance(score := game.scores[0].tree, syntax.Name) else "",
        "score_seen_by": _score_seen_by(game),
        "has_private_parts": any(it.seen_by == "owner" for it in game.piles.values())
        or any(isinstance(it, st.Show) for it in game.statements())
        or any(it.is_together for it in program.sites.values()),
        "how_to_win": aims.how_to_win(game, program, words_for),
        "reasons": aims.reasons(game, program, words_for),
        "tie_breaks": aims.tie_breaks(game, words_for),
    }
    return replace(
        analysed,
        rules=json.dumps(_rules(program, spec.move_cap)),
        extras=json.dumps(extras),
        pictures=pictures,
    )


def _score_seen_by(game: GameDefinition) -> SeenBy:
    """A hand's worth is left unsaid, since it may count only at a showdown."""
    score = game.scores[0].tree
    names = names_behind(game, score)
    seers = {it.seen_by for name, it in game.piles.items() if name in names} - {"everyone"}
    if isinstance(score, syntax.Constant | syntax.Name) or "nobody" in seers:
        return "nobody"
    if not seers:
        return "everyone"
    return "owner" if _reads_only_own(game, score) and "hand" not in names else "nobody"


def _reads_only_own(game: GameDefinition, tree: syntax.Node) -> bool:
    """Whether each hidden pile that it reads is `hand` or `me.hand`, also within a formula."""
    for part in syntax.walk(tree):
        if (rule := game.rules.get(syntax.called(part))) and rule.formula:
            formula = rule.formula
            for name, given in zip(rule.parameters, syntax.children(part), strict=False):
                formula = syntax.substituted(formula, name, given)
            if game.adjustments(rule.name) or not _reads_only_own(game, formula):
                return False
        elif isinstance(part, syntax.Field) and (pile := game.pile(part.name)):
            if pile.seen_by != "everyone" and part.owner != syntax.Name("me"):
                return False
    return True


def _as_pairs(tables: dict[str, Any]) -> dict[str, Any]:
    """A designer's name, such as `constructor`, must not be looked up on a JavaScript object."""
    return {key: list(it.items()) if isinstance(it, dict) else it for key, it in tables.items()}


def _rules(program: Program, move_cap: int) -> dict[str, Any]:
    sites = {
        pc: {
            **{key: getattr(it, key) for key in ("name", "labels", "is_seat", "group", "pieces")},
            "scratch": list(map(asdict, it.scratch)),
            "pools": list(map(asdict, it.pools)),
        }
        for pc, it in program.sites.items()
    }
    plain = ("seats", "code", "memory", "labels", "kinds", "declared")
    return {
        **{key: getattr(program, key) for key in plain},
        "sites": sites,
        "numbers": list(map(asdict, program.numbers)),
        "marks": list(map(asdict, program.marks)),
        "piles": list(map(asdict, program.piles)),
        "move_cap": move_cap,
    }
