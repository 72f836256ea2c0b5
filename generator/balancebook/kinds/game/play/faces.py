"""What each card shows. It has no code, no zeros, and no field that is private."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from balancebook.core import words
from balancebook.core.cell_text import CellText
from balancebook.engines.games.program.program import Program
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition, effect_text
from balancebook.engines.games.rules.names import expressions_of, fields_read
from balancebook.engines.games.story.paraphrase import Paraphrase
from balancebook.kinds.game.play.colours import colour_in
from balancebook.language import syntax
from balancebook.language.objects import Piece, Space, field_among

# A field with one of these names is shown by its value alone.
_SORTS = ("type", "kind", "class", "suit", "colour", "color", "side", "faction", "terrain")
_DRAWN = ("name", "picture", "symbol", "row", "column", "x", "y")
_SPACES_IN_A_SENTENCE = 2


@dataclass(frozen=True)
class Face:
    cost: str = ""
    tags: tuple[str, ...] = ()
    stats: tuple[tuple[str, str, str], ...] = ()  # each one's name, its value, and a colour
    text: str = ""
    colour: str = ""
    picture: str = ""  # the file, as the design has it


class FaceMaker:
    def __init__(self, game: GameDefinition, program: Program, paraphrase: Paraphrase) -> None:
        self.game = game
        self.paraphrase = paraphrase
        self.read = [*fields_read(game), *program.fields_by_name, "text"]
        self.indexes = dict(self._indexes())

    def _indexes(self) -> Iterator[tuple[str, dict[Fraction, str]]]:
        """In `price[card.company]`, a company's number stands for its name."""
        for node, _, _ in expressions_of(self.game):
            for base, index in map(st.indexed, syntax.walk(node)):
                declared = self.game.declared.get(st.pile_name(base))
                if declared and declared.per and isinstance(index, syntax.Field):
                    per = declared.per
                    items = {it: per.items[per.place(it)] for it in per.values}
                    yield (
                        index.name,
                        {n: it.label for n, it in items.items() if isinstance(it, Piece)},
                    )

    def _effects(self, piece: Piece) -> str:
        said = []
        for field, routines in self.game.effects.items():
            if routine := routines.get(text := effect_text(piece, field)):
                lasting = self.game.lasting.get(field, {}).get(text, ())
                said.append(self.paraphrase.sentences((*routine.body, *lasting)))
        return " ".join(said)

    def _shown(self, piece: Piece) -> dict[str, str | Fraction]:
        public = {field_among(it, piece.fields) for it in self.read}
        names = (
            piece.face if piece.face is not None else [it for it in piece.fields if it in public]
        )
        drawn = _DRAWN if isinstance(piece, Space) else _DRAWN[:2]
        return {
            name: it
            for name in names
            if isinstance(it := piece.fields.get(name), str | Fraction)
            and name not in (*piece.blanks, *drawn)
            and (it.number if isinstance(it, CellText) else it) not in (0, "", piece.label)
        }

    def face(self, piece: Piece) -> Face:
        shown = self._shown(piece)
        effects = [field_among(it, shown) for it in self.game.effects]
        cost = ""
        tags = []
        stats = []
        texts = []
        for name, it in shown.items():
            said = " ".join(words.label(it).split())
            if isinstance(it, Fraction):
                said = self.indexes.get(name, {}).get(it, said)
            is_in_its_name = said in piece.label.split() and (
                name == "value" or not said.isdecimal()
            )
            if name in effects or is_in_its_name:
                continue
            if name == "cost":
                cost = said
            elif name == "text" or said.count(" ") >= _SPACES_IN_A_SENTENCE:
                texts.append(said)
            elif isinstance(it, CellText) and it.number == 1 and not any(map(str.isdigit, said)):
                tags.append(words.name_in_words(name))
            elif name in _SORTS and isinstance(it, str):
                tags.append(said)
            else:
                stats.append((words.name_in_words(name), said, colour_in(name)))
        has_effect = any(effects) and (not texts or piece.face is not None)
        named = piece.fields.get("colour")
        picture = piece.fields.get("picture")
        return Face(
            cost,
            tuple(tags),
            tuple(stats),
            " ".join([*texts, *([self._effects(piece)] if has_effect else [])]),
            colour_in(named) or colour_in(piece.label),
            picture.strip() if isinstance(picture, str) else "",
        )
