"""Find and check the figures that an expression names, before any is computed."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from balancebook.core.errors import DesignError, closest, listing, refuse, suggest
from balancebook.core.stats.distribution import STATISTICS
from balancebook.kinds.kind import FigureAxes
from balancebook.language import syntax
from balancebook.language.checking import types
from balancebook.language.checking.typecheck import TypeChecker
from balancebook.language.evaluator import is_standard_die
from balancebook.language.functions import reducer_of, traits_of
from balancebook.language.syntax import Node
from balancebook.study.scope import DesignScope

# For each analysis, its figures' axes. None where the analysis is too broken to say.
Catalogue = Mapping[str, FigureAxes | None]


@dataclass(frozen=True)
class Reference:
    """`analysis.figure(axis=...).statistic(argument)`"""

    analysis: str
    figure: str
    axes: tuple[tuple[str, Node], ...] = ()
    statistic: str = ""
    argument: Node | None = None

    @property
    def name(self) -> str:
        return f"{self.analysis}.{self.figure}"

    @property
    def parts(self) -> list[Node]:
        return [node for _, node in self.axes] + ([self.argument] if self.argument else [])


@dataclass(frozen=True)
class Expression:
    """An expression that may read figures."""

    source: str
    tree: Node
    references: tuple[Reference, ...]
    free_axes: tuple[str, ...]


def as_reference(node: Node, catalogue: Catalogue) -> Reference | None:
    steps: list[syntax.Field | syntax.Call] = []
    while isinstance(node, syntax.Field | syntax.Call):
        steps.insert(0, node)
        node = node.owner if isinstance(node, syntax.Field) else node.target
    if not isinstance(node, syntax.Name) or node.name not in catalogue:
        return None
    analysis = node.name
    if steps and isinstance(steps[0], syntax.Call):
        return None  # a function with an analysis's name
    if not steps or not isinstance(first := steps.pop(0), syntax.Field):
        figures = listing(f"{analysis}.{name}" for name in catalogue[analysis] or ())
        raise refuse(f"`{analysis}` is an analysis", f"name one of its figures: {figures}")
    axes: tuple[tuple[str, Node], ...] = ()
    if steps and isinstance(call := steps[0], syntax.Call):
        if call.arguments:
            names = (catalogue[analysis] or {}).get(first.name, ("axis",))
            usage = f"{analysis}.{first.name}({', '.join(f'{name}=...' for name in names)})"
            raise refuse("a figure's axes must be named", f"write `{usage}`")
        axes = call.named
        steps = steps[1:]
    return Reference(analysis, first.name, axes, *_statistic(steps))


def _statistic(steps: list[syntax.Field | syntax.Call]) -> tuple[str, Node | None]:
    if not steps:
        return "", None
    name = steps[0].name if isinstance(steps[0], syntax.Field) else ""
    if name not in STATISTICS:
        raise refuse(f"a figure has no `.{name}`", suggest(name, STATISTICS))
    keyword = STATISTICS[name]
    match steps[1:]:
        case [] | [syntax.Call(_, (), ())] if keyword is None:
            return name, None
        case [syntax.Call(_, (argument,), ())] if keyword:
            return name, argument
        case [syntax.Call(_, (), ((given, argument),))] if given == keyword:
            return name, argument
    usage = f".{name}({keyword}=...)" if keyword else f".{name}"
    raise refuse(f"`.{name}` has the wrong arguments", f"write `{usage}`, after the figure's axes")


def is_reduction(node: Node) -> bool:
    return reducer_of(node) is not None and traits_of(node).reduces_axes


def open_references(node: Node, catalogue: Catalogue) -> Iterator[Reference]:
    """The figures whose unnamed axes are not used up by `min`, `max`, `sum` or `mean`."""
    if reference := as_reference(node, catalogue):
        yield reference
    elif not is_reduction(node):
        for child in syntax.children(node):
            yield from open_references(child, catalogue)


def unnamed_axes(node: Node, catalogue: Catalogue) -> tuple[str, ...]:
    axes = (
        axis
        for reference in open_references(node, catalogue)
        for axis in (catalogue[reference.analysis] or {}).get(reference.figure, ())
        if axis not in dict(reference.axes)
    )
    return tuple(dict.fromkeys(axes))


class _FigureChecker(TypeChecker):
    """Checks each reference to a figure against the catalogue, and collects them."""

    def __init__(self, scope: DesignScope, catalogue: Catalogue) -> None:
        super().__init__(lambda name: scope.type_of(name, catalogue))
        self.names = scope.names
        self.catalogue = catalogue
        self.references: list[Reference] = []

    def check(self, node: Node) -> types.Type:
        try:
            if reference := as_reference(node, self.catalogue):
                self.references.append(reference)
                _check(reference, self.catalogue)
                _check_quotes(reference, self.names)
        except DesignError as error:
            self.errors.record(error)
            return types.UNKNOWN
        if reference:
            for part in reference.parts:
                self.check(part)
            return types.NUMBER
        if isinstance(node, syntax.Call):
            if _calls_unknown_owner(node, {*self.names, *self.catalogue}):
                return self.check_parts_only(node)
        return super().check(node)


def read_expression(
    source: str, scope: DesignScope, catalogue: Catalogue, *, every_axis: bool
) -> Expression:
    """With `every_axis`, it is an error to leave any of a figure's axes unnamed."""
    return checked_expression(source, scope.parsed(source), scope, catalogue, every_axis)


def checked_expression(
    source: str, tree: Node, scope: DesignScope, catalogue: Catalogue, every_axis: bool
) -> Expression:
    checker = _FigureChecker(scope, catalogue)
    _check_reads_no_axis(tree, scope, catalogue)
    scope.run_check(checker, source, tree)
    if every_axis:
        _need_every_axis(tree, catalogue)
    return Expression(source, tree, tuple(checker.references), unnamed_axes(tree, catalogue))


def _check_reads_no_axis(tree: Node, scope: DesignScope, catalogue: Catalogue) -> None:
    """The usual hint is to define a param, which would not follow the sweep."""
    unknown = [
        name
        for name in syntax.names_in(tree)
        if name not in scope.names and name not in catalogue and not is_standard_die(name)
    ]
    for node in syntax.walk(tree):
        if isinstance(node, syntax.Field) and isinstance(node.owner, syntax.Name):
            axes = (catalogue.get(node.owner.name) or {}).get(node.name, ())
            if name := next((it for it in unknown if it in axes), None):
                figure = f"{node.owner.name}.{node.name}"
                raise refuse(
                    f"`{name}` has several values in `{figure}`, and cannot be read here",
                    f"write this once for each value: name it, as in `{figure}({name}=...)`, "
                    f"and put the value itself in place of `{name}`",
                )


def _calls_unknown_owner(call: syntax.Call, known: Collection[str]) -> bool:
    """In `chest.win(...)` the mistake is the name `chest`, which is reported by itself."""
    is_field = isinstance(call.target, syntax.Field)
    return is_field and any(name not in known for name in syntax.names_in(call.target))


def _check(reference: Reference, catalogue: Catalogue) -> None:
    if (figures := catalogue[reference.analysis]) is None:
        raise DesignError
    if reference.figure not in figures:
        message = f"`{reference.analysis}` has no figure `{reference.figure}`"
        raise refuse(message, suggest(reference.figure, figures))
    axes = figures[reference.figure]
    for axis, _ in reference.axes:
        if axis not in axes:
            hint = suggest(axis, axes) or "it has none, so remove the brackets"
            raise refuse(f"`{reference.name}` has no axis `{axis}`", hint)
    for part in reference.parts:
        _need_every_axis(part, catalogue)


def _check_quotes(reference: Reference, names: Collection[str]) -> None:
    for axis, node in reference.axes:
        if isinstance(node, syntax.Name) and node.name not in names:
            meant = closest(node.name, names, cutoff=0.75)
            hint = (
                f"did you mean `{meant}`?"
                if meant
                else f"text needs quotes: `{axis}='{node.name}'`"
            )
            raise refuse(f"unknown name `{node.name}`", hint)


def _need_every_axis(tree: Node, catalogue: Catalogue) -> None:
    if axes := unnamed_axes(tree, catalogue):
        raise refuse(
            f"this has a value for each {' and '.join(f'`{axis}`' for axis in axes)}",
            f"name one, as in `({axes[0]}=...)`, or reduce it with `min`, `max`, `sum` or `mean`",
        )
