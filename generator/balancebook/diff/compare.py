"""What differs between two sets of records, and which differences are real."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from balancebook.core.stats.significance import change_between
from balancebook.diff.cells import CellEdit, cell_edits
from balancebook.diff.lines import LineEdit, has_lines, line_edit
from balancebook.diff.public import aligned, is_withheld
from balancebook.diff.records import FigureRecord, GameRecord, GoalRecord, piece_of
from balancebook.diff.renames import paired_games, renamed_analyses, under_new_names

# A goal's states, the gravest first.
GOAL_STATES = (
    "newly missed",
    "loosened",
    "deleted",
    "redefined",
    "now inconclusive",
    "fixed",
    "still missed",
    "tightened",
    "added",
    "moved",
    "unchanged",
)


@dataclass(frozen=True)
class GoalChange:
    id: str
    state: str
    before: GoalRecord | None
    after: GoalRecord | None
    has_moved: bool

    @property
    def goal(self) -> GoalRecord:
        goal = self.after or self.before
        assert goal
        return goal

    @property
    def is_also_loosened(self) -> bool:
        """A goal can be newly missed and loosened at once, and both are reported."""
        sides = self.before and self.after and _allows_more(self.before, self.after)
        return self.state == "newly missed" and bool(sides)

    @property
    def fails(self) -> bool:
        return self.state == "newly missed" and self.goal.level != "watch"


@dataclass(frozen=True)
class FigureChange:
    name: str
    before: FigureRecord | None
    after: FigureRecord | None

    @property
    def record(self) -> FigureRecord:
        record = self.after or self.before
        assert record
        return record

    @property
    def is_of_winning(self) -> bool:
        """Whether it says who wins."""
        return self.name.removeprefix(f"{self.record.analysis}.").partition("(")[0] in (
            "win",
            "share",
        )

    @property
    def state(self) -> str:
        if not self.before:
            return "added"
        return "moved" if self.after else "removed"


@dataclass(frozen=True)
class PieceChange:
    """Of a piece's edge, or a role's share of the wins."""

    piece: str
    title: str  # with the rest of its case
    figure: FigureChange
    is_real: bool


@dataclass
class GameChange:
    before: GameRecord | None
    after: GameRecord | None
    comparisons: int  # of estimates, in the whole diff
    goals: list[GoalChange] = field(default_factory=list)
    inputs: list[tuple[str, str | None, str | None]] = field(default_factory=list)
    cells: list[CellEdit] = field(default_factory=list)  # some of the inputs, cell by cell
    figures: list[FigureChange] = field(default_factory=list)
    # The edge of each piece that was edited, whether or not it moved, and then those that moved with it.
    pieces: list[PieceChange] = field(default_factory=list)
    unchanged: int = 0
    new_findings: list[str] = field(default_factory=list)
    gone_findings: list[str] = field(default_factory=list)
    variants: list[tuple[str, str, str]] = field(default_factory=list)
    renamed: dict[str, str] = field(
        default_factory=dict
    )  # each analysis's old name, by its new one

    @property
    def lines(self) -> list[LineEdit]:
        """Some of the inputs, line by line."""
        edits = (it for it in self.inputs if has_lines(*it) and not any(map(is_withheld, it[1:])))
        return [line_edit(key, old or "", new or "") for key, old, new in edits]

    @property
    def game(self) -> GameRecord:
        game = self.after or self.before
        assert game
        return game

    @property
    def has_effect(self) -> bool:
        """Whether the balance differs, as opposed to only the text of the design."""
        goals = any(g.has_moved or g.state not in ("unchanged", "still missed") for g in self.goals)
        variants = self.variants and any(key.startswith("variant.") for key, *_ in self.inputs)
        return bool(goals or variants or self.figures or self.new_findings or self.gone_findings)

    @property
    def state(self) -> str:
        if not self.before or not self.after:
            return "removed" if self.before else "added"
        if self.before.problems:
            return "failed"
        if self.before.id != self.after.id:
            return "renamed"
        if self.has_effect:
            return "changed"
        return "edited" if self.inputs or self.cells or self.renamed else "unchanged"


def compare(
    before: Sequence[GameRecord], after: Sequence[GameRecord], is_one_game: bool = False
) -> list[GameChange]:
    """Two files that the user has named are one game, however unlike they are."""
    same = {after[0].id: before[0]} if is_one_game else paired_games(before, after)
    pairs = list(_paired(before, after, same))
    comparisons = sum(
        any(side[name].value.interval for side in (old, new))
        for a, b, _ in pairs
        if a and b
        for old, new in ((a.figures, b.figures), (a.goals, b.goals))
        for name in old.keys() & new.keys()
    )
    return [replace(_game(a, b, comparisons), renamed=renamed) for a, b, renamed in pairs]


def _is_only_comments(key: str, before: str | None, after: str | None) -> bool:
    return has_lines(key, before, after) and not line_edit(key, before or "", after or "").lines


def _paired(
    before: Sequence[GameRecord], after: Sequence[GameRecord], same: dict[str, GameRecord]
) -> Iterator[tuple[GameRecord | None, GameRecord | None, dict[str, str]]]:
    """Each pair has its renamed analyses too."""
    for game in after:
        old = same.get(game.id)
        renamed = renamed_analyses(old, game) if old else {}
        yield old and under_new_names(old, renamed), game, renamed
    kept = {it.id for it in same.values()}
    yield from ((game, None, {}) for game in before if game.id not in kept)


def _game(before: GameRecord | None, after: GameRecord | None, comparisons: int) -> GameChange:
    change = GameChange(before, after, comparisons)
    old, new = (side.goals if side else {} for side in (before, after))
    goals = (_goal(name, old.get(name), new.get(name), comparisons) for name in {**new, **old})
    change.goals = sorted(goals, key=lambda goal: GOAL_STATES.index(goal.state))
    if not before or not after or before.problems:
        return change
    if before.inputs and after.inputs:
        _edits(change, *aligned(before, after))
    _figures(change, before, after, comparisons)
    _pieces(change, before, after)
    # If no figure of a simulated analysis really moved, a finding that came or went there is noise.
    noisy = {
        r.analysis for side in (before, after) for r in side.figures.values() if r.value.interval
    }
    noisy -= {figure.record.analysis for figure in change.figures}

    def only_in(one: GameRecord, other: GameRecord) -> list[str]:
        keys = (key for key in one.findings if key not in other.findings)
        return [one.findings[key] for key in keys if key.partition(":")[0] not in noisy]

    change.new_findings = only_in(after, before)
    change.gone_findings = only_in(before, after)
    tallies = ((name, before.variants.get(name, now), now) for name, now in after.variants.items())
    change.variants = [tally for tally in tallies if tally[1] != tally[2]]
    return change


def _edits(change: GameChange, before: GameRecord, after: GameRecord) -> None:
    keys = {**before.inputs, **after.inputs}
    edits = ((key, before.inputs.get(key), after.inputs.get(key)) for key in keys)
    change.inputs = [edit for edit in edits if edit[1] != edit[2] and not _is_only_comments(*edit)]
    change.cells = list(cell_edits(before.cells, after.cells))


def _figures(change: GameChange, before: GameRecord, after: GameRecord, comparisons: int) -> None:
    for name in {**after.figures, **before.figures}:
        old = before.figures.get(name)
        new = after.figures.get(name)
        roles = {record.role for record in (old, new) if record}
        if "arbitrary" in roles or roles == {"redundant"}:
            continue
        if old and new:
            is_reshaped = old.shape and new.shape and old.shape != new.shape
            if not is_reshaped and not change_between(old.value, new.value, comparisons).is_real:
                change.unchanged += 1
                continue
        elif all(record.value.number is None for record in (old, new) if record):
            continue
        change.figures.append(FigureChange(name, old, new))
    change.figures.sort(
        key=lambda f: (
            f.state != "moved",
            not f.is_of_winning,
            not f.record.headline,
            "random" in f.record.case,
            -_size(f),
        )
    )


def _pieces(change: GameChange, before: GameRecord, after: GameRecord) -> None:
    """An edited piece is where a change was looked for, so it need not stand out among all the figures."""
    keys = [key for key, *_ in change.inputs if key.startswith("components.")]
    rows = {it.row for it in change.cells if it.table.startswith("components.")}
    moved = {it.name for it in change.figures if it.state == "moved"}
    edited = []
    others = []
    for name, record in after.figures.items():
        piece, title = piece_of(name, record)
        if not piece or name not in before.figures or record.value.number is None:
            continue
        found = PieceChange(piece, title, FigureChange(name, before.figures[name], record), True)
        if piece in rows or any(f"[{piece}]" in it or f".set.{piece}." in it for it in keys):
            edited.append(found)
        elif name in moved:
            others.append(found)
    for it in edited:
        old, new = (side.figures[it.figure.name].value for side in (before, after))
        change.pieces.append(replace(it, is_real=change_between(old, new, len(edited)).is_real))
    change.pieces.sort(key=lambda it: -_size(it.figure))
    change.pieces += sorted(others, key=lambda it: -_size(it.figure))
    first = {it.figure.name: it.figure for it in change.pieces if it.is_real}
    change.unchanged -= len(first.keys() - {it.name for it in change.figures})
    change.figures = [*first.values(), *(it for it in change.figures if it.name not in first)]


def _size(change: FigureChange) -> float:
    """How far a figure moved, for sorting: absolutely for a chance, and relatively for a number."""
    if not change.before or not change.after:
        return 0
    before = change.before.value
    after = change.after.value
    if before.number is None or after.number is None:
        return 1
    scale = 2 * max(abs(float(before)), abs(float(after))) if change.after.unit == "number" else 1
    return abs(float(after) - float(before)) / (scale or 1)


def _goal(
    name: str, before: GoalRecord | None, after: GoalRecord | None, comparisons: int
) -> GoalChange:
    if not after:
        return GoalChange(name, "deleted", before, after, has_moved=True)
    if not before:
        state = "newly missed" if after.status == "missed" else "added"
        return GoalChange(name, state, before, after, has_moved=True)
    moved = change_between(before.value, after.value, comparisons).is_real
    if after.status == "missed" and (
        before.status != "missed" or _is_stricter_level(before, after)
    ):
        state = "newly missed"
    elif (before.expression, before.bound_expressions) != (
        after.expression,
        after.bound_expressions,
    ):
        state = "redefined"
    elif _allows_more(before, after) or _was_let_off(before, after, moved):
        state = "loosened"
    elif after.status == "missed":
        state = "still missed"
    elif after.status == "met" and (before.status == "missed" or before.doubt):
        state = "fixed"
    elif (after.doubt and not before.doubt) or (
        after.status == "inconclusive"
        and before.status != "inconclusive"
        and (moved or before.status == "missed" or _was_asked_differently(before, after))
    ):
        state = "now inconclusive"
    elif _allows_more(after, before):
        state = "tightened"
    else:
        state = "moved" if moved else "unchanged"
    return GoalChange(name, state, before, after, moved)


def _was_let_off(before: GoalRecord, after: GoalRecord, moved: bool) -> bool:
    """No longer missed, but by dropping the hard cases, or because only its bound moved."""
    is_excused = after.cases < before.cases or (not moved and before.target != after.target)
    return before.status == "missed" and after.status != "missed" and is_excused


def _is_stricter_level(before: GoalRecord, after: GoalRecord) -> bool:
    return before.level == "watch" and after.level != "watch"


def _was_asked_differently(before: GoalRecord, after: GoalRecord) -> bool:
    """Whether the target or the trials changed. If not, only chance moved the interval."""
    return (before.target, before.value.trials) != (after.target, after.value.trials)


def _allows_more(before: GoalRecord, after: GoalRecord) -> bool:
    follows = (before.bound_expressions or "\n").split("\n", 1)
    is_judged = before.value.number is not None and after.value.number is not None
    lower = before.min is not None and (after.min is None or after.min < before.min)
    higher = before.max is not None and (after.max is None or after.max > before.max)
    wider = is_judged and ((lower and not follows[0]) or (higher and not follows[1]))
    return wider or _is_stricter_level(after, before) or before.trend not in ("", after.trend)
