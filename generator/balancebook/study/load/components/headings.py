"""Which column of a list of pieces has their names, and which their copies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from balancebook.core.errors import Problem, excerpt, toml_string
from balancebook.language.objects import field_name
from balancebook.sheets.cells.marks import DASHES
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row
from balancebook.sheets.header import has_numbers
from balancebook.sheets.rows.totals import COPIES
from balancebook.sheets.sheet import Sheet
from balancebook.study.load.components.pieces import PARTS, misspelt_parts, own_field_warning
from balancebook.study.load.components.usage import Usage

_SURELY_COUNT = re.compile(
    rf"((card|deck|num|no|number|total)_)?(of_)?({COPIES})(_(in|per)_(deck|box|game|bag))?"
    r"|(count|number|num|no|amount)_in_(deck|box|bag)|how_many"
)
_THINGS = "cards|pieces|tiles|tokens|counters"
# These are the copies too, unless the table has one of those above.
_LIKELY_COUNT = re.compile(
    r"(card|piece|tile|token)_count|in_(the_)?(deck|box|bag)"
    rf"|((number|num|no|nr|amount)_(of_)?|of_)({_THINGS})(_in_(the_)?(deck|box|bag))?"
    rf"|({_THINGS})_(in|per)_(the_)?(deck|box|bag)"
)
# These are often printed on a card, so they are in doubt only if the design does not read them.
_UNLIKELY_COUNT = re.compile(rf"(total_)?({_THINGS})|per_(deck|box|bag)|occurrences|print|supply")
_PERHAPS_COUNT = re.compile(
    rf"#|n|num|number|no|nr|nb|amount|amt|freq|frequency|cnt|(.*_)?({COPIES})(_.*)?|count_.*"
    r"|(deck|print)_count"
)
_NAME = re.compile(
    r"(card_)?title|card|piece|unit|tile|item|character|monster|hero|weapon|spell|creature"
    r"|nom|nombre|nome|naam|namn|nazwa|bezeichnung|kartenname|cardname|名前|.+_name"
)
TIMES = re.compile(r"[x×] ?(\d{1,9})|(\d{1,9}) ?[x×]", re.IGNORECASE)


def means_count(field: str) -> bool:
    return bool(_SURELY_COUNT.fullmatch(field))


def is_header(row: Row) -> bool:
    fields = map(field_name, row.cells)
    return any(it in (*PARTS, "card_name") or means_count(it) for it in fields)


@dataclass
class Headings:
    columns: dict[str, int]  # each field's, with `name` and `count` if any column gives them
    is_count_inferred: bool = False
    guesses: list[Problem] = field(default_factory=list)

    @property
    def counted_by(self) -> tuple[str, ...]:
        """The other names of the column of copies."""
        count = self.columns.get("count")
        return tuple(it for it, column in self.columns.items() if column == count and it != "count")


def with_a_name_heading(sheet: Sheet, usage: Usage) -> Sheet | None:
    """If names stand under a blank heading, just left of the first one."""
    column = sheet.headed[0] - 1
    if column < 0 or not _holds_names(sheet, column):
        return None
    names = list(filter(None, sheet.column(column)))
    has_values = "value" in sheet.fields
    if 2 * len(names) <= len(sheet.rows) or usage.uses_default_labels(has_values):
        return None
    # Pieces with values are known by them, and are alike if those are, until they are given names.
    if has_values and not any(map(usage.quotes, names)):
        return None
    cells = (*sheet.header.cells[:column], "Name", *sheet.header.cells[column + 1 :])
    return replace(sheet, header=replace(sheet.header, cells=cells))


def read_headings(sheet: Sheet, usage: Usage) -> Headings:
    settled = set(sheet.assigned.values())
    columns = {
        name: column
        for name, column in sheet.fields.items()
        if name not in PARTS or name in sheet.assigned or column not in settled
    }
    found = Headings(columns)
    if "count" in columns and "count" not in sheet.assigned and _is_beside(sheet, columns["count"]):
        message = "this column stands apart from the pieces, so it is not taken for their copies"
        column = columns.pop("count")
        hint = f"if it is, add {_line(sheet, 'count', column)}, and if not, {_line(sheet, 'beside', column)}"
        found.guesses.append(sheet.problem(sheet.header, message, hint, column).doubtful())
    free = {name: it for name, it in columns.items() if it not in settled and name not in PARTS}
    if "count" not in columns:
        _find_count(found, sheet, free, usage)
    if "name" not in columns:
        _find_name(found, sheet, free, usage)
    doubted = {problem.cell for problem in found.guesses}
    used = {columns.get(part) for part in PARTS}
    for name, meant in misspelt_parts(list(free), list(columns)):
        column = free[name]
        warning = own_field_warning(name, meant, _line(sheet, name, column))
        problem = sheet.place(warning, sheet.header, column)
        if column not in used and problem.cell not in doubted:
            is_count = meant == "count" and _holds_counts(sheet, column)
            is_meant = name in usage.fields_named
            found.guesses.append(problem.doubtful() if is_count and not is_meant else problem)
    found.guesses += _doubt_of_header(sheet, columns, usage)
    return found


def _line(sheet: Sheet, name: str, column: int) -> str:
    return f"`columns.{name} = {toml_string(sheet.header.cells[column])}`"


def _is_beside(sheet: Sheet, column: int) -> bool:
    """Whether it is in a small table of its own, which has labels and fewer rows."""
    block = sheet.block_around(column)
    if sheet.headed[0] in block or not any(map(str.isalpha, "".join(sheet.column(block[0])))):
        return False
    return not all(row.cell(block[0]) for row in sheet.rows if row.cell(sheet.headed[0]))


def _holds_counts(sheet: Sheet, column: int) -> bool:
    cells = [
        cell
        for cell in sheet.column(column)
        if cell and cell not in DASHES and not sheet.blanks.matches(cell)
    ]
    whole = [it for it in cells if re.fullmatch(r"\d+([.,]0+)?|=.+", it) or TIMES.fullmatch(it)]
    return 2 * len(whole) >= len(cells) and any(it.strip("0.,") for it in whole)


def _may_be_count(name: str, usage: Usage) -> bool:
    if _UNLIKELY_COUNT.fullmatch(name):
        return name not in usage.fields_of_pieces | usage.fields_in_rules
    return any(it.fullmatch(name) for it in (_SURELY_COUNT, _LIKELY_COUNT, _PERHAPS_COUNT))


def _find_count(found: Headings, sheet: Sheet, free: dict[str, int], usage: Usage) -> None:
    possible = {
        name: column
        for name, column in free.items()
        if _may_be_count(name, usage) and _holds_counts(sheet, column)
    }
    sure = [name for name in possible if means_count(name)]
    printed = usage.fields_of_pieces
    if not sure:
        sure = [name for name in possible if _LIKELY_COUNT.fullmatch(name)]
        printed = printed | usage.fields_in_rules
    if len(sure) == 1 and sure[0] not in printed:
        found.columns["count"] = possible[sure[0]]
        found.is_count_inferred = True
        return
    for name, column in possible.items():
        heading = excerpt(sheet.header.cells[column])
        message = f"`{heading}` may be the number of copies, but each row is counted once"
        if sure == [name]:
            message += f", because the design reads `{name}` as a field of a piece"
        own = name if name.isidentifier() else "number"
        hint = f"if it is, add {_line(sheet, 'count', column)}, and if not, {_line(sheet, own, column)}"
        problem = sheet.problem(sheet.header, message, hint, column)
        changes_nothing = set(sheet.column(column)) <= {"1", ""}
        found.guesses.append(problem if changes_nothing else problem.doubtful())


def _holds_names(sheet: Sheet, column: int) -> bool:
    cells = list(filter(None, sheet.column(column)))
    texts = {cell for cell in cells if not looks_numeric(cell)}
    return 2 * len(texts) > len(cells)


def _find_name(found: Headings, sheet: Sheet, free: dict[str, int], usage: Usage) -> None:
    named = [
        (name != "card_name", column)
        for name, column in free.items()
        if _NAME.fullmatch(name) and (name == "card_name" or _holds_names(sheet, column))
    ]
    if not named:
        return
    _, column = min(named)
    if not usage.uses_default_labels("value" in found.columns):
        found.columns["name"] = column
        return
    message = "this may hold the pieces' names, but the design calls them by their numbers"
    own = _line(sheet, field_name(sheet.header.cells[column]), column)
    hint = f"to use the names add {_line(sheet, 'name', column)}, and to go on without, {own}"
    found.guesses.append(sheet.problem(sheet.header, message, hint, column))


def _heads_numbers(sheet: Sheet, column: int) -> bool:
    """Whether a word stands over a column of numbers. A piece might have an `X` there."""
    cells = list(filter(None, sheet.column(column)))
    return len(sheet.header.cells[column]) > 2 and len(cells) > 1 and all(map(looks_numeric, cells))


def _doubt_of_header(sheet: Sheet, columns: dict[str, int], usage: Usage) -> Iterator[Problem]:
    if not sheet.header.number or sheet.grid.is_records or sheet.assigned:
        return
    if not has_numbers(sheet.header) and any(_heads_numbers(sheet, it) for it in sheet.headed):
        return
    if not any(name in PARTS or (name in usage.words and name.isidentifier()) for name in columns):
        first = sheet.headed[0]
        hint = (
            'if it is a piece, name the columns, as in `header = ["name", "type"]`, '
            f"and if not, say which has the names, as in {_line(sheet, 'name', first)}"
        )
        yield sheet.problem(sheet.header, "this row is taken for the headings", hint).doubtful()
