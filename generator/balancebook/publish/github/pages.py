"""Put an uploaded site online.

Pages names a deployment after a commit. A second one of that name is never served, even if the first
failed. So each attempt makes a commit of its own, which is on no branch.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from balancebook.core.errors import DesignError, refuse
from balancebook.publish.github.api import Api, Refusal, field_of, request, required

_SECONDS_BETWEEN_LOOKS = 5
_LOOKS = 120
_MOST_ERRORS = 10
_AGAIN = "run this again"
_FAILED = {
    "deployment_failed": _AGAIN,
    "deployment_content_failed": "the site may be too large; `balancebook unpublish` removes a version",
    "deployment_cancelled": _AGAIN,
    "deployment_lost": _AGAIN,
}
_NEEDS_PERMISSION = "give this job the permission `id-token: write`"
_SET_THE_SOURCE = f"set Settings → Pages → Source to GitHub Actions, and {_AGAIN}"
_HINTS = {
    400: _SET_THE_SOURCE,
    403: "give this job the permission `pages: write`",
    404: _SET_THE_SOURCE,
}


def deploy(artifact: int, commit: str, tree: str, environment: Mapping[str, str]) -> str:
    """Gives the site's address, once it is served."""
    api = Api(environment)
    issuer, key = (
        required(environment, f"ACTIONS_ID_TOKEN_REQUEST_{it}", _NEEDS_PERMISSION)
        for it in ("URL", "TOKEN")
    )
    run = "-".join(environment.get(f"GITHUB_RUN_{it}", "") for it in ("ID", "ATTEMPT"))
    name = _fresh_commit(api, commit, tree, run)
    token = field_of(request("GET", issuer, key), "value")
    deployment = _created(
        api, {"artifact_id": artifact, "pages_build_version": name, "oidc_token": token}
    )
    address = field_of(deployment, "page_url")
    path = f"/pages/deployments/{deployment.get('id') or name}"
    try:
        status = _final_status(api, path)
    except (DesignError, KeyboardInterrupt):
        # One that is left running would block the next.
        with suppress(DesignError):
            api.call("POST", f"{path}/cancel")
        raise
    if status in _FAILED:
        raise refuse(f"GitHub Pages reported `{status}`", _FAILED[status])
    return address


def _fresh_commit(api: Api, parent: str, tree: str, run: str) -> str:
    """A job that may only read the repository has to use the parent."""
    try:
        made = api.call(
            "POST", "/git/commits", {"message": f"Deploy {run}", "tree": tree, "parents": [parent]}
        )
    except Refusal as refusal:
        if refusal.is_forbidden:
            return parent
        raise
    return field_of(made, "sha")


def _created(api: Api, body: Mapping[str, object]) -> Any:
    try:
        return api.call("POST", "/pages/deployments", body)
    except Refusal as refusal:
        hint = _HINTS.get(refusal.status, _AGAIN)
        if "in progress" in refusal.said or refusal.may_pass:
            hint = f"wait a few minutes, and {_AGAIN}"
        raise refuse(refusal.problems[0].message, hint) from None


def _final_status(api: Api, path: str) -> str:
    """A look may fail in any way, and a new deployment may not be listed yet."""
    errors = 0
    for _ in range(_LOOKS):
        try:
            if (status := field_of(api.call("GET", path), "status")) in ("succeed", *_FAILED):
                return status
        except DesignError as error:
            if (errors := errors + 1) == _MOST_ERRORS:
                raise refuse(error.problems[0].message, _AGAIN) from None
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    raise refuse("GitHub Pages had not finished after ten minutes", _AGAIN)
