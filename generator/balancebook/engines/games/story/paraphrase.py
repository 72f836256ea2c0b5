"""Put a formula or an effect into everyday words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.words import Caption
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.story import lexicon
from balancebook.engines.games.story.vocabulary import noun_of, piece_noun
from balancebook.language import syntax
from balancebook.language.syntax import Node

_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "//": "divided by"}
_COMPARISONS = {
    "==": "",
    "!=": "not",
    ">": "more than",
    ">=": "at least",
    "<": "less than",
    "<=": "at most",
    "in": "in",
    "not in": "not in",
}
_SUMMARIES = {"sum": "total", "max": "highest", "min": "lowest", "mean": "average"}
_JUMPS = {"win": "you win", "lose": "everyone loses", "end": "the game ends"}
_DONE_BY_ITSELF = ("arrived", "died", "ended", "entered", "moved", "started")
_MOST_WORDS = 22
_ME = syntax.Name("me")


@dataclass(frozen=True)
class Paraphrase:
    game: GameDefinition
    captions: Mapping[str, Caption]
    bound: Mapping[str, Node] = field(default_factory=dict)  # a rule's arguments
    doubts: list[Node] = field(default_factory=list)  # the parts that have no natural wording

    def fluent(self, node: Node, is_condition: bool = False) -> str:
        """Empty unless it comes out short and natural."""
        own = replace(self, doubts=[])
        said = own.condition(node) if is_condition else own.value(node)
        return "" if own.doubts or len(said.split()) > _MOST_WORDS else said

    @property
    def piece(self) -> str:
        return piece_noun(self.game)

    def noun(self, name: str) -> str:
        if len(name) == 1 and name not in self.game.declared:
            return "amount" if name == "n" else self.piece
        is_a_prompt = name not in self.game.declared and name not in self.game.marks
        return noun_of(name, {} if is_a_prompt else self.captions)

    def _name(self, node: syntax.Name) -> str:
        game = self.game
        name = node.name
        if name in self.bound:
            return replace(self, bound={}).value(self.bound[name])
        if self.captions.get(name, words.NO_CAPTION).is_hidden:
            self.doubts.append(node)
        if declared := game.declared.get(name):
            return f"{'your' if declared.is_personal else 'the'} {self.noun(name)}"
        if isinstance(constant := game.constant(node, ()), Fraction):
            return words.amount(constant)
        rival = "your rival" if game.players == 2 else ""
        built_in = {
            "me": "you",
            "left": rival or "the next player",
            "right": rival or "the player before you",
            "others": rival or "the other players",
            "everyone": "everyone",
            "this": "this",
            "actor": "whoever did it",
            "none": "none",
        }
        return built_in.get(name, f"the {self.noun(name)}")

    def _owned(self, owner: Node, noun: str) -> str:
        said = self.value(owner)
        return {"you": f"your {noun}", "this": f"its {noun}"}.get(said, f"{said}'s {noun}")

    def _pieces_with(self, node: Node) -> str:
        """`your discs`, for `disc == me`."""
        match node:
            case syntax.Comparison(("==",), (held, owner)) if (
                st.pile_name(held) in self.game.declared
            ):
                one_of = self.game.declared[st.pile_name(held)].one_of
                if one_of and one_of.is_seats:
                    return self._owned(owner, words.plural(self.noun(st.pile_name(held))))
        return ""

    def _call(self, node: syntax.Call) -> str:
        name = syntax.called(node)
        parts = syntax.children(node)
        if name in self.game.rules:
            self.doubts.extend([node] if parts not in ((), (_ME,)) else [])
            return self._owned(parts[0], self.noun(name)) if parts else f"your {self.noun(name)}"
        match name, parts:
            case "join", _:
                return words.series(list(map(self.value, parts)))
            case "size", [pool] if self.game.is_pile(pool):
                return f"the number of {words.plural(self.piece)} in {self.value(pool)}"
            case "count" | "only", [*_, test] if owned := self._pieces_with(test):
                return f"the number of {owned}" if name == "count" else owned
            case "longest_line", [spaces]:
                return f"the longest line of {self.value(spaces)}"
            case "roll", [syntax.Name(die)]:
                return f"a roll of a {die}"
            case "nth", [whole, index]:
                return f"{self.value(whole)} for {self.value(index)}"
            case syntax.IS, [one, other]:
                return f"{self.value(one)} is {self.value(other)}"
            case "owner", [piece]:
                return self._owned(piece, "owner")
            case _, [syntax.Field(pool, own)] if name in _SUMMARIES:
                within = (
                    "of any player" if pool == syntax.Name("everyone") else f"in {self.value(pool)}"
                )
                self.doubts.extend([node] if name == "sum" and within == "of any player" else [])
                return f"the {_SUMMARIES[name]} {self.noun(own)} {within}"
            case _, [syntax.Name(own)] if name in _SUMMARIES and own in self.game.piles:
                return f"the {_SUMMARIES[name]} value in {self.value(parts[0])}"
            case _, [syntax.Name(own)] if name in _SUMMARIES:
                return f"the {_SUMMARIES[name]} {self.noun(own)}"
            case "max" | "min", [_, _, *_]:
                return f"the {_SUMMARIES[name]} of {words.series(list(map(self.value, parts)))}"
        self.doubts.append(node)
        return f"the {self.noun(_SUMMARIES.get(name, name))} of {words.series(list(map(self.value, parts)))}"

    def value(self, node: Node) -> str:
        match node:
            case syntax.Constant(value):
                return value if isinstance(value, str) else words.amount(value)
            case syntax.Name():
                return self._name(node)
            case syntax.Bound(name):
                return f"the {self.noun(name)}"
            case syntax.Field(owner, name):
                return self._owned(owner, self.noun(name))
            case syntax.Call():
                return self._call(node)
            case syntax.Items(items):
                return words.series(list(map(self.value, items)), "or")
            case syntax.Unary("-", operand):
                return f"minus {self.value(operand)}"
            case syntax.Binary(operator, left, right) if operator in _OPERATORS:
                # Words have no brackets.
                grouped = (right,) if operator in "+-" else (left, right)
                self.doubts.extend(
                    it for it in grouped if isinstance(it, syntax.Binary) and it.operator in "+-"
                )
                return f"{self.value(left)} {_OPERATORS[operator]} {self.value(right)}"
            case syntax.Span(first, last, _):
                return f"{self.value(first)} to {self.value(last)}"
        self.doubts.append(node)
        match node:
            case syntax.Conditional(test, then, otherwise):
                return (
                    f"{self.value(then)} if {self.condition(test)}, or else {self.value(otherwise)}"
                )
            case syntax.Comparison() | syntax.Unary("not") | syntax.Binary("and" | "or"):
                return f"(1 if {self.condition(node)})"
            case syntax.Each(_, pool, formula, test):
                where = "" if test == syntax.ALWAYS else f" where {self.condition(test)}"
                return f"{self.value(formula)} for each of {self.value(pool)}{where}"
        return words.series(list(map(self.value, syntax.children(node))))

    def condition(self, node: Node) -> str:
        match node:
            case syntax.Binary("and" | "or" as word, left, right):
                self.doubts.extend(
                    it
                    for it in (left, right)
                    if isinstance(it, syntax.Binary) and it.operator != word
                )
                return f"{self.condition(left)} {word} {self.condition(right)}"
            case syntax.Unary("not", operand):
                said = self.condition(operand)
                self.doubts.extend([node] if said.count(" is ") != 1 else [])
                return (
                    said.replace(" is ", " is not ") if said.count(" is ") == 1 else f"not ({said})"
                )
            case syntax.Comparison(
                ("==",), (syntax.Call(syntax.Name("size"), (pile,)), syntax.Constant(0))
            ):
                return f"{self.value(pile)} is empty"
            case syntax.Comparison(("==",), (owner, other)) if (
                other == _ME and syntax.called(owner) == "owner"
            ):
                return f"{self.value(syntax.children(owner)[0])} is yours"
            case syntax.Comparison(operators, operands):
                self.doubts.extend([node] if _ME in operands else [])
                pairs = zip(operands, operators, operands[1:], strict=False)
                return " and ".join(self._compared(*it) for it in pairs)
            case syntax.Call() if syntax.called(node) == syntax.IS:
                return self.value(node)
        self.doubts.append(node)
        return f"{self.value(node)} is true"

    def _compared(self, left: Node, operator: str, right: Node) -> str:
        subject = self.value(left)
        last = subject.rpartition(" ")[2]
        is_plural = (
            not isinstance(left, syntax.Call | syntax.Binary) and lexicon.one_of(last) != last
        )
        verb = "are" if is_plural or subject == "you" else "is"
        relation = _COMPARISONS[operator]
        if isinstance(right, syntax.Items):
            relation = relation.removesuffix("in").strip()
        return " ".join(filter(None, [subject, verb, relation, self.value(right)]))

    def _amount(self, node: Node, noun: str) -> str:
        said = self.value(node)
        if not said.isdecimal():
            return f"{noun} equal to {said}"
        return f"{said} {lexicon.one_of(noun) if said == '1' else noun}"

    def _assignment(self, it: st.Assign) -> str:
        base, index = st.indexed(it.target)
        noun = self.noun(st.pile_name(base)) + (f" for {self.value(index)}" if index else "")
        sign, amount = st.increase_of(it) or ("", it.value)
        owner = self.value(base.owner) if isinstance(base, syntax.Field) else "you"
        if not sign:
            if lexicon.is_a_state(noun) and self.value(amount) in ("0", "1"):
                state = noun if self.value(amount) == "1" else f"not {noun}"
                return f"{owner} {'are' if owner == 'you' else 'is'} {state}"
            return f"set {self.value(it.target)} to {self.value(amount)}"
        said = self._amount(amount, noun)
        if owner != "you":
            return f"{owner} {'gains' if sign == '+' else 'loses'} {said}"
        if said[0].isdecimal():
            return f"{sign.replace('-', words.MINUS)}{said}"
        return f"{'gain' if sign == '+' else 'lose'} {said}"

    def _following(self, it: st.Follow) -> str:
        """A short rule is spelled out, and a long one goes by its name."""
        rule = self.game.rules[it.rule]
        inner = [one for one in st.walk(rule.body) if not isinstance(one, st.Branch)]
        if (
            len(inner) <= 4
            and not self.bound
            and not any(isinstance(one, st.Follow | st.Announce) for one in inner)
        ):
            return replace(self, bound=dict(zip(rule.parameters, it.arguments, strict=True))).block(
                rule.body
            )
        return " ".join([self.noun(it.rule), *map(self.value, it.arguments)])

    def _choice(self, it: st.Choice) -> str:
        if isinstance(it, st.ChooseLabel):
            options = [
                f"{one.label} ({said})" if (said := self.block(one.body)) else one.label
                for one in it.options
            ]
            said = f"choose {words.series(options, 'or')}"
        else:
            assert isinstance(it, st.ChooseFrom)
            said = f"choose from {self.value(it.source)}"
            said += f" for {self.value(it.destination)}" if it.destination else ""
            inner = replace(self, bound={**self.bound, it.name: syntax.Constant("it")})
            said += f" and {body}" if (body := inner.block(it.body)) else ""
        otherwise = self.block(it.otherwise or ())
        return f"{'you may ' if it.may_pass else ''}{said}" + (
            f", or else {otherwise}" if otherwise else ""
        )

    def _lasting(self, it: st.Lasting) -> str:
        whose = "your " if it.is_own else ""

        def apart_from_my(test: Node | None) -> Node | None:
            if it.is_own:
                return test.right if isinstance(test, syntax.Binary) else None
            return test

        if amount := it.formula:
            test = None
            if isinstance(amount, syntax.Conditional) and amount.otherwise == syntax.Constant(
                Fraction(0)
            ):
                test = apart_from_my(amount.test)
                amount = amount.then
            change = self.value(amount).replace("minus ", words.MINUS)
            said = f"{whose}{self.noun(it.name)} {'+' if change[0].isdecimal() else ''}{change}"
            return said + (f" if {self.condition(test)}" if test else "")
        (only,) = it.body
        assert isinstance(only, st.If)
        (branch,) = only.branches
        test = apart_from_my(branch.condition)
        event = self.noun(it.name)
        when = f"on {whose}{event}"
        if event.endswith("ed") and it.parameters[2:]:
            piece = syntax.Name(it.parameters[2])
            subject = lexicon.with_article(self.noun(piece.name)) + (" of yours" if whose else "")
            if test == syntax.call(syntax.IS, piece, syntax.Name("this")):
                subject = "this"
                test = None
            when = f"when {subject} {'has' if event in _DONE_BY_ITSELF else 'is'} {event}"
        return (
            when + (f", if {self.condition(test)}" if test else "") + f": {self.block(branch.body)}"
        )

    def statement(self, it: st.Statement) -> str:
        """Empty for one that a player need not know of."""
        match it:
            case st.Assign():
                return self._assignment(it)
            case st.Follow():
                return self._following(it)
            case st.Choice():
                return self._choice(it)
            case st.Lasting():
                return self._lasting(it)
            case st.If(_, branches):
                told = [(one.condition, self.block(one.body)) for one in branches]
                return "; ".join(
                    f"if {self.condition(test)}, {said}" if test else f"otherwise {said}"
                    for test, said in told
                    if said
                )
            case st.Draw():
                count = it.count or syntax.Constant(Fraction(1))
                said = f"draw {self._amount(count, words.plural(self.piece))}"
                said += (
                    ""
                    if self.value(it.source).endswith(" deck")
                    else f" from {self.value(it.source)}"
                )
                return said + (
                    ""
                    if self.value(it.destination) == "your hand"
                    else f" to {self.value(it.destination)}"
                )
            case st.Move(_, what, source, destination):
                verb = (
                    "remove" if not destination else "move" if source or it.finds_source else "add"
                )
                said = f"{verb} {self.value(what) if what else 'everything'}"
                said += f" from {self.value(source)}" if source else ""
                return said + (f" to {self.value(destination)}" if destination else "")
            case st.Repeat(_, times, test, body):
                how = (
                    f"{self.value(times)} times"
                    if times
                    else f"while {self.condition(test)}"
                    if test
                    else "again and again"
                )
                return f"{how}: {self.block(body)}"
            case st.For(_, name, source, body):
                return f"for each {self.noun(name)} in {self.value(source)}: {self.block(body)}"
            case st.Seats():
                which = f" for whom {self.condition(it.where)}" if it.where else ""
                return f"each player{which}: {self.block(it.body)}"
            case st.As(_, seat, body):
                return f"{self.value(seat)} does this: {self.block(body)}"
            case st.Show(_, pile, seats):
                return f"show {self.value(pile)} to {self.value(seats)}"
            case st.Shuffle(_, pile):
                return f"shuffle {self.value(pile)}"
            case st.PassPile(_, name, direction):
                return f"everyone passes their {self.noun(name)} to the {direction}"
            case st.Eliminate(_, seats):
                return f"put {self.value(seats)} out of the game" if seats else "you are out"
            case st.Do(_, piece, _):
                return f"use {self.value(piece)}"
            case st.Jump(_, word):
                return _JUMPS.get(word, "")
        return ""

    def block(self, block: st.Block) -> str:
        return ", ".join(filter(None, map(self.statement, block)))

    def sentences(self, block: st.Block) -> str:
        return " ".join(f"{words.capital(it)}." for it in map(self.statement, block) if it)
