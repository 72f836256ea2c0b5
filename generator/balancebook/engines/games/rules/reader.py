"""The grammar of statements."""

import re
from collections.abc import Callable, Collection, Container
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from balancebook.core.errors import DesignError, Problems, closest, refuse
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.clauses import Clause, read_clauses
from balancebook.engines.games.rules.statements import Block, Statement
from balancebook.engines.games.rules.story_lines import read_say
from balancebook.language import syntax
from balancebook.language.lexer import KEYWORDS, Token, tokenise
from balancebook.language.parser import parse
from balancebook.language.syntax import Node

RESERVED = frozenset({"from", "to", "where", "as", "some", "all"})
_JOINING = ("from", "to", "where", "as")
_JUMPS = ("stop", "next", "end", "win", "lose")
_USAGE = {
    "if": "if CONDITION:",
    "elif": "elif CONDITION:",
    "else": "else:",
    "repeat": "repeat:` or `repeat 3:",
    "while": "while CONDITION:",
    "for": "for NAME in POOL:",
    "each": "each player from SEAT where CONDITION:",
    "take": "take turns from SEAT where CONDITION:",
    "together": "together from SEAT where CONDITION:",
    "as": "as SEAT:",
    "choose": "choose NAME:` or `choose NAME from POOL where CONDITION",
    "pick": "pick NAME from PILE to PILE where CONDITION",
    "may": "may choose …` or `may pick …",
    "draw": "draw N from PILE to PILE refill from PILE as NAME",
    "move": "move WHAT from PILE to PILE",
    "add": "add WHAT to PILE",
    "remove": "remove WHAT from PILE",
    "show": "show PILE to SEATS",
    "pass": "pass PILE left` or `pass PILE right",
    "rule": "rule NAME(a, b):` or `rule NAME(a) = EXPRESSION",
    "do": "do card.effect",
    "shuffle": "shuffle PILE",
    "eliminate": "eliminate` or `eliminate SEAT",
    "nothing": "nothing",
    "say": 'say "{{ me }} lays {{ card }}."',
    "announce": "announce EVENT` or `announce EVENT(a, b)",
    "when": "when EVENT(a, b) if CONDITION:",
    "adjust": "adjust FORMULA(a, b) by AMOUNT if CONDITION",
    **{word: word for word in _JUMPS},
}
# What people write from habit, in rulebooks and in other languages.
_HABITS = {
    "break": "write `stop`",
    "return": "write `stop`, or to give a value, `rule NAME() = …`",
    "continue": "write `next`",
    "def": "write `rule NAME():`",
    "let": "write `NAME = …` alone",
    "set": "write `NAME = …` alone",
    "deal": "write `draw N from PILE to PILE`",
    "discard": "write `move WHAT from PILE to PILE`",
    "roll": "write `NAME = roll(d6)`",
    "gain": "write `NAME += 1`",
    "print": 'write `say "…"`',
}
_SPELLED_NUMBERS = {
    **dict.fromkeys(("a", "an", "the", "top", "one"), "1"),
    **{word: str(n) for n, word in enumerate(("two", "three", "four", "five", "six"), 2)},
}
_END = re.compile(r"(?:the\s+)?(top|bottom)\s+of\s+(.+)")
_ORDER = re.compile(r"\sby\s+(lowest|highest)\s")
_LASTING = re.compile(r"\w+\s+(my\s+)?(\w+)\s*(?:\(([\w\s,]*)\))?(?:\s*(if|by)\b(.+))?")
_IN_A_RANGE = re.compile(r"\bin\s+\(?[-+*\w. ]*\.\.")


def expression(text: str) -> Node:
    hint = "in place of `x in 1..3`, write `1 <= x <= 3`"
    in_a_range = refuse("`in` cannot test a range", hint) if _IN_A_RANGE.search(text) else None
    try:
        tree = parse(text, with_indexing=True)
    except DesignError as error:
        raise in_a_range or error from None
    # `x in 1..3` parses as a range that starts at `x in 1`.
    if in_a_range and isinstance(tree, syntax.Span):
        if not isinstance(tree.first, syntax.Conditional):
            raise in_a_range
    return tree


def check_own_name(name: str) -> str:
    if name in RESERVED or name in KEYWORDS or not name.isidentifier():
        hint = "use another name, made of letters, digits and `_`"
        raise refuse(f"`{name}` cannot be a name in the rules", hint)
    return name


class _Words:
    """One clause's tokens. Its *parts* lie between the joining words that are outside brackets."""

    def __init__(self, clause: Clause) -> None:
        self.clause = clause
        self.text = clause.at.text
        self.tokens = tokenise(self.text)
        self.verb = self.tokens[0].text if self.tokens[0].kind != "text" else ""
        self.outer: list[Token] = []
        depth = 0
        for token in self.tokens:
            if not depth and token.kind in ("name", "sign"):
                self.outer.append(token)
            if token.kind == "sign":
                depth += (token.text in "([") - (token.text in ")]")

    def misworded(self) -> DesignError:
        return refuse("the statement is not in its usual form", f"write `{_USAGE[self.verb]}`")

    def parts(self, skipped: int, form: str) -> list[str | None]:
        """What follows the first words, and then each of the form's words. `word?` may be left out."""
        start = self.tokens[min(skipped, len(self.tokens) - 1)].start
        joints = [
            it
            for it in self.outer
            if it.text in _JOINING and it.start >= start and self.text[it.start - 1] != "."
        ]
        ends = [it.start for it in joints] + [len(self.text)]
        found: list[str | None] = [self.text[start : ends.pop(0)].strip() or None]
        for word in form.split():
            if joints and joints[0].text == word.rstrip("?"):
                joint = joints.pop(0)
                found.append(self.text[joint.start + len(joint.text) : ends.pop(0)].strip())
                if not found[-1]:
                    raise self.misworded()
            elif word.endswith("?"):
                found.append(None)
            else:
                raise self.misworded()
        if joints:
            raise self.misworded()
        return found

    def needed(self, part: str | None) -> Node:
        if part is None:
            raise self.misworded()
        return expression(part)


def _optional(part: str | None) -> Node | None:
    return None if part is None else expression(part)


def _end_of(part: str | None) -> tuple[Node | None, bool]:
    """A pile, and whether its bottom is meant."""
    found = _END.fullmatch(part or "")
    return (expression(found[2]), found[1] == "bottom") if found else (_optional(part), False)


def _parameters(typed: str | None, *given: str) -> tuple[str, ...]:
    names = (*given, *(check_own_name(it.strip()) for it in (typed or "").split(",") if it.strip()))
    if len(set(names)) < len(names):
        raise refuse("two of its arguments have one name", "rename one")
    return names


def _amount_and_condition(text: str) -> tuple[Node, Node | None]:
    """The condition follows the `if` that no `else` answers."""
    waiting = []
    for token in tokenise(text):
        if token[:2] == ("sign", "if") and text.count("(", 0, token.start) == text.count(
            ")", 0, token.start
        ):
            waiting.append(token.start)
        elif token[:2] == ("sign", "else") and text.count("(", 0, token.start) == text.count(
            ")", 0, token.start
        ):
            del waiting[-1:]
    if not waiting:
        return expression(text.strip()), None
    return expression(text[: waiting[0]].strip()), expression(
        text[waiting[0] + len("if") :].strip()
    )


def _check_has_no_noun(words: _Words, part: str | None) -> None:
    """Rulebooks say `draw 2 cards` and `move a card`."""
    found = re.fullmatch(r"(\w+)(?:\s+[^\W\d]\w*)+", part or "")
    if not found or not part or KEYWORDS.intersection(part.split()):
        return
    verb = words.verb
    count = _SPELLED_NUMBERS.get(found[1], found[1])
    rest = words.text.removeprefix(verb).partition(part)[2].strip()
    if count == "all":
        hint = f"write `{'move' if verb == 'draw' else verb} all {rest}`"
    elif verb == "draw":
        hint = f"write `draw {count} {rest}`"
    elif count.isdecimal():
        piles = f"{rest} to PILE" if verb == "remove" else rest
        hint = f"write `draw {count} {piles}` for any {count}, or name a piece in quotes"
    else:
        hint = f"put a piece's name in quotes, as in `'{part}'`"
    raise refuse(f"`{part}` is not a number or a piece", hint)


class _Reader:
    def __init__(self, rules: Collection[str], actor: str) -> None:
        self.rules = rules
        self.actor = actor
        self.problems = Problems()

    def block(self, clauses: list[Clause], is_top: bool = False) -> Block:
        found: list[Statement | None] = []
        for clause in clauses:
            try:
                words = _Words(clause)
                if words.verb in ("else", "elif") and not self.assignment(words):
                    if not found or found[-1]:
                        found[-1:] = [self.with_else(found[-1] if found else None, words)]
                    continue
                found.append(statement := self.statement(words))
                if isinstance(statement, st.Lasting):
                    if not is_top or not clause.at.owner:
                        hint = "write it in the piece's effect, outside any block, and give its pile `active`"
                        if clause.at.owner:
                            hint = "start it on a line of its own, at the left margin"
                        raise refuse(f"`{words.verb}` belongs to a piece", hint)
                elif isinstance(statement, st.Routine) and (not is_top or clause.at.owner):
                    raise refuse("a rule is defined inside a block", "move it to the left margin")
            except DesignError as error:
                self.problems.extend(clause.at.placed(error))
                found.append(None)
        return tuple(it for it in found if it)

    def body(self, words: _Words) -> Block:
        if not words.clause.has_colon:
            raise refuse("the colon is missing", "end it with `:`, and indent its block below it")
        if not words.clause.block:
            raise refuse("nothing follows the colon", "indent its block below it")
        return self.block(words.clause.block)

    def with_else(self, before: Statement | None, words: _Words) -> Statement:
        (condition,) = words.parts(1, "")
        if (condition is None) != (words.verb == "else"):
            raise refuse(
                "the statement is not in its usual form", "write `else:` or `elif CONDITION:`"
            )
        if isinstance(before, st.If) and before.branches[-1].condition:
            branch = st.Branch(words.clause.at, _optional(condition), self.body(words))
            return replace(before, branches=(*before.branches, branch))
        if isinstance(before, st.Choice) and before.otherwise is None and condition is None:
            return replace(before, otherwise=self.body(words))
        what = "an `if` or a choice" if condition is None else "an `if`"
        raise refuse(
            f"`{words.verb}` does not follow {what}", "line it up with the one that it belongs to"
        )

    def statement(self, words: _Words) -> Statement:
        if not words.text:
            raise refuse("a colon has nothing before it", "remove it")
        if words.tokens[0].kind == "text":
            raise refuse("an option stands outside a choice", "indent it under `choose NAME:`")
        readers: dict[str, Callable[[_Words], Statement]] = {
            **dict.fromkeys(("if", "while", "repeat", "as"), self.control),
            **dict.fromkeys(("each", "take", "together"), self.seats),
            **dict.fromkeys(("may", "choose", "pick"), self.choice),
            "for": self.loop,
            "rule": self.rule,
            **dict.fromkeys(("when", "adjust"), self.lasting),
        }
        found = self.assignment(words) or self.call(words)
        if not found:
            self.check_has_brackets(words)
        if not found and words.verb in readers:
            return readers[words.verb](words)
        found = found or self.plain(words)
        if words.clause.has_colon:
            raise refuse("this statement has no block", "remove the colon")
        return found

    def check_has_brackets(self, words: _Words) -> None:
        """A rule may share its name with a statement, which is then read as usual."""
        found = re.fullmatch(r"(?:do\s+)?(\w+)(?:\s+([\w\s,']+))?", words.text)
        if found and found[1] in self.rules and found[1] not in _USAGE:
            raise refuse(f"`{found[1]}` needs brackets", f"write `{found[1]}({found[2] or ''})`")

    def assignment(self, words: _Words) -> Statement | None:
        equals = next((it for it in words.outer if it.text == "="), None)
        if not equals or not re.fullmatch(
            r"\w+\s*([.(\[].*)?[-+*/]?\s*", words.text[: equals.start]
        ):
            return None
        if words.verb in ("if", "elif", "while") and words.clause.has_colon:
            return None
        left = words.text[: equals.start].rstrip()
        value = words.text[equals.start + 1 :].strip()
        if left[-1] in "*/":
            name = left.rstrip("*/ ")
            raise refuse(f"there is no `{left[-1]}=`", f"write `{name} = {name} {left[-1]} …`")
        if backward := re.fullmatch(r"=([-+])\s+(.+)", words.text[equals.start :]):
            if left[-1] not in "+-":
                sign, amount = backward.groups()
                verb, alone = ("add to", amount) if sign == "+" else ("take from", f"-{amount}")
                hint = f"to {verb} it write `{left} {sign}= {amount}`; to set it write `{left} = {alone}`"
                raise refuse(f"there is no `={sign}`", hint)
        operator: Literal["", "+", "-"] = "+" if left[-1] == "+" else "-" if left[-1] == "-" else ""
        target = expression(left.removesuffix(operator))
        if isinstance(target, syntax.Name):
            check_own_name(target.name)
        if not isinstance(st.indexed(target)[0], syntax.Name | syntax.Field):
            raise refuse("only a name can be set", "write `x = …`, `left.x = …` or `x[i] = …`")
        return st.Assign(words.clause.at, target, operator, expression(value))

    def call(self, words: _Words) -> Statement | None:
        if [it.text for it in words.outer[1:]] != ["("] or words.clause.has_colon:
            return None
        if words.tokens[0].kind != "name" or not isinstance(
            tree := expression(words.text), syntax.Call
        ):
            return None
        if tree.named:
            raise refuse("a rule's arguments have no names", "give them in order")
        return st.Follow(words.clause.at, words.verb, tree.arguments)

    def control(self, words: _Words) -> Statement:
        at = words.clause.at
        (part,) = words.parts(1, "")
        if words.verb == "repeat":
            if part and re.search(r"\stimes$|^(until|while)\s", part):
                raise refuse(
                    "`repeat` takes only a number", "write `repeat 3:` or `while CONDITION:`"
                )
            return st.Repeat(at, _optional(part), None, self.body(words))
        tree = words.needed(part)
        if words.verb == "if":
            return st.If(at, (st.Branch(at, tree, self.body(words)),))
        if words.verb == "as":
            return st.As(at, tree, self.body(words))
        return st.Repeat(at, None, tree, self.body(words))

    def loop(self, words: _Words) -> Statement:
        if len(words.tokens) < 5 or words.tokens[2].text != "in":
            if words.tokens[1].text == "each":
                raise refuse(
                    "there is no `for each`", "write `each player:` or `for NAME in POOL:`"
                )
            raise words.misworded()
        name = check_own_name(words.tokens[1].text)
        source = words.needed(words.parts(3, "")[0])
        return st.For(words.clause.at, name, source, self.body(words))

    def seats(self, words: _Words) -> Statement:
        parts = words.parts(1, "from? where?")
        order = None
        for place, part in enumerate(parts):
            if part and (found := _ORDER.search(part)):
                key = expression(part[found.end() :].strip())
                order = key if found[1] == "lowest" else syntax.Unary("-", key)
                parts[place] = part[: found.start()]
        rest, first, where = parts
        if rest and re.match(r"(player|turns) by\b", rest):
            raise refuse(
                "`by` needs `lowest` or `highest`",
                f"write `{words.verb} {rest.split()[0]} by lowest gold:`",
            )
        form = f"{words.verb} {rest}" if rest else words.verb
        if form not in ("each player", "take turns", "together"):
            raise words.misworded()
        faults = len(self.problems.found)
        body = self.body(words)
        if form == "together" and len(self.problems.found) == faults:
            if not isinstance(body[0], st.Choice):
                hint = "start the block with `choose` or `pick`, or use `each player:`"
                raise refuse("the first statement of the block is not a choice", hint)
        return st.Seats(words.clause.at, form, _optional(first), _optional(where), body, order)  # type: ignore[arg-type]

    def choice(self, words: _Words) -> Statement:
        at = words.clause.at
        may_pass = words.verb == "may"
        if may_pass and words.tokens[1].text not in ("choose", "pick"):
            raise words.misworded()
        words.verb = words.tokens[may_pass].text
        if words.verb == "pick":
            head, source, destination, where = words.parts(1 + may_pass, "from to where?")
        else:
            (head, source, where) = words.parts(1 + may_pass, "from? where?")
            destination = None
        *size, name = (head or "").rsplit(None, 1) or [""]
        if not name.isidentifier() or name in RESERVED:
            hint = (
                f"give it one, as in `{words.verb} {head + ' chosen' if head else 'card'} from …`"
            )
            raise refuse("the choice has no name", hint if source else "write `choose NAME:`")
        check_own_name(name)
        if source is None:
            if size or where:
                raise words.misworded()
            return st.ChooseLabel(at, name, may_pass, None, self.options(words, may_pass))
        if size in (["a"], ["an"], ["one"]) or (size[:1] and size[0].startswith("up ")):
            raise refuse(
                "the size of the group is not a number",
                f"write `{words.verb} {name} from …`, or a size such as `0..2`",
            )
        pile, to_bottom = _end_of(destination)
        return st.ChooseFrom(
            at,
            name,
            may_pass,
            None,
            expression(source),
            pile,
            bool(size),
            expression(size[0]) if size and size != ["some"] else None,
            _optional(where),
            self.body(words) if words.clause.has_colon else (),
            to_bottom,
        )

    def options(self, choice: _Words, may_pass: bool) -> tuple[st.Branch, ...]:
        if not choice.clause.block:
            hint = 'end it with `:` and list them below as `"Label":`, or add `from POOL`'
            raise refuse("the choice has no options", hint)
        found: dict[str, st.Branch] = {}
        for clause in choice.clause.block:
            try:
                first, second, *rest = tokenise(clause.at.text or "''")
                if first.kind != "text" or not first.text.strip() or (rest and second.text != "if"):
                    hint = 'write `"Label":` or `"Label" if CONDITION:`, with the label in quotes'
                    raise refuse("the block of a choice holds only its options", hint)
                if first.text in found or (may_pass and first.text == "Pass"):
                    raise refuse(
                        f"there is already an option `{first.text}`", "give this one another label"
                    )
                condition = expression(clause.at.text[rest[0].start :]) if rest else None
                found[first.text] = st.Branch(
                    clause.at, condition, self.block(clause.block), first.text
                )
            except DesignError as error:
                self.problems.extend(clause.at.placed(error))
        return tuple(found.values())

    def rule(self, words: _Words) -> Statement:
        match = re.fullmatch(r"rule\s+(\w+)\s*\(([\w\s,]*)\)\s*(?:=(.+))?", words.text)
        if bare := re.fullmatch(r"rule\s+(\w+)\s*(=.+)?", words.text):
            hint = f"write `rule {bare[1]}(){' = …' if bare[2] else ':'}`"
            raise refuse("a rule's name needs brackets after it", hint)
        if not match or (match[3] and words.clause.has_colon):
            raise words.misworded()
        name = check_own_name(match[1])
        parameters = _parameters(match[2])
        if match[3]:
            return st.Routine(words.clause.at, name, parameters, (), expression(match[3].strip()))
        return st.Routine(words.clause.at, name, parameters, self.body(words))

    def lasting(self, words: _Words) -> Statement:
        at = words.clause.at
        is_when = words.verb == "when"
        found = _LASTING.fullmatch(words.text)
        if not found or found[4] not in ((None, "if") if is_when else ("by",)):
            raise words.misworded()
        is_own, name = bool(found[1]), found[2]
        parameters = _parameters(found[3], "this", self.actor)
        if is_when:
            amount, condition = None, _optional(found[5] and found[5].strip())
        elif words.clause.has_colon:
            raise refuse("this statement has no block", "remove the colon")
        else:
            amount, condition = _amount_and_condition(found[5])
        if is_own:
            mine = syntax.Comparison(("==",), (syntax.Name(self.actor), syntax.Name("me")))
            condition = syntax.Binary("and", mine, condition) if condition else mine
        if amount:
            nothing = syntax.Constant(Fraction(0))
            formula = syntax.Conditional(condition, amount, nothing) if condition else amount
            return st.Lasting(at, name, parameters, (), formula, is_own)
        branch = st.Branch(at, condition, (st.Respond(at, name), *self.body(words)))
        return st.Lasting(at, name, parameters, (st.If(at, (branch,)),), None, is_own)

    def plain(self, words: _Words) -> Statement:
        """A statement that has no block."""
        at = words.clause.at
        match words.verb, [it.text for it in words.tokens[1:-1]]:
            case "draw", _:
                count, source, destination, refill, name = words.parts(1, "from to from? as?")
                destination, refills = re.subn(r"\s+refill$", "", destination or "")
                if bool(refills) != bool(refill):
                    raise words.misworded()
                _check_has_no_noun(words, count)
                deck, from_bottom = _end_of(source)
                pile, to_bottom = _end_of(destination)
                assert deck
                if not pile:
                    raise words.misworded()
                name = check_own_name(name) if name else ""
                return st.Draw(
                    at,
                    _optional(count),
                    deck,
                    pile,
                    _optional(refill),
                    name,
                    from_bottom,
                    to_bottom,
                )
            case "move", _:
                what, source, destination = words.parts(1, "from? to")
            case "remove", _:
                (what, source) = words.parts(1, "from?")
                destination = None
            case "add", _:
                (what, destination) = words.parts(1, "to")
                source = None
            case "show", _:
                return st.Show(at, *map(words.needed, words.parts(1, "to")))
            case "pass", [str(pile), "left" | "right" as direction]:
                return st.PassPile(at, pile, direction)
            case "do", [_, *_] if isinstance(
                tree := expression(words.text[2:].strip()), syntax.Field
            ):
                return st.Do(at, tree.owner, tree.name)
            case "shuffle", [_, *_]:
                return st.Shuffle(at, words.needed(words.parts(1, "")[0]))
            case "eliminate", _:
                return st.Eliminate(at, _optional(words.parts(1, "")[0]))
            case "say", _:
                return read_say(at, expression)
            case "nothing", []:
                return st.Nothing(at)
            case "announce", [event, *rest] if event.isidentifier() and rest[:1] in ([], ["("]):
                call = expression(words.text.removeprefix("announce").strip())
                if rest and (not isinstance(call, syntax.Call) or call.named):
                    raise words.misworded()
                return st.Announce(at, event, syntax.children(call))
            case word, [] if word in _JUMPS:
                return st.Jump(at, word)
            case _:
                raise _not_a_statement(words)
        finds_source = not source and words.verb != "add"
        if finds_source and what == "all":
            raise words.misworded()
        if source or finds_source:
            _check_has_no_noun(words, what)
        if source and _END.fullmatch(source):
            hint = f"write `draw from {source} to PILE`, or leave out `{source.rpartition(' ')[0]}`"
            raise refuse(f"`{words.verb}` takes a piece from wherever it is in its pile", hint)
        pile, to_bottom = _end_of(destination)
        moved = None if what == "all" and source else words.needed(what)
        return st.Move(at, moved, _optional(source), pile, to_bottom, finds_source)


def _not_a_statement(words: _Words) -> DesignError:
    if words.verb == "pass" and len(words.tokens) == 2:
        return refuse(
            "`pass` needs a pile", "for an option that does nothing, leave its block empty"
        )
    if words.verb == "win":
        return refuse(
            "`win` takes no seat", "write `win` alone, or for another player `as seat(2): win`"
        )
    if words.verb in _USAGE:
        return words.misworded()
    hint = _HABITS.get(words.verb.lower())
    if not hint and any(it.text == "==" for it in words.outer):
        hint = "write `=` to set a name"
    if not hint and (meant := closest(words.verb, _USAGE, cutoff=0.7)):
        hint = f"did you mean `{_USAGE[meant]}`?"
    hint = (
        hint or "set a name with `x = …`, follow a rule with `name()`, or start a comment with `#`"
    )
    return refuse("this is not a statement", hint)


def read_statements(
    text: str, at: Location, rules: Collection[str] = (), names: Container[str] = ()
) -> Block:
    """`at` says where the text is. `rules` and `names` are those defined elsewhere.

    Raises DesignError with every mistake that it can find.
    """
    # A design's own `actor` hides the built-in one, which `my` still needs.
    actor = "the actor" if "actor" in names else "actor"
    reader = _Reader({*rules, *re.findall(r"(?m)^[ \t]*rule[ \t]+(\w+)", text)}, actor)
    block = reader.block(read_clauses(text, at), is_top=True)
    reader.problems.stop_if_any()
    return block
