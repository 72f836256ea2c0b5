"""What the rules and the labels say of each name, for the story and the play page.

It goes by names alone, and never by a place in the rules, which might be a secret.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from balancebook.core import words
from balancebook.core.words import NO_CAPTION, Caption
from balancebook.engines.games.program.program import Program
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import ELIMINATED, ROLE, GameDefinition
from balancebook.engines.games.rules.names import expressions_of, names_behind, pieces_of
from balancebook.engines.games.rules.rosters import Roster
from balancebook.engines.games.rules.set_up import OTHER_ROLES
from balancebook.engines.games.story import lexicon
from balancebook.language import syntax
from balancebook.language.objects import Space

_LOOPS = (st.Repeat, st.For, st.Seats)


@dataclass(frozen=True)
class Term:
    """A declared name, a mark or a scratch name."""

    noun: str
    one: str  # the noun, after a 1
    is_hidden: bool = False  # from the page and the story
    is_bookkeeping: bool = False  # from the story alone
    is_flag: bool = False  # it is only ever 0 or 1
    is_state: bool = False  # someone or something can be it: "out", "played"
    is_container: bool = False
    is_discard: bool = False
    board: str = ""  # that it has a cell or a pile for each space of
    place: str = ""  # the board that it holds a space of
    items: tuple[str, ...] = ()  # what each cell of a list is for
    pieces: tuple[str, str] = ("piece", "pieces")  # what a pile holds
    starts_as: str = ""  # the field that a mark takes the place of


@dataclass(frozen=True)
class ChoiceWords:
    prompt: str
    verb: str
    role: str  # to follow the option: "as the attacker"
    opens_a_move: bool  # it is not a detail of an earlier choice
    is_pick: bool
    is_action: bool  # its options are labels
    is_seat: bool
    is_hidden: bool
    piles: tuple[str, ...]  # that its options are in
    is_own: bool  # those are the player's
    indexes: str  # the piles that its option is the `per` of


@dataclass(frozen=True)
class Transfer:
    """How a move between two piles is told. With no verb it is left out."""

    verb: str
    is_chosen: bool = False
    opens_a_move: bool = False
    is_shared: bool = (
        False  # other statements make it too, so it is a choice only as a turn's first
    )


@dataclass(frozen=True)
class Vocabulary:
    piece: str  # "card"
    terms: dict[str, Term]
    choices: dict[str, ChoiceWords]
    transfers: dict[str, Transfer]  # by "source>destination", with no name for the box
    actions: dict[str, tuple[str, str]]  # by label: a verb and the rest; "pass" closes a turn
    said: tuple[tuple[str, ...], ...]


def noun_of(name: str, captions: Mapping[str, Caption]) -> str:
    named = captions.get(name, NO_CAPTION).named(name)
    bare = re.sub(r"(?i)^(the|an?|your) ", "", named)
    return bare if bare[:2].isupper() else words.lower_first(bare)


def piece_noun(game: GameDefinition) -> str:
    decks = (deck for it in game.piles.values() for deck, _, _ in it.holds.slots)
    return lexicon.noun_for_pieces({*game.declared, *game.outer, *decks})


def _board_of(roster: Roster | None) -> str:
    first = roster.items[0] if roster and roster.items else None
    return first.board if isinstance(first, Space) else ""


class _Reader:
    def __init__(self, game: GameDefinition, captions: Mapping[str, Caption]) -> None:
        self.game = game
        self.captions = captions
        self.main = list(st.nested(game.main.body))
        self.others = [it for one in game.routines[1:] for it in st.nested(one.body)]
        self.in_main = {it for it, _ in self.main}
        self.chosen = {it.name for it in game.statements() if isinstance(it, st.Choice)}
        self.scored = names_behind(game, game.scores[0].tree)

    def is_routine_work(self, it: st.Statement, around: st.Block) -> bool:
        """Whether it happens in every turn or round, whatever is chosen."""
        return it in self.in_main and bool(around) and all(isinstance(up, _LOOPS) for up in around)

    def assignments(self, name: str) -> list[tuple[st.Assign, st.Block]]:
        return [
            (it, around)
            for it, around in (*self.main, *self.others)
            if isinstance(it, st.Assign) and st.pile_name(it.target) == name
        ]

    def is_bookkeeping(self, name: str) -> bool:
        def is_reset(it: st.Assign, around: st.Block) -> bool:
            index = st.indexed(it.target)[1]
            is_constant = isinstance(it.value, syntax.Constant)
            if index:
                return (
                    is_constant and isinstance(index, syntax.Name) and index.name in self.game.outer
                )
            is_played = any(isinstance(up, st.Repeat) or _is_turns(up) for up in around)
            return (
                is_played and self.is_routine_work(it, around) and (not it.operator or is_constant)
            )

        return name not in self.scored and any(is_reset(*it) for it in self.assignments(name))

    def is_flag(self, name: str) -> bool:
        declared = self.game.declared.get(name)
        start = declared.start if declared else 0
        starts = start if isinstance(start, tuple) else (start,)
        is_plain = not declared or not (declared.one_of or declared.formula)
        sets = [it for it, _ in self.assignments(name)]
        values = [None if it.operator else self.game.constant(it.value, ()) for it in sets]
        return is_plain and bool(sets) and all(it in (0, 1) for it in (*starts, *values))

    def items(self, name: str) -> tuple[str, ...]:
        """In `price[card.company]`, each cell is named after what its cards' names start with."""
        declared = self.game.declared.get(name)
        if not declared or declared.per or not isinstance(declared.start, tuple):
            return ()
        indexes = (
            st.indexed(part)[1]
            for node, _, _ in expressions_of(self.game)
            for part in syntax.walk(node)
            if st.pile_name(part) == name
        )
        field = next((it.name for it in indexes if isinstance(it, syntax.Field)), "")

        def item(number: int) -> str:
            labels = {
                it.label for it in pieces_of(self.game) if it.fields.get(field) == Fraction(number)
            }
            starts = labels if len(labels) == 1 else {it.split()[0] for it in labels if it.strip()}
            return starts.pop() if len(starts) == 1 else f"{words.name_in_words(field)} {number}"

        found = [
            item(n + 1).strip() if field else f"No. {n + 1}" for n in range(len(declared.start))
        ]
        return tuple(
            found if len({*found}) == len(found) else (f"No. {n + 1}" for n in range(len(found)))
        )

    def term(self, name: str) -> Term:
        caption = self.captions.get(name, NO_CAPTION)
        is_own = name in self.game.declared or name in self.game.marks or name not in self.chosen
        noun = noun_of(name, self.captions if is_own else {})  # a choice's label is its prompt
        noun = "amount" if noun == "n" else noun
        if name == ELIMINATED and self.game.can_eliminate:
            return Term("out", "out", caption.is_hidden, is_flag=True, is_state=True)
        declared = self.game.declared.get(name)
        holder = declared or self.game.marks.get(name)
        unit = caption.unit or self.piece
        start = next((it for (_, mark), it in self.game.mark_starts.items() if mark == name), None)
        is_flag = bool(holder) and name not in self.game.piles and self.is_flag(name)
        return Term(
            noun,
            lexicon.one_of(noun),
            is_hidden=caption.is_hidden or name == OTHER_ROLES,
            is_bookkeeping=bool(holder) and self.is_bookkeeping(name),
            is_flag=is_flag,
            is_state=lexicon.is_a_state(noun)
            if is_flag
            else name in self.game.piles and lexicon.is_a_state(name),
            is_container=noun in lexicon.CONTAINERS,
            is_discard=not lexicon.DISCARDS.isdisjoint(noun.split()),
            board=_board_of(declared.per if declared else None),
            place=_board_of(holder.one_of if holder else None),
            items=self.items(name),
            pieces=(words.singular(unit), words.plural(unit)),
            starts_as=words.name_in_words(start.tree.name)
            if start and isinstance(start.tree, syntax.Field)
            else "",
        )

    def choices(self) -> Iterator[tuple[st.Choice, st.Block, bool]]:
        """Each with what it is inside, and whether it opens a move."""
        previous: st.Block | None = None
        for it, around in (*self.main, *self.others):
            if isinstance(it, st.Choice):
                is_inside = any(isinstance(up, st.Choice) for up in around)
                follows = previous is not None and around[: len(previous)] == previous
                yield it, around, it in self.in_main and not is_inside and not follows
                if not is_inside and not follows:
                    previous = around if around else None

    def pick_verb(self, it: st.ChooseFrom, around: st.Block, purpose: str) -> str:
        options = [up.label for up in around if isinstance(up, st.Branch) and up.label]
        prompt = self.captions.get(it.name, NO_CAPTION).label
        named = (
            prompt.partition(" ")[0],
            it.name,
            *(label.partition(" ")[0] for label in options[::-1]),
        )
        if verb := next(filter(None, map(lexicon.verb_in, named)), ""):
            return verb
        if purpose == "take":
            return "take"
        is_thrown = self.term(st.pile_name(it.destination)).is_discard
        return "discard" if is_thrown and purpose != "play" else "play"

    def choice(self, it: st.Choice, around: st.Block, opens: bool, program: Program) -> ChoiceWords:
        caption = self.captions.get(it.name, NO_CAPTION)
        noun = it.name.replace("_", " ").strip()
        verb = lexicon.verb_in(it.name)
        is_seat = any(site.is_seat for site in program.sites.values() if site.name == it.name)
        source = it.source if isinstance(it, st.ChooseFrom) else None
        piles = (
            tuple(dict.fromkeys(filter(self.game.pile, map(st.pile_name, syntax.walk(source)))))
            if source
            else ()
        )
        is_plain = noun in lexicon.PLAIN
        thing = "player" if is_seat else self.piece if piles else ""
        if isinstance(it, st.ChooseFrom) and it.destination:
            verb = self.pick_verb(it, around, program.purposes[it.name].purpose)
        if isinstance(it, st.ChooseLabel):
            prompt = "Choose what to do"
        elif verb and thing:
            is_group = isinstance(it, st.ChooseFrom) and it.is_group
            prompt = f"{verb} {words.plural(thing) if is_group else lexicon.with_article(thing)}"
        elif noun in ("bet", "bid", "guess", "offer", "vote", "wager"):
            prompt = f"Make your {noun}"
        elif is_seat or (thing and (is_plain or lexicon.is_a_state(noun))):
            prompt = f"Choose {lexicon.with_article(thing)}"
        elif verb in ("take", "give", "buy", "sell", "play", "keep", "pay", "build"):
            prompt = f"Choose what to {verb}"
        else:
            prompt = "Choose one" if len(noun) < 2 else f"Choose the {noun}"
        is_named = bool(verb) or is_plain or is_seat or lexicon.is_a_state(noun) or not source
        return ChoiceWords(
            words.capital(caption.label or prompt),
            verb if source and verb else "choose",
            "" if is_named else f"as the {noun}",
            opens,
            isinstance(it, st.ChooseFrom) and bool(it.destination),
            not source,
            is_seat,
            caption.is_hidden,
            piles,
            bool(piles)
            and source is not None
            and all(
                pile in syntax.names_in(source) and self.game.declared[pile].is_personal
                for pile in piles
            ),
            self.indexed_by(it),
        )

    def indexed_by(self, it: st.Choice) -> str:
        where = it.where if isinstance(it, st.ChooseFrom) else None
        body = it.body if isinstance(it, st.ChooseFrom) else ()
        nodes = [
            *filter(None, [where]),
            *(node for one in st.walk(body) for node in st.expressions_in(one)),
        ]
        indexed = (
            st.pile_name(part)
            for node in nodes
            for part in syntax.walk(node)
            if self.game.is_pile(part) and st.indexed(part)[1] == syntax.Name(it.name)
        )
        return next(indexed, "")

    @cached_property
    def piece(self) -> str:
        return piece_noun(self.game)

    def transfers(self, program: Program) -> dict[str, Transfer]:
        """Where two statements would tell one transfer differently, it is told by its piles."""
        found: dict[str, set[Transfer | None]] = {}

        def note(source: syntax.Node | None, to: syntax.Node | None, how: Transfer | None) -> None:
            found.setdefault(f"{st.pile_name(source)}>{st.pile_name(to)}", set()).add(how)

        for choice, around, opens in self.choices():
            if isinstance(choice, st.ChooseFrom) and choice.destination:
                purpose = program.purposes.get(choice.name)
                verb = self.pick_verb(choice, around, purpose.purpose if purpose else "other")
                note(choice.source, choice.destination, Transfer(verb, True, opens))
        for it, around in (*self.main, *self.others):
            if isinstance(it, st.Draw):
                is_dealt = st.pile_name(it.source) in self.game.piles and not isinstance(
                    it.source, syntax.Field
                )
                note(it.source, it.destination, Transfer("draw") if is_dealt else None)
                if it.refill:
                    note(it.refill, it.source, Transfer(""))
            elif isinstance(it, st.Move):
                is_swept = not it.what and (not it.destination or self.is_routine_work(it, around))
                way = Transfer("roll") if it.what and syntax.called(it.what) == "roll" else None
                note(it.source, it.destination, Transfer("") if is_swept else way)
        told = {}
        for pair, ways in found.items():
            if len({it and it.verb for it in ways}) == 1 and (way := next(iter(ways))):
                told[pair] = replace(way, opens_a_move=any(it and it.opens_a_move for it in ways))
            elif (
                len(picks := [it for it in ways if it and it.is_chosen]) == 1
                and picks[0].opens_a_move
            ):
                told[pair] = replace(picks[0], is_shared=True)
        # A pile that is filled from the box and swept back is only a note of what was chosen.
        notes = (pair[:-1] for pair, way in told.items() if pair.endswith(">") and not way.verb)
        return {
            f">{it}": Transfer("")
            for it in notes
            if it in self.game.piles and not self.game.declared[it].is_personal
        } | told


def _is_turns(it: st.Statement) -> bool:
    return isinstance(it, st.Seats) and it.form != "each player"


def vocabulary_of(
    game: GameDefinition, program: Program, captions: Mapping[str, Caption]
) -> Vocabulary:
    reader = _Reader(game, captions)
    scratch = (it.name for site in program.sites.values() for it in (*site.scratch, *site.pools))
    terms = {name: reader.term(name) for name in (*game.declared, *game.marks, *scratch)}
    if game.roles:
        terms[ROLE] = replace(terms[ROLE], is_state=True)
    choices: dict[str, ChoiceWords] = {}
    for it, around, opens in reader.choices():
        if it.name in program.purposes:
            choices.setdefault(it.name, reader.choice(it, around, opens, program))
    labels = (it.label for it in game.statements() if isinstance(it, st.Branch) and it.label)
    actions = {
        it: ("pass", "")
        if it.casefold().removesuffix(" turn") in lexicon.CLOSING
        else lexicon.action_in(it)
        for it in labels
    }
    return Vocabulary(
        reader.piece, terms, choices, reader.transfers(program), actions, program.said
    )
