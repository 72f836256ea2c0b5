"""Every generated file of the site, in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field

from balancebook.core.errors import DesignError, Problem
from balancebook.diff.published import figures_of
from balancebook.handbook import changes, playtests
from balancebook.handbook.changes import History
from balancebook.handbook.game_page import answer_of, game_files
from balancebook.handbook.page import Page
from balancebook.handbook.studio import Studio
from balancebook.handbook.text import slug
from balancebook.study.games import Game
from balancebook.study.runner import Runner
from balancebook.tune.nearby import nearby

_SHEET = {"hide": ["toc"], "search": {"exclude": True}}


@dataclass
class Generated:
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def _page_name(game: Game) -> str:
    """Folder names become titles in the navigation, so they too are kept to plain words."""
    *folders, name = (
        "_".join(slug(word) if word else "" for word in part.split("_"))
        for part in game.id.split("/")
    )
    # MkDocs gives these names the folder's own address.
    name += "-game" * (name.lower() in ("index", "readme"))
    return "/".join([*folders, name]) + ".md"


def _page_names(games: list[Game]) -> list[str]:
    names = [_page_name(game) for game in games]
    owners: dict[str, Game] = {}
    for name, game in zip(names, games, strict=True):
        if (other := owners.setdefault(name.casefold(), game)) is not game:
            message = f"its page would have the same address as `{other.study.design.source.name}`"
            raise DesignError([Problem(message, "rename one", file=game.study.design.source.name)])
    return names


def generate(
    games: list[Game],
    studio: Studio,
    is_written: Callable[[str], bool],
    runner: Runner,
    history: History | None,
) -> Generated:
    site = Generated()
    entries = []
    for done, (game, name) in enumerate(zip(games, _page_names(games), strict=True)):
        runner.progress(f"Drawing {game.id}", done, len(games))
        page = Page(f"games/{name}", studio, is_written)
        sheet = Page(f"playtester-sheets/{name}", studio, is_written)
        near = nearby(game.study, runner.cache, runner.jobs)
        published = figures_of(game.id, history.earlier if history else [])
        site.files |= game_files(game, page, sheet.path, near, published)
        site.files |= sheet.files(
            "sheet",
            game.study.design.title,
            _SHEET,
            study=game.study,
            full=page.path,
            answer_of=answer_of,
            logs=playtests.blank_logs(game, sheet),
        )
        site.warnings += [f"{game.study.design.source.name}: {text}" for text in page.warnings]
        entries.append((game.id, game.study, page.path, sheet.path))
    news = {}
    if history and history.earlier:
        path = "what-changed.md" if is_written(changes.PATH) else changes.PATH
        page = Page(path, studio, is_written)
        stories = changes.stories(history, page)
        site.files |= page.files("changes", "What changed", history=history, stories=stories)
        news = {story.id: (story, path, history.earlier[-1].version) for story in stories}
    has_own_home = is_written("index.md") or is_written("README.md")
    home = Page("all-games.md" if has_own_home else "index.md", studio, is_written)
    site.files |= home.files("home", "All games", entries=entries, news=news)
    site.files |= studio.assets()
    return site
