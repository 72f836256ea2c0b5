"""Tell a table's data from its totals, headings, notes and formulas filled down past the end.

A row's *label* is its name, or else its first text. A *lone* row has one cell, which is text. An
*ordinary* row has a name that says nothing of totals, and other cells. A row is *sparse* if it leaves
blank a column that ordinary rows always fill. A *block* of rows ends at a blank line, a lone row or a total.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Literal

from balancebook.core import words
from balancebook.language.objects import field_name, fold
from balancebook.sheets.cells.marks import DASHES
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row, SavedError, shows_an_error
from balancebook.sheets.rows.totals import LabelKind, RunningSums, label_kind
from balancebook.sheets.sheet import Sheet

Role = Literal["total", "heading", "note", "filler", "unfinished", "run-on"]
# "out" is certain. The other two are guesses, of which the designer is warned.
RowDecision = Literal["out", "probably out", "probably data"]
_DECORATED = re.compile(r"[-=#*~_\[<—–/]{2}.*|[-=#*—–] .*|\[.*\]|.*:")
_SECTION_NAME = re.compile(r"(?i)(tier|level|age|era|act|phase|stage|round|set|deck) [\divx]+")
_SENTENCE_WORDS = 5
_FOOT = 6  # the last rows, where a table is summed up
_SURE_LABELS = ("total", "average")


@dataclass(frozen=True)
class Ruling:
    row: Row
    label: str
    role: Role
    verdict: RowDecision

    @property
    def is_left_out(self) -> bool:
        return self.verdict != "probably data"


def rule_on_rows(
    sheet: Sheet, name: int | None, count: int | None = None, spared: Collection[str] = ()
) -> list[Ruling]:
    """A ruling on each row that is not plainly data.

    `name` and `count` are those columns, if there are any. A row whose folded label is in `spared` is data.
    """
    return _RowClassifier(sheet, name, count).rulings(spared)


def without(sheet: Sheet, rulings: Collection[Ruling]) -> Sheet:
    """The sheet less the rows that are left out, and those with nothing under a heading."""
    dropped = {ruling.row.number for ruling in rulings if ruling.is_left_out}
    return sheet.with_rows(
        row for row in sheet.rows if row.number not in dropped and any(map(row.cell, sheet.headed))
    )


def is_empty_result(cell: str) -> bool:
    """Whether a formula over blank cells might give this."""
    if shows_an_error(cell) or cell in DASHES or cell.lower() == "false":
        return True
    return looks_numeric(cell) and not re.search("[1-9]", cell)


def _is_plural(label: str) -> bool:
    """`Spells` is, and so is `Spells (12)`."""
    last = ["", *re.findall(r"[^\W\d]+", label.lower())][-1]
    return last.endswith("s") and not last.endswith("ss") and words.plural(last) == last


def looks_like_a_heading(text: str) -> bool:
    """`-- Spells --`, `SPELLS`, `Spells` and `Tier 2` do. A line of rules does not."""
    if re.search(r"\w *[-+*/<>!=]?[=<>] *\w", text):
        return False
    is_a_group = len(text.split()) < 3 and (
        (_is_plural(text) and text[0].isupper()) or (text.isupper() and len(text) > 3)
    )
    return is_a_group or bool(_DECORATED.fullmatch(text) or _SECTION_NAME.fullmatch(text))


def _is_text(cell: str) -> bool:
    return bool(cell) and not looks_numeric(cell) and not is_empty_result(cell)


@dataclass(frozen=True)
class _Facts:
    row: Row
    filled: frozenset[int]
    label: str
    kind: LabelKind
    is_named: bool
    texts: int  # how many of its cells are text
    is_all_empty_results: bool

    @property
    def is_lone(self) -> bool:
        return len(self.filled) == 1 == self.texts


class _RowClassifier:
    def __init__(self, sheet: Sheet, name: int | None, count: int | None) -> None:
        self.sheet = sheet
        self.name = name
        self.count = count
        block = [] if name is None else sheet.block_around(name)
        self.columns = block if len(block) > 1 else sheet.headed
        self.headings = {word for it in sheet.header.cells for word in field_name(it).split("_")}
        every = [self._facts(row) for row in sheet.rows if any(map(row.cell, sheet.headed))]
        self.beside = [it.row for it in every if not it.filled]
        self.facts = [it for it in every if it.filled]
        self.ordinary = [it for it in self.facts if self._is_ordinary(it)]
        self.full = frozenset(self.columns if self.ordinary else ()).intersection(
            *(it.filled for it in self.ordinary)
        )
        self.sums = RunningSums(sheet, [it for it in self.columns if it != name], count)
        self.section_start = 0  # among the rows of data
        self.full_above = frozenset(self.columns)

    def _facts(self, row: Row) -> _Facts:
        filled = [column for column in self.columns if row.cell(column)]
        texts = [row.cells[column] for column in filled if _is_text(row.cells[column])]
        name = "" if self.name is None else row.cell(self.name)
        is_empty = all(is_empty_result(row.cells[column]) for column in filled)
        if isinstance(name, SavedError) or (is_empty and name.startswith("#")):
            name = ""
        label = name or next(iter(texts), "")
        kind = label_kind(label, self.headings)
        return _Facts(row, frozenset(filled), label, kind, bool(name), len(texts), is_empty)

    def _is_ordinary(self, it: _Facts) -> bool:
        if it.kind in (*_SURE_LABELS, "mixed") or (it.is_lone and len(self.columns) > 1):
            return False
        return not it.is_all_empty_results if self.name is None else it.is_named

    @cached_property
    def _gaps(self) -> set[int]:
        """The positions of rows that follow a blank line, unless the file is double-spaced."""
        numbers = [row.number for row in self.sheet.grid.rows]
        spaced = {after for before, after in pairwise(numbers) if after > before + 1}
        gaps = {n for n, it in enumerate(self.facts) if n and it.row.number in spaced}
        return set() if len(gaps) == len(self.facts) - 1 > 2 else gaps

    @cached_property
    def _last_ordinary(self) -> int:
        return self.ordinary[-1].row.number if self.ordinary else 0

    def _ends_block(self, position: int) -> bool:
        if position + 1 == len(self.facts) or position + 1 in self._gaps:
            return True
        return self.facts[position + 1].kind == "statistic" or not self._is_ordinary(
            self.facts[position + 1]
        )

    def rulings(self, spared: Collection[str]) -> list[Ruling]:
        found = [Ruling(row, "", "note", "out") for row in self.beside]
        follows: Ruling | None = None
        spared = {*spared, *self._names_in_the_header()}
        for position, it in enumerate(self.facts):
            judged = None if fold(it.label) in spared else self._judge(position, it, follows)
            if judged:
                found.append(Ruling(it.row, it.label, *judged))
            if judged and found[-1].is_left_out:
                self.section_start = len(self.sums.rows)
                if found[-1].role == "total" or position <= self._last_full:
                    follows = found[-1] if found[-1].role == "total" else None
            else:
                self.sums.rows.append(it.row)
                self.full_above &= it.filled
                follows = None
        return found

    def _names_in_the_header(self) -> set[str]:
        """If it has a column for each row, as a table of borders does."""
        names = {fold(it.label) for it in self.facts if it.is_named and it.kind not in _SURE_LABELS}
        shared = names.intersection(map(fold, self.sheet.header.cells))
        return shared if len(shared) > 1 and 2 * len(shared) > len(names) else set()

    @cached_property
    def _last_full(self) -> int:
        """The position of the last row that fills as many columns as the first ordinary one."""
        wanted = len(self.ordinary[0].filled) if self.ordinary else 0
        full = (n for n, it in enumerate(self.facts) if len(it.filled) >= wanted and not it.kind)
        return max(full, default=-1)

    def _judge(
        self, position: int, it: _Facts, follows: Ruling | None
    ) -> tuple[Role, RowDecision] | None:
        if it.is_lone and len(self.columns) > 1 and not self.sheet.grid.is_records:
            return self._lone(position, it)
        if verdict := self._as_total(position, it, follows):
            return "total", verdict
        if verdict := self._as_filler(it):
            return "filler", verdict
        return None

    def _adds_up(self, it: _Facts) -> list[bool]:
        """Which of its numbers sum up its section, or all the rows above, or at the top those below."""
        is_labelled = it.kind in (*_SURE_LABELS, "mixed")
        sums = self.sums if self.sums.rows or not is_labelled else self._whole_table
        is_labelled |= it.kind == "generic" or (self.name is not None and not it.is_named)
        fewest = 1 if it.kind == "total" else 2
        starts = [start for start in (0, self.section_start) if len(sums.rows) - start >= fewest]
        if it.is_named and not it.kind:
            # Among sparse numbers, one often equals the only other in its column.
            starts = [start for start in starts if sums.has_several_terms(it.row, start)]
        tries = [sums.matches(it.row, start, as_average=is_labelled) for start in starts]
        return max(tries, key=sum, default=[])

    @cached_property
    def _whole_table(self) -> RunningSums:
        sums = RunningSums(self.sheet, self.sums.columns, self.count)
        sums.rows = [it.row for it in self.ordinary]
        return sums

    def _as_total(self, position: int, it: _Facts, follows: Ruling | None) -> RowDecision | None:
        """`follows` is the total that stands just above, if one does."""
        ends_block = self._ends_block(position)
        is_sparse = not (self.full - {self.name}) <= it.filled
        if it.kind in _SURE_LABELS:
            return self._labelled_total(it, is_sparse, ends_block or bool(follows))
        if it.texts > 1:
            return None
        is_sparse |= bool(self.sums.rows) and not (self.full_above - {self.name}) <= it.filled
        if it.kind == "statistic" and (verdict := self._as_statistic(position, follows)):
            return verdict
        if self.name is not None and not it.is_named and self._are_named:
            return self._unnamed_total(it, ends_block or is_sparse)
        is_at_foot = position + _FOOT >= len(self.facts)
        if not (ends_block or is_sparse or it.kind or is_at_foot):
            return self._as_section_total(position, it)
        matches = self._adds_up(it)
        adds_up = bool(matches) and all(matches)
        is_apart = bool(follows) or position in self._gaps
        if it.kind in ("mixed", "generic") and adds_up:
            if is_sparse or (len(matches) > 1 and self._totals_the_copies(it)):
                return "out"
            return "probably out" if len(matches) > 1 else "probably data"
        if it.kind in ("mixed", "statistic") and is_sparse and ends_block:
            return "probably out" if is_apart else "probably data"
        if is_sparse and follows and position > self._last_full:
            return "probably out"
        if adds_up and is_sparse:
            is_a_group = _is_plural(it.label) and not self._filled_by_singulars <= it.filled
            return "probably out" if is_apart or is_a_group else "probably data"
        # One number that adds up two others, as in 1, 2, 3, is no sign of anything.
        if position + 1 == len(self.facts) and adds_up and len(matches) * len(self.sums.rows) > 2:
            return "probably data"
        if is_at_foot and len(self.sums.rows) > 2 and self._totals_the_copies(it):
            return "probably data"
        return self._as_section_total(position, it)

    @cached_property
    def _filled_by_singulars(self) -> frozenset[int]:
        """The columns that every ordinary row fills, other than those that may sum up a group."""
        singulars = (it.filled for it in self.ordinary if not _is_plural(it.label))
        return frozenset(self.columns).intersection(*singulars)

    def _totals_the_copies(self, it: _Facts) -> bool:
        return self.count is not None and self.sums.is_sum(it.row, self.count, self.sums.rows)

    def _as_statistic(self, position: int, follows: Ruling | None) -> RowDecision | None:
        """Max is also a name, so it needs company."""
        if follows:
            return follows.verdict if self._ends_block(position) else None
        rest = self.facts[position:]
        if len(rest) > _FOOT or any(it.kind not in ("statistic", *_SURE_LABELS) for it in rest):
            return None
        return "out" if len(rest) > 1 else "probably data"

    def _unnamed_total(self, it: _Facts, stands_out: bool) -> RowDecision | None:
        matches = self._adds_up(it)
        if matches and all(matches):
            return "out" if stands_out else "probably data"
        return "probably out" if any(matches) and stands_out else None

    def _as_section_total(self, position: int, it: _Facts) -> RowDecision | None:
        """A heading that has its section's number of copies, and no other number."""
        if self.count is None or it.filled != {self.name, self.count}:
            return None
        below = (self.facts[n] for n in range(position + 1, len(self.facts)))
        section = [other.row for other in takewhile(lambda other: other.filled > it.filled, below)]
        if len(section) < 2 or not self.sums.is_sum(it.row, self.count, section):
            return None
        return "probably out" if _is_plural(it.label) else "probably data"

    def _labelled_total(self, it: _Facts, is_sparse: bool, ends_block: bool) -> RowDecision | None:
        matches = self._adds_up(it)
        # A card may be called Average, and its numbers may by chance be the mean of those above.
        is_total = it.kind == "total" or ends_block
        if is_total and (any(matches) if it.texts == 1 else matches and all(matches)):
            return "out"
        if it.texts == 1 and (it.label.endswith(":") or (is_sparse and is_total)):
            return "out"
        if it.texts == 1 and (ends_block or is_sparse):
            return "probably out"
        return "probably data" if it.kind == "total" or (matches and all(matches)) else None

    @cached_property
    def _are_named(self) -> bool:
        """Whether the table's rows have names, as a rule."""
        unnamed = [it for it in self.facts if not it.is_named and not it.is_all_empty_results]
        return len([it for it in unnamed if it.row.number < self._last_ordinary]) < len(
            self.ordinary
        )

    def _as_filler(self, it: _Facts) -> RowDecision | None:
        if it.is_named or not self.ordinary:
            return None
        blanks = len(self.full - it.filled - {self.name})
        is_trailing = it.row.number > self._last_ordinary
        if self.name is None:
            if not (it.is_all_empty_results and is_trailing and blanks):
                return None
            return "probably out" if blanks > 1 or self._trailing > 2 else "probably data"
        if not self._are_named:
            return None
        if it.is_all_empty_results:
            is_error = any(not looks_numeric(it.row.cells[column]) for column in it.filled)
            return "out" if blanks or is_error else "probably data"
        if is_trailing and blanks:
            return (
                "probably data"
                if self.count in it.filled and self._trailing < 2
                else "probably out"
            )
        return None

    @cached_property
    def _trailing(self) -> int:
        return sum(it.row.number > self._last_ordinary and not it.is_named for it in self.facts)

    def _lone(self, position: int, it: _Facts) -> tuple[Role, RowDecision] | None:
        if not self.ordinary or it.label in self._ordinary_labels:
            return None
        is_trailing = it.row.number > self._last_ordinary
        role: Role = "note" if is_trailing else "heading"
        if it.kind == "total":
            return "total", "out"
        if re.match(r"(?i)(notes?|todo|nb) ?:", it.label):
            return "note", "out"
        if self.name is not None and not it.is_named:
            return (role, "out") if self._are_named else None
        is_marked = bool(_DECORATED.fullmatch(it.label)) or (
            it.label.isupper() and len(it.label) > 3 and not self._labels_are_capitals
        )
        if (
            self._has_bare_pieces
            and not is_marked
            and not is_trailing
            and position not in self._gaps
        ):
            return None
        lacks_count = self.count in self.full
        if is_trailing:
            is_apart = self._last_gap > self._last_ordinary and it.row.number >= self._last_gap
            is_prose = len(it.label.split()) >= _SENTENCE_WORDS or ":" in it.label
            if is_apart:
                return role, "out" if is_marked or is_prose else "probably out"
            if (is_marked or is_prose) and lacks_count:
                return role, "probably out"
            return (role, "probably data") if lacks_count or is_prose else None
        is_apart = not self.sums.rows or position in self._gaps
        heads_rows = self._is_ordinary(self.facts[position + 1])
        names_a_group = heads_rows and self._names_a_group(it, self.facts[position + 1])
        if is_marked and (is_apart or lacks_count or self._has_sections):
            return role, "out"
        if names_a_group and self._has_sections:
            return role, "probably out" if self._has_lone_neighbours else "out"
        if (
            _DECORATED.fullmatch(it.label)
            or names_a_group
            or (heads_rows and position in self._gaps)
        ):
            return role, "probably out"
        if heads_rows and self._has_sections and lacks_count:
            return role, "probably out"
        return (role, "probably data") if is_marked or len(self.full) > 1 else None

    def _names_a_group(self, it: _Facts, below: _Facts) -> bool:
        is_repeated = fold(it.label) in map(fold, below.row.cells)
        return _is_plural(it.label) or is_repeated or bool(_SECTION_NAME.fullmatch(it.label))

    @cached_property
    def _has_bare_pieces(self) -> bool:
        """Whether every column may be blank, and plain names stand alone, as in a table of tags."""
        first = self.facts[0]
        if self.full != {self.name} or (first.is_lone and looks_like_a_heading(first.label)):
            return False
        lone = (it for it in self.facts if it.is_lone and it.is_named)
        return any(len(it.label.split()) < 3 and not looks_like_a_heading(it.label) for it in lone)

    @cached_property
    def _has_sections(self) -> bool:
        """Whether the table opens with a lone row, and has another that rows follow."""
        heads = [a for a, b in pairwise(self.facts) if a.is_lone and self._is_ordinary(b)]
        return self.facts[0].is_lone and len(heads) > 1

    @cached_property
    def _has_lone_neighbours(self) -> bool:
        """Whether two lone rows stand together among sparse ones, as pieces may and headings seldom do."""
        pairs = pairwise(it for it in self.facts if it.row.number <= self._last_ordinary)
        return self.full == {self.name} and any(a.is_lone and b.is_lone for a, b in pairs)

    @cached_property
    def _last_gap(self) -> int:
        """The number of the first row after the data that follows a blank line, or 0."""
        numbers = (self.facts[position].row.number for position in self._gaps)
        return min((number for number in numbers if number > self._last_ordinary), default=0)

    @cached_property
    def _ordinary_labels(self) -> set[str]:
        return {it.label for it in self.ordinary}

    @cached_property
    def _labels_are_capitals(self) -> bool:
        return 2 * sum(it.label.isupper() for it in self.ordinary) > len(self.ordinary)
