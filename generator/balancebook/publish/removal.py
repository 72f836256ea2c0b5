"""Take a version off the branch."""

from filelock import FileLock

from balancebook.core.errors import listing, refuse
from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.publish.branch import scratch_branch
from balancebook.publish.versions import ATTEMPTS
from balancebook.study.files.project import Project


def unpublish(project: Project, version: str, push: bool) -> None:
    """It stays in the branch's history."""
    git = Git(project.root)
    git.require_repository()
    with FileLock(project.work_folder() / "build.lock"), scratch_branch(git) as branch:
        for _ in range(ATTEMPTS):
            branch.catch_up(fetch=push)
            names = [it["version"] for it in stored.version_list(git, branch.tip)]
            if version not in names:
                hint = f"name one of {listing(names)}" if names else "nothing is published"
                raise refuse(f"there is no version `{version}`", hint)
            if len(names) == 1:
                raise refuse(
                    f"`{version}` is the only version", "publish another first, or switch Pages off"
                )
            branch.remove(version)
            if not push or branch.push():
                branch.keep()
                return
    raise refuse(f"the push was rejected {ATTEMPTS} times, as others kept pushing", "try again")
