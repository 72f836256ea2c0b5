"""Calls to GitHub's REST API, from inside a workflow."""

import json
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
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
            return json.load(response)
    except urllib.error.HTTPError as error:
        call = f"{method} {urlsplit(address).path}"
        raise Refusal(error.code, error.read().decode(errors="replace"), call) from None
    except (OSError, ValueError) as error:
        raise refuse(f"GitHub could not be reached: {error}") from None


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
