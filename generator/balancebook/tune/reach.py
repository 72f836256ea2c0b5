"""Which analyses a change to a param or a cell can reach."""

import re
from collections.abc import Iterable, Mapping

from balancebook import kinds
from balancebook.language.objects import field_among
from balancebook.study.files.tables import section, without_prose
from balancebook.study.load.components.cells import TunedCell
from balancebook.study.load.components.pieces import PARTS
from balancebook.study.load.design import Design
from balancebook.study.scope import mentions, strings_in


def names_reaching(
    design: Design, names: Iterable[str], cells: Mapping[str, TunedCell]
) -> dict[str, list[str]]:
    """For each analysis, those of the varied names that could change it, even through another."""
    names = list(names)
    found = {}
    for analysis in section(design.tables, "analysis"):
        reach = _DependencyFinder(design, analysis)
        found[analysis] = [
            it for it in names if (reach.of_cell(cells[it]) if it in cells else reach.of_name(it))
        ]
    for analysis, sources in design.needs.items():
        reached = {it for each in (analysis, *sources) for it in found[each]}
        found[analysis] = [it for it in names if it in reached]
    return found


class _DependencyFinder:
    def __init__(self, design: Design, analysis: str) -> None:
        self.design = design
        self.table = without_prose(design.tables["analysis"][analysis])
        specs = design.analyses[analysis].specs if analysis in design.analyses else ()
        self.used = mentions(self.table).union(
            name.strip() for _, it in specs for name in it.also_reads
        )
        self.is_unknown = "file" in self.table or not specs
        self._columns: dict[tuple[str, str], bool] = {}

    def of_name(self, name: str) -> bool:
        return self.is_unknown or not self.used.isdisjoint(self.design.scope.depending_on([name]))

    def of_cell(self, cell: TunedCell) -> bool:
        if (key := (cell.component, cell.field)) not in self._columns:
            self._columns[key] = self.of_name(cell.component) and self._may_read(*key)
        return self._columns[key]

    def _may_read(self, owner: str, field: str) -> bool:
        scope = self.design.scope
        component = self.design.components[owner]
        derived = scope.depending_on([owner]) - {owner}
        if (
            self.is_unknown
            or not kinds.find(self.table["kind"]).Spec.READS_NAMED_FIELDS
            or not derived.isdisjoint(scope.components)
        ):
            return True
        texts = strings_in(
            [self.table, component.table.where, [scope.definitions[it].raw for it in derived]]
        )
        named = {*PARTS, *(word for _, text in texts for word in re.findall(r"\w+", text))}
        same_column = component.fields_by_column[field]
        return any(field_among(word, same_column) for word in named)
