"""Run the commands as a designer would, in a temporary folder."""

import json
import subprocess
from dataclasses import dataclass

import pytest

from balancebook.cli.app import run


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Designer:
    """Someone with a folder of designs and a terminal."""

    def __init__(self, root, capsys):
        self.root, self.capsys = root, capsys

    def write(self, content, name="designs/game.toml"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def run(self, *arguments):
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        return Done(stopped.value.code, *self.capsys.readouterr())

    def figures(self, design, *arguments):
        done = self.run("eval", self.write(design), *arguments, "--json")
        assert done.status == 0, done.err
        return done.json

    def exact(self, design, *arguments):
        return [figure["exact"] for figure in self.figures(design, *arguments)]

    def checked(self, design):
        self.write(design)
        done = self.run("check", "--json")
        assert done.status in (0, 1), done.err
        return done.json["games"][0]

    def findings(self, design):
        return " ".join(finding["text"] for finding in self.checked(design)["findings"])

    def errors(self, design):
        self.write(design)
        done = self.run("check")
        assert (done.status, done.out) == (2, ""), done.err
        return [line[7:] for line in done.err.splitlines() if line.startswith("error: ")]

    def build(self, *arguments):
        done = self.run("build", *arguments)
        assert done.status == 0, done.err
        return done

    def git(self, *arguments, folder=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder or self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-m", "Edit")

    def snapshot(self, *folders):
        files = (file for folder in folders for file in (self.root / folder).rglob("*"))
        return {file.relative_to(self.root): file.read_bytes() for file in files if file.is_file()}
