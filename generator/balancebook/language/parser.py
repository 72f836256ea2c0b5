"""The grammar of expressions, by precedence climbing."""

import re
from fractions import Fraction
from functools import lru_cache

from balancebook.core import limits
from balancebook.core.errors import DesignError, refuse
from balancebook.core.numbers import lone_number, parse_decimal
from balancebook.language import syntax
from balancebook.language.lexer import Token, syntax_error, tokenise
from balancebook.language.syntax import Node

_ANY, _OR, _AND, _NOT, _COMPARE, _ADD, _MULTIPLY, _SIGN, _POWER = range(9)
_BINARY = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(("+", "-"), _ADD),
    **dict.fromkeys(("*", "/", "//", "%"), _MULTIPLY),
    "^": _POWER,
}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "in", "not")
_TAKE_A_FORMULA = tuple(map(syntax.Name, ("sum", "count", "min", "max", "mean")))

_PERCENT_HINT = "inside an expression `%` is the remainder, so write 5% as 0.05"


@lru_cache(maxsize=8192)
def parse(source: str, with_indexing: bool = False) -> Node:
    """Parse an expression, a range, or a lone number such as `5%`. Indexing reads `x[i]` as `nth`."""
    limits.check(len(source), limits.EXPRESSION_LENGTH, "characters in one expression")
    if not source.strip():
        raise refuse("the expression is empty", "write a number or a formula")
    # This would parse, as the remainder of 5 by +1.
    if percent := re.search(r"\d% +[-+] ", re.sub(r"'[^']*'", lambda it: " " * len(it[0]), source)):
        raise syntax_error(source, percent.start() + 1, "unexpected `%`", _PERCENT_HINT)
    if (number := lone_number(source)) is not None:
        return syntax.Constant(number)
    tree = _Parser(source, with_indexing).whole()
    if syntax.depth(tree) > limits.EXPRESSION_DEPTH:
        raise _too_deep()
    return tree


def _too_deep() -> DesignError:
    return refuse(
        f"the expression is nested too deeply: the limit is {limits.EXPRESSION_DEPTH} levels",
        "move parts of it into params",
    )


class _Parser:
    def __init__(self, source: str, with_indexing: bool) -> None:
        self.source = source
        self.with_indexing = with_indexing
        self.tokens = tokenise(source)
        self.position = 0
        self.nesting = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    @property
    def sign(self) -> str:
        return self.token.text if self.token.kind == "sign" else ""

    def advance(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, sign: str) -> bool:
        if self.sign != sign:
            return False
        self.position += 1
        return True

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.error(f"expected `{sign}`")

    def error(self, message: str) -> DesignError:
        before = self.tokens[self.position - 1] if self.position else None
        hint = ""
        if before and before.text == "%":
            hint = _PERCENT_HINT
        elif self.token[:2] == ("name", "for"):
            return self.misplaced_for()
        elif self.sign == "=":
            hint = "write `==` to compare"
        elif self.sign == "[" and before and before.kind == "name":
            hint = "write `nth(list, i)` or `get(table, key)`"
        elif before and before.kind == "number" and self.token.kind == "name":
            hint = "write `*` to multiply, and `roll(d6, 2)` for 2d6"
        elif before and before.kind == "number" and self.sign == ",":
            hint = "write decimals with a point, and lists in square brackets"
        return syntax_error(self.source, self.token.start, message, hint)

    def accept_word(self, word: str) -> bool:
        """For a word that is not reserved."""
        if self.token[:2] != ("name", word):
            return False
        self.position += 1
        return True

    def whole(self) -> Node:
        tree = self.range_or_expression()
        if self.token.kind != "end":
            raise self.error(f"unexpected `{self.token.text}`")
        return tree

    def range_or_expression(self, level: int = _ANY) -> Node:
        tree = self.expression(level)
        if not self.accept(".."):
            return tree
        last = self.expression(level)
        step = self.expression(level) if self.accept_word("by") else syntax.Constant(Fraction(1))
        return syntax.Span(tree, last, step)

    def expression(self, level: int = _ANY) -> Node:
        """Parse operators that bind at least as tightly as this level."""
        self.nesting += 1
        if self.nesting > limits.EXPRESSION_DEPTH:
            raise _too_deep()
        tree = self.prefixed(level)
        while True:
            sign = self.sign
            if _BINARY.get(sign, -1) >= level:
                self.advance()
                right = self.expression(_SIGN if sign == "^" else _BINARY[sign] + 1)
                tree = syntax.Binary(sign, tree, right)
            elif sign in _COMPARISONS and level <= _COMPARE:
                tree = self.comparison(tree)
            elif level <= _COMPARE and self.accept_word("is"):
                is_negated = self.accept("not")
                tree = syntax.call(syntax.IS, tree, self.expression(_ADD))
                tree = syntax.Unary("not", tree) if is_negated else tree
            elif level == _ANY and self.accept("if"):
                test = self.expression(_OR)
                self.expect("else")
                tree = syntax.Conditional(test, tree, self.expression())
            else:
                self.nesting -= 1
                return tree

    def comparison(self, first: Node) -> Node:
        operators = []
        operands = [first]
        while self.sign in _COMPARISONS:
            operator = self.advance().text
            if operator == "not":
                self.expect("in")
                operator = "not in"
            operators.append(operator)
            operands.append(self.expression(_ADD))
        return syntax.Comparison(tuple(operators), tuple(operands))

    def prefixed(self, level: int) -> Node:
        if level <= _NOT and self.accept("not"):
            return syntax.Unary("not", self.expression(_NOT))
        if self.sign in ("-", "+"):
            return syntax.Unary(self.advance().text, self.expression(_SIGN))
        tree = self.atom()
        while True:
            if self.accept("."):
                if not self.token.text.isidentifier() or self.token.kind == "text":
                    raise self.error("expected a name after the dot")
                tree = syntax.Field(tree, self.advance().text)
            elif isinstance(tree, syntax.Name | syntax.Field) and self.accept("("):
                tree = self.call(tree)
            elif self.with_indexing and self.accept("["):
                tree = syntax.call("nth", tree, self.expression())
                self.expect("]")
            elif self.sign == "[" and self.tokens[self.position + 1].kind != "number":
                self.advance()
                tree = syntax.call(syntax.FIELD_NAMED, tree, self.expression())
                self.expect("]")
            else:
                return tree

    def atom(self) -> Node:
        if self.token.kind == "number":
            return syntax.Constant(parse_decimal(self.advance().text))
        if self.token.kind == "text":
            return syntax.Constant(self.advance().text)
        if self.token.kind == "name":
            return syntax.Name(self.advance().text)
        if self.sign in ("true", "false"):
            return syntax.Constant(Fraction(self.advance().text == "true"), is_truth=True)
        if self.accept("("):
            tree = self.expression()
            self.expect(")")
            return tree
        if self.accept("["):
            items = []
            while not self.accept("]"):
                items.append(self.expression())
                self.comma_unless("]")
            return syntax.Items(tuple(items))
        raise self.error("expected a number or a name")

    def call(self, target: Node) -> Node:
        arguments: list[Node] = []
        named: dict[str, Node] = {}
        while not self.accept(")"):
            if self.token.kind == "name" and self.tokens[self.position + 1][:2] == ("sign", "="):
                if self.token.text in named:
                    raise self.error(f"`{self.token.text}` is given twice")
                name = self.advance().text
                self.advance()
                named[name] = self.expression()
            else:
                arguments.append(self.expression())
            if self.token[:2] == ("name", "for"):
                if target not in _TAKE_A_FORMULA or named or len(arguments) > 1:
                    raise self.misplaced_for()
                arguments = [self.comprehension(arguments[0])]
            self.comma_unless(")")
        return syntax.Call(target, tuple(arguments), tuple(named.items()))

    def misplaced_for(self) -> DesignError:
        hint = "write `sum(x.cost for x in hand if x.cost > 1)`, or use `count`, `min`, `max` or `mean`"
        return syntax_error(self.source, self.token.start, "unexpected `for`", hint)

    def comprehension(self, formula: Node) -> Node:
        self.advance()
        if self.token.kind != "name":
            raise self.error("expected a name")
        name = self.advance().text
        self.expect("in")
        pool = self.range_or_expression(_OR)
        condition = self.expression() if self.accept("if") else syntax.ALWAYS
        if self.token[:2] == ("name", "for"):
            hint = "put one inside the other, as in `sum(sum(… for y in b) for x in a)`"
            raise syntax_error(self.source, self.token.start, "a second `for`", hint)
        if self.sign != ")":
            raise self.error("expected `)`")
        inner = (syntax.substituted(it, name, syntax.Bound(name)) for it in (formula, condition))
        return syntax.Each(name, pool, *inner)

    def comma_unless(self, closing: str) -> None:
        if not self.accept(",") and self.sign != closing:
            raise self.error(f"expected `,` or `{closing}`")
