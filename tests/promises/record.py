"""Record what a release gives, for `test_releases.py` to hold later code to.

    .venv/bin/python tests/promises/record.py VERSION

Run it at the release's commit. It fills `tests/promises/VERSION/`, which is never edited afterward.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomlkit

from balancebook.diff.records import record_of
from balancebook.study.games import Game, study_games
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# For each diff: the example, and the params that are edited in a copy of it.
EDITS = {
    "blaggards": {"tens": 1},
    "food-gold-meeples": {"mine_gold": 1},
    "dollar-auction": {"budget": 30},
}
# Tuning this one trains learners for minutes.
NOT_TUNED = ("draft",)


def balancebook(folder, *arguments):
    command = [sys.executable, "-m", "balancebook", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done


def copy_examples(folder):
    designs = folder / "designs"
    shutil.copytree(ROOT / "designs", designs)
    for example in ROOT.glob("generator/balancebook/kinds/*/example.toml"):
        shutil.copy(example, designs / f"kind-{example.parent.name}.toml")
    for name in ("big-hoard.toml", "classic-dots.toml"):
        shutil.copy(ROOT / "tests/examples" / name, designs)
    for name in ("bluff.toml", "keep-dice.toml", "noughts.toml"):
        shutil.copy(ROOT / "tests/games" / name, designs)
    (folder / "edited").mkdir()
    for name, params in EDITS.items():
        design = tomlkit.parse((designs / f"{name}.toml").read_text(encoding="utf-8"))
        design["params"].update(params)
        (folder / f"edited/{name}.toml").write_text(tomlkit.dumps(design), encoding="utf-8")


def calls(folder):
    """A name for each call, with its arguments. `eval` is asked for every figure."""
    yield "check", ["check", "--json"]
    for name in EDITS:
        files = [f"designs/{name}.toml", f"edited/{name}.toml"]
        yield f"diff-{name}", ["diff", *files, "--format", "json"]
    yield "diff-unrelated", ["diff", "designs/race.toml", "designs/dice.toml", "--format", "json"]
    runner = Runner(Cache(folder / ".balancebook/cache"))
    for game in study_games(sorted(folder.glob("designs/*.toml")), runner, pages=False):
        file = f"designs/{game.id}.toml"
        if game.study.design.tune_ranges and game.id not in NOT_TUNED:
            yield f"tune-{game.id}", ["tune", file, "--json"]
        yield f"eval-{game.id}", ["eval", file, "--json", *record_of(game).figures]
        for study in game.variants:
            variant, figures = study.design.variant, record_of(Game("", study, (), ())).figures
            yield (
                f"eval-{game.id}-{variant}",
                ["eval", file, "--json", "--variant", variant, *figures],
            )


def compact(output):
    """A long list has one item on each line."""
    if isinstance(output, dict):
        return json.dumps(output, indent=1, ensure_ascii=False)
    lines = (json.dumps(item, separators=(",", ":"), ensure_ascii=False) for item in output)
    return "[\n" + ",\n".join(lines) + "\n]"


def main(version):
    release = HERE / version
    copy_examples(release / "examples")
    # Inside this repository, `init` would write its workflows at the top.
    with tempfile.TemporaryDirectory() as temporary:
        source = "https://example.invalid/balancebook.git"
        balancebook(temporary, "init", "starter", "--source", source)
        shutil.copytree(Path(temporary, "starter"), release / "starter")
    (release / "starter/design.schema.json").unlink()
    (release / "calls").mkdir()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(release / "examples", Path(temporary, "examples")))
        for name, arguments in calls(folder):
            done = balancebook(folder, *arguments)
            text = (
                f'{{"arguments": {json.dumps(arguments, ensure_ascii=False)},\n'
                f'"status": {done.returncode},\n"output": {compact(json.loads(done.stdout))}}}\n'
            )
            (release / f"calls/{name}.json").write_text(text, encoding="utf-8")
        balancebook(folder, "build")
        pages = sorted(it.relative_to(folder / "build") for it in folder.glob("build/**/*.html"))
        (release / "pages.txt").write_text("".join(f"{page.as_posix()}\n" for page in pages))


if __name__ == "__main__":
    main(sys.argv[1])
