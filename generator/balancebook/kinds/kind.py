"""What every kind provides: a Spec for its keys, and a function from that to a Report."""

import random
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, WithJsonSchema

from balancebook.core import limits, words
from balancebook.core.errors import Problem
from balancebook.core.figure import Axis, Cell, Figure, Place
from balancebook.core.inexact import Inexact
from balancebook.core.live_text import FilledNotes
from balancebook.core.report import Playable, Report
from balancebook.core.stats.resampling import REPLICAS
from balancebook.core.validation import StrictTable
from balancebook.core.value import Unit, Unsettled
from balancebook.kinds.fields import RANGE_SCHEMA, Captions, Whole, between
from balancebook.language.objects import Object
from balancebook.sheets.reading import Reading

if TYPE_CHECKING:
    from balancebook.engines.cluster import Cluster
    from balancebook.engines.trials import Trials

FigureAxes = Mapping[str, tuple[str, ...]]
_PILOT_TRIALS = 2_000
DRAFT = Fraction(1, 10)  # of the trials and the training
_FEWEST_IN_A_DRAFT = 100


class Slip(NamedTuple):
    """Text that is compared with pieces which never have it."""

    text: str
    problem: Problem
    meant: str  # the text that it is almost certainly a slip for, if any


class Spec(StrictTable):
    """An analysis with every expression worked out. Excluded fields are not in its cache key."""

    FIGURES: ClassVar[FigureAxes] = {}
    # For each inner table ("" is the analysis's own): groups of keys that exclude each other.
    # A variant that sets a key in one group removes the design's keys in the others.
    ALTERNATIVES: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # Whether it reads only those fields of a piece that its expressions name.
    READS_NAMED_FIELDS: ClassVar[bool] = False
    # Whether its report has `pilots` on request, for when `pilot` has no quick version to give.
    GIVES_PILOTS: ClassVar[bool] = False

    kind: str = Field(description="The kind of question.")
    title: str = Field("", exclude=True, description="The question, in plain text.")
    notes: str = Field("", exclude=True, description="Markdown, with {{ live figures }}.")
    answer: str = Field("", exclude=True, description="Your own answer, with {{ live figures }}.")
    headline: str = Field("", exclude=True, description="The figure that the title asks about.")
    labels: Captions = Field({}, description="What the page calls each ask and swept name.")
    sweep: Annotated[
        dict[str, Any], WithJsonSchema({"type": "object", "additionalProperties": RANGE_SCHEMA})
    ] = Field({}, exclude=True, description="Run for every combination of these ranges.")

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        """Each figure's axes, from the table as written, so that goals can be checked at once."""
        return cls.FIGURES

    @property
    def more_axes(self) -> FigureAxes:
        """Axes that the table as written cannot show. They come first."""
        return {}

    def caption(self, name: str) -> words.Caption:
        return self.labels.get(name, words.NO_CAPTION)

    @property
    def log_columns(self) -> Mapping[str, tuple[str, ...]]:
        """What a playtester should write down to check it: each heading, with the words for it."""
        return {}

    def warnings(self) -> list[Problem]:
        return []

    def slips(self) -> list[Slip]:
        """Those in text that is not one expression, which the design's own check cannot read."""
        return []

    @property
    def splits_into_jobs(self) -> bool:
        """Whether it gives a cluster its work in parts, where other Specs are sent whole."""
        return False

    @property
    def lineage(self) -> Hashable:
        """If it is not None, work on this may start from that on another Spec with the same."""
        return None

    def pilot(self, number: int) -> Self | None:
        """A quick version with other luck, whose estimates err together as this one's do."""
        return None

    def drafted(self) -> Self:
        """With about a tenth of the work, or itself if it estimates nothing."""
        return self

    def hurried(self, bot: str) -> Self:
        """A quicker version, for trying out a small change to a piece that this bot judged."""
        return self

    @property
    def also_reads(self) -> Mapping[str, Object]:
        """The params and components that it reads, and that none of its fields holds."""
        return {}

    @property
    def also_reads_fields(self) -> Collection[str]:
        """The fields of pieces that it reads, besides those that its expressions name."""
        return ()

    @property
    def shows_faces(self) -> bool:
        """Whether its page shows each card's `face`, or else its `text`."""
        return False

    @property
    def instructions(self) -> FilledNotes | None:
        """Its `how_to_play`, if it has that key."""
        return getattr(self, "how_to_play", None)

    def playable(self, analysed: Playable) -> Playable:
        """Its report's, with whatever needs no analysis."""
        return analysed

    @property
    def stands_for(self) -> Mapping[str, Collection[Object]]:
        """All that each name which the kind supplies, such as `row`, may be."""
        return {}

    @property
    def reading(self) -> Reading | None:
        """What was made of the table file that it names."""
        return None


def names_under(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    """The names in one of an analysis's tables, which may not have been validated yet."""
    return tuple(table[key]) if isinstance(table.get(key), dict) else ()


class ChanceSpec(Spec):
    method: Literal["auto", "exact", "simulate"] = Field(
        "auto", description="`auto` takes the best method that fits a budget of work."
    )
    trials: Annotated[Whole, between(1, limits.TRIALS)] = Field(
        100_000, description="How many times to play, when simulating."
    )
    seed: Annotated[Whole, between(0, 2**63 - 1)] = Field(
        0, description="Change it to draw other random numbers."
    )

    def drafted(self) -> Self:
        trials = max(int(self.trials * DRAFT), min(self.trials, _FEWEST_IN_A_DRAFT))
        return self.model_copy(update={"trials": trials})

    def pilot(self, number: int) -> Self | None:
        trials = min(self.trials or _PILOT_TRIALS, _PILOT_TRIALS)
        seed = random.Random(f"pilot {number} of {self.seed}").getrandbits(32)
        return self.model_copy(update={"method": "simulate", "trials": trials, "seed": seed})


@dataclass(frozen=True)
class Request:
    """How much of a report is needed. A kind skips the work for the rest."""

    figures: frozenset[str] | None = None  # None: all, with the answer and the findings
    page: bool = False  # charts, tables and the rest of a page too
    pilots: bool = False  # in place of the figures themselves
    standings: bool = False  # likewise, for the pieces that those figures are about
    # For the runner: if the figures must be computed, cache a page from the same work.
    page_later: bool = False
    stops_at_the_outline: bool = False  # a page without its kind's follow-up

    def wants(self, *figures: str) -> bool:
        return self.figures is None or not self.figures.isdisjoint(figures)


@dataclass(frozen=True)
class Context:
    analysis_id: str  # with the seed, it picks the random numbers
    request: Request
    workers: int = 1
    on_progress: Callable[[float], None] = lambda share: None
    effort: list[float] = field(default_factory=list)
    inexact: Inexact | None = None  # set if it read figures that are not exact
    # `tune` keeps this from one candidate to the next, for a kind to reuse parts of its work.
    memo: dict[Any, Any] | None = None
    # The Spec whose learners this one's start from, then the one that those started from, and so on.
    origins: tuple[Spec, ...] = ()
    # Gives the text that is kept under a key, or else makes it and keeps it.
    keep: Callable[[str, Callable[[], str]], str] = lambda key, make: make()
    cluster: "Cluster | None" = None  # for a kind that splits its work into jobs

    def allowing_for_inputs(self, figures: dict[str, Figure]) -> dict[str, Figure]:
        return self.inexact.applied(figures) if self.inexact else figures

    def charge(self, operations: float) -> None:
        """Say how much work was done, in steps of about a microsecond, so that repeats can be budgeted."""
        self.effort.append(operations)

    def trials(self, spec: ChanceSpec, count: int | None = None) -> "Trials":
        from balancebook.engines.trials import Trials  # a cached run never loads NumPy

        return Trials(
            count or spec.trials, spec.seed, self.analysis_id, self.workers, self.on_progress
        )


FollowUp = Callable[[Any, Context, Report], Report]


@dataclass(frozen=True)
class Kind:
    name: str
    Spec: type[Spec]
    analyse: Callable[[Any, Context], Report]
    is_slow_to_start: bool = False
    has_sections_in_a_sweep: bool = False  # other kinds' cases show just their exhibits
    allows_for_inputs: bool = False  # `analyse` does that itself, so that its sentences can
    # Adds to a page the slow sections that need only the Spec and the report. Only `build` runs it.
    follow_up: FollowUp | None = None

    def report(self, spec: Any, context: Context, outline: Report | None = None) -> Report:
        """`outline` is the report without the sections of `follow_up`, if that is known."""
        report = outline or self._outline(spec, context)
        if not context.request.page or context.request.stops_at_the_outline or not self.follow_up:
            return report
        # Repeating the figures does not repeat these, so their effort is not counted.
        return self.follow_up(spec, replace(context, effort=[]), report)

    def _outline(self, spec: Any, context: Context) -> Report:
        report = self.analyse(spec, context)
        if not self.allows_for_inputs and context.inexact:
            report = replace(report, figures=context.allowing_for_inputs(report.figures))
        report = _with_doubts(report)
        if not context.inexact or not context.inexact.sampling:
            return report
        sources = words.series([f"“{name}”" for name in context.inexact.sources])
        caution = f"This rests on estimates from {sources}, so all its numbers are estimates."
        method = (
            f"It was worked out {REPLICAS} more times, with the estimates from {sources} moved as "
            "luck might have moved them. The intervals allow for the spread of those results."
        )
        findings = (
            it
            for it in report.findings
            if self.allows_for_inputs or it.key in context.inexact.steady
        )
        rules = (*report.rules, caution)
        methods = (*report.method, method)
        return replace(report, findings=tuple(findings), rules=rules, method=methods)


def _with_doubts(report: Report) -> Report:
    """Each doubtful warning goes with the figures that it affects, to whatever reads them."""
    figures = dict(report.figures)
    for warning in (it for it in report.warnings if it.is_doubtful):
        for name in figures.keys() & (warning.affects or figures):
            figures[name] = figures[name].doubted(
                Unsettled(warning.message, warning.hint, is_a_guess=True)
            )
    return replace(report, figures=figures)


# For each figure: its title, its unit, and how to work out its cells.
Recipes = Mapping[str, tuple[str, Unit, Callable[[], dict[Place, Cell]]]]


def make_figures(
    recipes: Recipes, declared: FigureAxes, axes: Iterable[Axis], request: Request
) -> dict[str, Figure]:
    """Work out only the figures that are wanted."""
    named = {axis.name: axis for axis in axes}
    return {
        name: Figure(title, unit, tuple(named[axis] for axis in declared[name]), cells())
        for name, (title, unit, cells) in recipes.items()
        if request.wants(name)
    }


def lazy_analyse(module: str) -> Callable[[Any, Context], Report]:
    """A module's `analyse`, imported when first called: a cached run then never loads NumPy."""

    def analyse(spec: Any, context: Context) -> Report:
        report: Report = import_module(module).analyse(spec, context)
        return report

    return analyse


def lazy_follow_up(module: str) -> FollowUp:
    """The same for a module's `follow_up`."""

    def follow_up(spec: Any, context: Context, outline: Report) -> Report:
        report: Report = import_module(module).follow_up(spec, context, outline)
        return report

    return follow_up
