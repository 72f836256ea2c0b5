"""For developers: print the program of each game in a design. It is no `balancebook` command."""

import sys
from pathlib import Path

from balancebook.engines.games.program.disassembler import disassemble
from balancebook.kinds.game.spec import GameSpec
from balancebook.study.questions import open_design, problems_of


def main(file: Path) -> None:
    design = open_design(file, None, {})
    if design.problems:
        sys.exit("\n".join(map(str, problems_of(design))))
    for name, analysis in design.analyses.items():
        if isinstance(spec := analysis.specs[0][1], GameSpec):
            print(f"; analysis.{name}\n{disassemble(spec.program)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
