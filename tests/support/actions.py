"""Runs a workflow's steps in order, as GitHub Actions documents them, against `support.github`.

Balancebook's commands really run. GitHub's own actions are imitated, and `pip install` is only checked.
"""

import json
import os
import re
import shlex
import tempfile
from functools import reduce
from itertools import count
from pathlib import Path

import pytest
import yaml

from support.github import FINAL

_RUN_IDS = count(1)


def evaluate(expression, context):
    def python(match):
        word = match[0]
        if word[0] == "'" or word == "!=":
            return word
        if word in (
            operators := {"&&": " and ", "||": " or ", "!": " not ", "cancelled()": "False"}
        ):
            return operators[word]
        return repr(reduce(lambda it, key: it[key], word.split("."), context))

    bare = expression.removeprefix("${{").removesuffix("}}")
    return eval(re.sub(r"'[^']*'|!=|&&|\|\||!|cancelled\(\)|[a-z][\w.-]*", python, bare).strip())


def filled(table, context):
    def value(match):
        return str(evaluate(match[0], context))

    return {key: re.sub(r"\$\{\{.*?\}\}", value, str(it)) for key, it in table.items()}


class StepFailed(Exception):
    pass


class Run:
    """One run of one workflow, with all its attempts."""

    def __init__(self, designer, github, name, event_name, ref, event=None, earlier=None):
        self.designer, self.github, self.earlier = designer, github, earlier
        sha = designer.git("rev-parse", f"{ref}^{{commit}}", folder=github.remote)
        self.workflow = yaml.safe_load(
            designer.git("show", f"{sha}:.github/workflows/{name}", folder=github.remote)
        )
        self.facts = {
            "event_name": event_name,
            "event": {"repository": {"default_branch": "main"}, **(event or {})},
            "ref": ref,
            "ref_name": ref.split("/", 2)[2],
            "ref_type": "tag" if ref.startswith("refs/tags/") else "branch",
            "base_ref": "main" if event_name == "pull_request" else "",
            "sha": sha,
            "repository": "o/r",
            "run_id": next(_RUN_IDS),
            "run_attempt": 0,
        }
        self.results, self.artifacts, self.saved_caches, self.log = {}, [], [], ""
        self.cannot_install = False

    def attempt(self, only_failed=False):
        """Gives whether a job ran, and none failed."""
        triggers = self.workflow[True]  # YAML reads the key `on` as true
        if self.facts["event_name"] not in ([triggers] if isinstance(triggers, str) else triggers):
            return False
        self.facts["run_attempt"] += 1
        for name, job in self.workflow["jobs"].items():
            if not (only_failed and self.results[name] == "success"):
                self.results[name] = self.result_of(job)
        return "success" in self.results.values() and "failure" not in self.results.values()

    def result_of(self, job):
        needs = {name: {"result": it} for name, it in self.results.items()}
        condition = job.get("if", "'true'")
        is_blocked = self.results.get(job.get("needs"), "success") != "success"
        if is_blocked and "cancelled()" not in condition:
            return "skipped"
        if not evaluate(condition, {"github": self.facts, "needs": needs}):
            return "skipped"
        with tempfile.TemporaryDirectory(dir=self.github.remote.parent) as folder:
            try:
                Job(self, job, Path(folder)).steps()
            except StepFailed as failure:
                self.log += str(failure)
                return "failure"
        return "success"


class Job:
    """On a new machine."""

    def __init__(self, run, job, folder):
        self.run, self.job, self.workspace, self.temp = run, job, folder / "work", folder
        self.workspace.mkdir()
        self.caches = []  # to be saved if the job succeeds
        # Every pull request here is from a fork.
        is_trusted = run.facts["event_name"] != "pull_request"
        self.writes = [
            name for name, it in job["permissions"].items() if it == "write" and is_trusted
        ]
        facts = {**run.facts, "token": ",".join(["read", *self.writes])}
        self.context = {"github": facts, "runner": {"temp": str(folder)}, "steps": {}}

    def steps(self):
        failure = None
        for step in self.job["steps"]:
            condition = step.get("if", "'true'")
            if (failure and "cancelled()" not in condition) or not evaluate(
                condition, self.context
            ):
                continue
            try:
                self.context["steps"][step.get("id")] = {"outputs": self.step(step)}
            except StepFailed as error:
                failure = failure or (None if step.get("continue-on-error") else error)
        if failure:
            raise failure
        self.run.saved_caches += self.caches

    def step(self, step):
        if "run" in step:
            return self.command(step)
        action = re.sub(r"[/-]", "_", step["uses"].removeprefix("actions/").split("@")[0])
        return getattr(self, action)(filled(step.get("with", {}), self.context))

    def environment(self, step):
        run, event = self.run, self.temp / "event.json"
        event.write_text(json.dumps(run.facts["event"]), encoding="utf-8")
        given = run.facts | {
            "actions": "true",
            "api_url": run.github.address,
            "event_path": event,
            "output": self.temp / "output",
            "step_summary": self.temp / "summary",
            "workspace": self.workspace,
        }
        found = {f"GITHUB_{name.upper()}": str(it) for name, it in given.items()}
        if "id-token" in self.writes:
            found["ACTIONS_ID_TOKEN_REQUEST_URL"] = f"{run.github.address}/identity"
            found["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "id-token"
        own = filled(run.workflow.get("env", {}) | step.get("env", {}), self.context)
        return found | own | {"RUNNER_TEMP": str(self.temp), "no_proxy": "*"}

    def command(self, step):
        defaults = self.job.get("defaults") or self.run.workflow.get("defaults") or {"run": {}}
        with pytest.MonkeyPatch.context() as machine:
            machine.delenv("GITHUB_TOKEN", raising=False)
            machine.setattr("balancebook.publish.github.pages._SECONDS_BETWEEN_LOOKS", 0)
            for name, value in self.environment(step).items():
                machine.setenv(name, value)
            machine.chdir(self.workspace / defaults["run"].get("working-directory", "."))
            program, *arguments = map(os.path.expandvars, shlex.split(step["run"]))
            if program == "pip":
                if self.run.cannot_install:
                    raise StepFailed("pip install")
                assert "-c" not in arguments or Path(arguments[arguments.index("-c") + 1]).is_file()
                return {}
            assert program == "balancebook"
            done = self.run.designer.run(*arguments)
        if done.status:
            raise StepFailed(f"{step['run']}: {done.err}")
        return {}

    def checkout(self, inputs):
        folder, run = self.workspace / inputs.get("path", "."), self.run
        folder.mkdir(exist_ok=True)

        def git(*arguments):
            run.designer.git(*arguments, folder=folder)

        git("init")
        git("remote", "add", "origin", run.github.remote.as_uri())
        wanted, is_whole = inputs.get("ref", run.facts["sha"]), inputs.get("fetch-depth") == "0"
        if is_whole:
            git("fetch", "origin")
        git("fetch", *([] if is_whole else ["--depth=1"]), "origin", wanted)
        git("checkout", "--detach", "FETCH_HEAD")
        if "contents" not in self.writes or inputs.get("persist-credentials") == "False":
            git("remote", "set-url", "--push", "origin", self.temp / "read-only")

    def setup_python(self, inputs):
        pass

    def cache_restore(self, inputs):
        pass

    def cache(self, inputs):
        self.caches.append(inputs["path"])

    def cache_save(self, inputs):
        self.run.saved_caches.append(inputs["path"])

    def upload_artifact(self, inputs):
        path, run = self.workspace / inputs["path"], self.run
        top, files = (path, path.rglob("*")) if path.is_dir() else (path.parent, [path])
        named = {it.relative_to(top).as_posix(): it for it in files if it.is_file()}
        assert named, f"nothing is at {inputs['path']}"
        run.github.artifacts.append(
            {name: it.read_bytes() for name, it in named.items() if not name.startswith(".git")}
        )
        if inputs.get("overwrite") == "True":
            run.artifacts = [it for it in run.artifacts if it[0] != inputs["name"]]
        run.artifacts.append((inputs["name"], len(run.github.artifacts)))
        return {"artifact_id": len(run.github.artifacts)}

    def upload_pages_artifact(self, inputs):
        return self.upload_artifact({"name": "github-pages", **inputs})

    def download_artifact(self, inputs):
        assert "actions" in self.job["permissions"]
        folder = self.workspace / inputs["path"]
        folder.mkdir(parents=True)
        artifact = only_artifact(self.run.earlier, inputs["name"])
        for name, content in self.run.github.artifacts[artifact - 1].items():
            (folder / name).write_bytes(content)

    def deploy_pages(self, inputs):
        artifact = only_artifact(self.run, "github-pages")
        if (status := self.run.github.deploy(artifact, self.run.facts["sha"])[0]) != 200:
            raise StepFailed(f"deploy-pages: {status}")
        while self.run.github.look_at(self.run.facts["sha"]) not in FINAL:
            pass


def only_artifact(run, name):
    if len(found := [number for it, number in run.artifacts if it == name]) != 1:
        raise StepFailed(f"{len(found)} artifacts are named {name}")
    return found[0]
