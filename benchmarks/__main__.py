"""Run the named benchmarks, or all, and print a table. Exits 1 if a target is missed."""

import sys
from importlib import import_module

NAMES = (
    "split",
    "matrix",
    "chance",
    "territory",
    "games",
    "large_games",
    "boards",
    "strength",
    "faults",
    "tuning",
    "commands",
    "drafting",
    "cluster",
)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        raise SystemExit(f"no benchmark {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    print("| Job | Balancebook | Against | Ratio | Target |\n|---|---|---|---|---|")
    met = True
    for name in names or NAMES:
        for result in import_module(f"benchmarks.{name}").run():
            target = result.target + ("" if result.met else " MISSED")
            cells = (result.job, result.ours, result.peer, result.ratio, target)
            print(f"| {' | '.join(cells)} |", flush=True)
            met &= result.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
