"""Payoff tables to and from Gambit's `.nfg` format, where the first player's option changes fastest."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, excerpt
from balancebook.core.numbers import parse_decimal
from balancebook.core.text import decode, one_line
from balancebook.kinds.matrix.raw_table import RawTable
from balancebook.sheets.labelled.labels import check_labels

_TOKEN = re.compile(r'"(?:\\"|[^"])*+"|[{},]|[^\s{},"]+|"')
_NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*(?:[eE][+-]?[0-9]+)?|\.[0-9]+)|-?[0-9]+/0*[1-9][0-9]*")
_END = "the end of the file"

PayoffPair = list[Fraction]


def read_nfg(file: str, data: bytes, most_options: int) -> RawTable:
    reader = _NfgParser(file, decode(data, file))
    try:
        return reader.game(most_options)
    except DesignError as error:
        raise DesignError(p if p.file else reader.here(p) for p in error.problems) from None


class _NfgParser:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.tokens: list[tuple[str, int]] = []
        line = 1
        position = 0
        for match in _TOKEN.finditer(text):
            line += text.count("\n", position, match.start())
            position = match.start()
            self.tokens.append((match[0], line))
        self.tokens.append((_END, line))
        self.position = 0

    @property
    def token(self) -> str:
        return self.tokens[self.position][0]

    def here(self, problem: Problem) -> Problem:
        return replace(problem, file=self.file, line=self.tokens[self.position][1])

    def expected(self, what: str, hint: str = "") -> DesignError:
        found = _END if self.token == _END else f"`{excerpt(self.token)}`"
        return DesignError([Problem(f"expected {what}, but found {found}", hint)])

    def accept(self, *tokens: str) -> bool:
        if self.token not in tokens:
            return False
        self.position += 1
        return True

    def expect(self, token: str, hint: str = "") -> None:
        if not self.accept(token):
            raise self.expected(f"`{token}`", hint)

    def text(self) -> str:
        if len(token := self.token) < 2 or token[0] != '"':
            raise self.expected("text in double quotes")
        self.position += 1
        return token[1:-1].replace('\\"', '"')

    def number(self, what: str) -> Fraction:
        if not _NUMBER.fullmatch(self.token):
            raise self.expected(what, "write numbers as `-3`, `0.5` or `1/3`")
        top, _, bottom = self.token.partition("/")
        number = parse_decimal(top) / parse_decimal(bottom or "1")
        self.position += 1
        return number

    def whole(self, what: str, least: int, most: int) -> int:
        if not re.fullmatch("[0-9]{1,9}", self.token) or not least <= int(self.token) <= most:
            raise self.expected(f"{what} from {least} to {most:,}")
        return int(self.number(what))

    def labels(self, unnamed: str = "") -> tuple[str, ...]:
        self.expect("{")
        start = self.position
        labels: list[str] = []
        while not labels or not self.accept("}"):
            labels.append(self.text().strip() or f"{unnamed}{len(labels) + 1}")
        lines = [line for _, line in self.tokens[start : self.position]]
        check_labels(labels, lambda problem, n: replace(problem, file=self.file, line=lines[n]))
        return tuple(labels)

    def game(self, most_options: int) -> RawTable:
        opening = "a Gambit table starts with `NFG 1 R`"
        self.expect("NFG", opening)
        self.expect("1", opening)
        if not self.accept("R", "D"):
            raise self.expected("`R` or `D`", opening)
        self.text()
        if len(players := self.labels("Player ")) != 2:
            self.position -= 1
            raise DesignError([Problem(f"this game has {len(players)} players", "a matrix has 2")])
        self.expect("{")
        if self.token == "{":
            rows = self.labels()
            columns = self.labels()
            limits.check(max(len(rows), len(columns)), most_options, "options for one player")
        else:
            counts = [self.whole("a number of options", 1, most_options) for _ in players]
            rows, columns = (tuple(str(n + 1) for n in range(count)) for count in counts)
        self.expect("}")
        if self.token.startswith('"'):
            self.text()
        outcomes = self.outcomes() if self.accept("{") else None
        pairs = []
        lines = []
        for column in columns:
            for row in rows:
                lines.append(self.tokens[self.position][1])
                cell = f"for `{row}` against `{column}`"
                if outcomes is None:
                    pairs.append([self.number(f"a payoff {cell}") for _ in players])
                else:
                    pairs.append(outcomes[self.whole(f"an outcome {cell},", 0, len(outcomes) - 1)])
        if self.token != _END:
            raise self.expected(_END, f"the table has {len(rows)} × {len(columns)} cells")

        def place(problem: Problem, row: int, column: int | None) -> Problem:
            return replace(problem, file=self.file, line=lines[row + len(rows) * (column or 0)])

        cells = [pairs[row :: len(rows)] for row in range(len(rows))]
        return RawTable(cells, place, players, rows, columns)

    def outcomes(self) -> list[PayoffPair]:
        outcomes = [[Fraction(0), Fraction(0)]]
        while not self.accept("}"):
            self.expect("{")
            self.text()
            outcomes.append([])
            for _ in range(2):
                outcomes[-1].append(self.number("a payoff"))
                self.accept(",")
            self.expect("}", "an outcome has one payoff for each player")
        return outcomes


def write_nfg(
    players: Sequence[str],
    rows: Sequence[str],
    columns: Sequence[str],
    tables: Sequence[Sequence[Sequence[Fraction]]],
) -> str | None:
    """None if Gambit would not read the names back. It takes only ASCII, so accents are dropped."""
    players, rows, columns = (
        [_without_accents(it) for it in names] for names in (players, rows, columns)
    )
    for names in (players, rows, columns):
        if len(set(names)) < len(names) or any("\\" in it or not it.isascii() for it in names):
            return None

    def braced(names: Sequence[str]) -> str:
        quoted = ('"' + one_line(name).replace('"', '\\"') + '"' for name in names)
        return f"{{ {' '.join(quoted)} }}"

    body = (
        "  ".join(f"{tables[0][i][j]} {tables[1][i][j]}" for i in range(len(rows)))
        for j in range(len(columns))
    )
    heading = f'NFG 1 R "Payoffs" {braced(players)}\n{{ {braced(rows)} {braced(columns)} }}'
    return "\n".join([heading, '"Written by Balancebook"', *body, ""])


def _without_accents(name: str) -> str:
    return "".join(
        it for it in unicodedata.normalize("NFKD", name) if not unicodedata.combining(it)
    )
