"""Calls to GitHub's REST API, from inside a workflow."""

import json
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.parse import urlencode, urlsplit

from balancebook.core.errors import DesignError, Problem, excerpt, refuse

_PAGE = 100
_HEADERS = {
    "Accept": "application/vnd.github+json",
    "Content-Type": "application/json",
    "User-Agent": "balancebook",
}


class Refusal(DesignError):
    """GitHub answered with an error."""

    def __init__(self, status: int, said: str, call: str) -> None:
        super().__init__([Problem(f"GitHub answered {status} to {call}: {excerpt(said, 300)}")])
        self.status = status
        self.said = said

    @property
    def may_pass(self) -> bool:
        """A rate limit, or a fault of GitHub's."""
        return self.status == 429 or self.status >= 500 or "rate limit" in self.said

    @property
    def is_forbidden(self) -> bool:
        return self.status == 403 and not self.may_pass


def field_of(reply: Any, name: str) -> str:
    if not isinstance(reply, dict) or name not in reply:
        raise refuse(f"GitHub's reply has no `{name}`", "run this again")
    return str(reply[name])


def required(environment: Mapping[str, str], name: str, hint: str = "") -> str:
    if not environment.get(name):
        raise refuse(f"`{name}` is not set", hint or "this command runs in a GitHub workflow")
    return environment[name]


def request(method: str, address: str, token: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    sent = urllib.request.Request(address, data, _HEADERS, method=method)
    sent.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urllib.request.urlopen(sent, timeout=30) as response:
            return None if response.status == HTTPStatus.NO_CONTENT else json.load(response)
    except urllib.error.HTTPError as error:
        call = f"{method} {urlsplit(address).path}"
        raise Refusal(error.code, error.read().decode(errors="replace"), call) from None
    except (OSError, ValueError, HTTPException) as error:
        raise refuse(f"GitHub could not be reached: {error}", "run this again") from None


class Api:
    """For the workflow's own repository."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.token = required(environment, "GITHUB_TOKEN")
        root = environment.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self.root = f"{root}/repos/{required(environment, 'GITHUB_REPOSITORY')}"

    def call(self, method: str, path: str, body: object = None) -> Any:
        return request(method, self.root + path, self.token, body)

    def every(self, path: str, **query: str) -> Iterator[Any]:
        for page in count(1):
            items = self.call(
                "GET", f"{path}?{urlencode({**query, 'per_page': _PAGE, 'page': page})}"
            )
            yield from items
            if len(items) < _PAGE:
                return
