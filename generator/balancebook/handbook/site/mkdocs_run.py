"""Run MkDocs in strict mode, with the project's `mkdocs.yml` laid over our own."""

import io
import logging
import os
import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from balancebook.core.errors import DesignError, Problem, closest
from balancebook.core.text import decode
from balancebook.diff.git import Git
from balancebook.handbook.charts.renderer import ASSETS
from balancebook.study.files.project import shown

CONFIG = "mkdocs.yml"
# `init` wrote this line in 0.2.0, so it does not show that anyone chose to publish their files.
UNCHOSEN_LINE = (
    b"publish_designs: true  "
    b"# false leaves the design files and spreadsheets out of published versions"
)
_BARE_SEARCH: tuple[object, ...] = ("search", {"search": {}})
_DATE = "SOURCE_DATE_EPOCH"
_NEEDED_LISTS = ("markdown_extensions", "extra_css", "extra_javascript")


@dataclass(frozen=True)
class Destination:
    """Where the site will be read. An offline copy and a published version need their own settings."""

    offline: bool = False
    version: str = ""
    address: str = ""  # of the published site, unless `site_url` gives it


def _named(entries: Any) -> dict[str, Any]:
    """MkDocs takes plugins and extensions as a list or as a table."""
    if isinstance(entries, dict):
        entries = [{name: options or {}} for name, options in entries.items()]
    return {
        next(iter(e)) if isinstance(e, dict) and "path" not in e else str(e): e for e in entries
    }


def _own_settings(config_file: Path) -> dict[str, Any]:
    if not config_file.is_file():
        return {}
    text = io.StringIO(decode(config_file.read_bytes(), shown(config_file)))
    text.name = str(config_file)
    try:
        own = yaml_load(text, get_yaml_loader())
    except (MkDocsException, TypeError, AttributeError) as error:
        mark = getattr(error.__context__, "problem_mark", None)
        reason = getattr(error.__context__, "problem", None) or str(error)
        line = mark.line + 1 if mark else None
        raise DesignError([Problem(reason, file=shown(config_file), line=line)]) from None
    if not isinstance(own, dict):
        raise DesignError([Problem("expected `key: value` settings", file=shown(config_file))])
    return {key: value for key, value in own.items() if value is not None}


def _settings(config_file: Path, destination: Destination) -> dict[str, Any]:
    ours = yaml.safe_load(
        files("balancebook.handbook").joinpath(CONFIG).read_text(encoding="utf-8")
    )
    own = _own_settings(config_file)
    settings = {**ours, **own}
    theme = own.get("theme", {})
    settings["theme"] = ours["theme"] | (theme if isinstance(theme, dict) else {"name": theme})
    try:
        for key in _NEEDED_LISTS:
            settings[key] = [*(_named(ours[key]) | _named(settings[key])).values()]
        settings["not_in_nav"] = f"{ours['not_in_nav']}\n{own.get('not_in_nav', '')}"
        # A bare `search`, as earlier copies of our settings have, takes our way of splitting words.
        settings["plugins"] = [
            ours["plugins"][0] if it in _BARE_SEARCH else it
            for it in _named(settings["plugins"]).values()
        ]
        if destination.version:
            # The menu keeps the reader's page only with a sitemap, which needs some address.
            root = settings.get("site_url") or destination.address or "http://localhost/"
            menu = {"provider": "mike", "alias": True}
            settings |= {
                "site_url": f"{str(root).rstrip('/')}/{destination.version}/",
                "use_directory_urls": True,
                "extra": {**settings.get("extra", {}), "version": menu},
            }
        if destination.offline:
            settings["plugins"] = [*(_named(settings["plugins"]) | _named(["offline"])).values()]
            # Without a local stand-in, the offline plugin would fetch this from another host.
            polyfills = [f"{ASSETS}/iframe-worker.js"]
            settings["extra"] = {**settings.get("extra", {}), "polyfills": polyfills}
    except (TypeError, StopIteration):
        message = "a list of plugins, extensions, styles or scripts is malformed"
        raise DesignError([Problem(message, file=shown(config_file))]) from None
    return settings


def publishes_designs(root: Path) -> bool:
    own = _own_settings(root / CONFIG)
    extra = dict(own["extra"]) if isinstance(own.get("extra"), dict) else {}
    setting = extra.pop("publish_designs", False)
    if not isinstance(setting, bool) or closest(
        "publish_designs", map(str, [*own, *extra]), cutoff=0.8
    ):
        hint = "write `publish_designs: false` or `true`, indented under `extra:`"
        raise DesignError(
            [Problem("`publish_designs` is not set rightly", hint, file=shown(root / CONFIG))]
        )
    return setting and not has_unchosen_line(root)


def has_unchosen_line(root: Path) -> bool:
    file = root / CONFIG
    return file.is_file() and UNCHOSEN_LINE in map(bytes.strip, file.read_bytes().splitlines())


class _WarningLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def _prune(output: Path, config: Any) -> None:
    """Over half of a small site would be the theme's source maps, and stemmers for other languages."""
    scripts = output / "assets/javascripts"
    styles = output / "assets/stylesheets"
    own = Path(config.docs_dir)
    for file in (*scripts.rglob("*.min.js.map"), *styles.glob("*.min.css.map")):
        if not (own / file.relative_to(output)).exists():
            file.unlink()
    searches = [it for name, it in config.plugins.items() if name.endswith("search")]
    if all(it.config.get("lang") == ["en"] for it in searches):
        shutil.rmtree(scripts / "lunr", ignore_errors=True)


def run_mkdocs(
    root: Path, source: Path, output: Path, destination: Destination, unlisted: list[str]
) -> None:
    config_file = root / CONFIG
    settings = _settings(config_file, destination)
    settings["not_in_nav"] += "".join(f"\n/{it}" for it in unlisted)
    settings |= {"docs_dir": str(source), "site_dir": str(output), "strict": True}
    warning_log = _WarningLog()
    log = logging.getLogger("mkdocs")
    log.addHandler(warning_log)
    # MkDocs dates its sitemap by this, or else by the clock, and one commit should build one site.
    usual_date = os.environ.get(_DATE)
    committed = shutil.which("git") and Git(root).ask("log", "-1", "--format=%ct")
    os.environ[_DATE] = committed or "0"
    try:
        config = load_config(io.StringIO("{}"), config_file_path=str(config_file), **settings)
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
            _prune(output, config)
        finally:
            config.plugins.on_shutdown()
    except (MkDocsException, UnicodeDecodeError) as error:
        messages = warning_log.messages or [str(error)]
        place = shown(config_file if "Config value" in messages[0] else root / "site")
        raise DesignError(Problem(message, file=place) for message in messages) from None
    finally:
        log.removeHandler(warning_log)
        del os.environ[_DATE]
        os.environ.update({_DATE: usual_date} if usual_date else {})
