"""Put an uploaded site online.

GitHub's own action names a deployment after the workflow's commit. A second one of that name succeeds
and is never served, and a tag usually sits on a commit that is already deployed. So this names it after
the commit on the versions' branch.
"""

import time
from collections.abc import Mapping

from balancebook.core.errors import refuse
from balancebook.publish.github.api import Api, Refusal, request, required

_SECONDS_BETWEEN_LOOKS = 5
_LOOKS = 120
_FAILED = (
    "deployment_failed",
    "deployment_content_failed",
    "deployment_cancelled",
    "deployment_lost",
)
_NEEDS_PERMISSION = "give this job the permission `id-token: write`"


def deploy(artifact: int, commit: str, environment: Mapping[str, str]) -> str:
    """Gives the site's address, once it is served."""
    api = Api(environment)
    issuer, key = (
        required(environment, f"ACTIONS_ID_TOKEN_REQUEST_{it}", _NEEDS_PERMISSION)
        for it in ("URL", "TOKEN")
    )
    body = {
        "artifact_id": artifact,
        "pages_build_version": commit,
        "oidc_token": request("GET", issuer, key)["value"],
    }
    try:
        deployment = api.call("POST", "/pages/deployments", body)
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        hint = "set Settings → Pages → Source to GitHub Actions, and run this again"
        raise refuse("GitHub Pages is not switched on for this repository", hint) from None
    for _ in range(_LOOKS):
        status = _status(api, deployment.get("id") or commit)
        if status == "succeed":
            return str(deployment["page_url"])
        if status in _FAILED:
            raise refuse(f"GitHub Pages reported `{status}`", "run this again")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    raise refuse("GitHub Pages had not finished after ten minutes", "run this again")


def _status(api: Api, deployment: object) -> str:
    try:
        return str(api.call("GET", f"/pages/deployments/{deployment}").get("status"))
    except Refusal as refusal:
        # A new deployment may not be listed yet, and a server error may pass.
        if refusal.status == 404 or refusal.status >= 500:
            return ""
        raise
