"""Make the manual's pictures: `python docs/pictures/make.py [NAME...]`.

Each shows what the handbook says about the first design on a kind's page, or in the README.
It needs playwright, and `chromium` on PATH.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).resolve().parent
SOURCES = {page.stem: page for page in sorted(HERE.parent.glob("kinds/*.md"))}
SOURCES["readme"] = HERE.parent.parent / "README.md"
# These show a later design on their page, and a section of its handbook page.
SECTIONS = {"pieces": (1, "What is too strong")}
SOURCES["pieces"] = SOURCES["game"]
WIDTH = 720
MARGIN = 12

# Gives the first analysis's heading, and its first chart or else its first table.
FIND_PARTS = """title => {
  const headings = [...document.querySelectorAll("article :is(h2, h3)")];
  const index = headings.findIndex(it => it.textContent.includes(title));
  if (index < 0) throw new Error(`no heading says: ${title}`);
  const [heading, next] = headings.slice(index);
  if (heading.matches("h3")) document.querySelectorAll("section > details").forEach(it => it.open = true);
  const follows = (a, b) => b.compareDocumentPosition(a) & Node.DOCUMENT_POSITION_FOLLOWING;
  const first = selector => [...document.querySelectorAll(selector)].find(
    it => follows(it, heading) && !(next && follows(it, next)) && it.checkVisibility());
  const picture = first(".bb-chart") ?? first(".bb-table");
  if (!picture) throw new Error(`no chart or table under: ${title}`);
  return [heading, picture];
}"""
IS_DRAWN = "([, it]) => !it.matches('.bb-chart') || it.hasAttribute('data-drawn')"
EDGES = """([heading, picture]) => [
  heading.getBoundingClientRect().top + scrollY,
  picture.getBoundingClientRect().bottom + scrollY,
]"""


def design_for(name: str) -> str:
    blocks = re.findall(r"```toml\n(.*?)```", SOURCES[name].read_text(encoding="utf-8"), re.DOTALL)
    return str(blocks[SECTIONS[name][0] if name in SECTIONS else 0])


def first_title(design: str) -> str:
    title: str = next(iter(tomllib.loads(design)["analysis"].values()))["title"]
    return title


def build(designs: dict[str, str], project: Path) -> None:
    (project / "designs").mkdir()
    for name, design in designs.items():
        (project / "designs" / f"{name}-example.toml").write_text(design, encoding="utf-8")
    command = [sys.executable, "-m", "balancebook", "build", "--offline"]
    subprocess.run(command, cwd=project, check=True)


def photograph(page: Page, html: Path, title: str, target: Path) -> None:
    page.goto(html.as_uri())
    page.add_style_tag(content=".md-header, .md-top { display: none; }")
    parts = page.evaluate_handle(FIND_PARTS, title)
    page.evaluate("([, picture]) => picture.scrollIntoView()", parts)
    page.wait_for_function(IS_DRAWN, arg=parts)
    top, bottom = page.evaluate(EDGES, parts)
    page.screenshot(
        path=target,
        full_page=True,
        clip={"x": 0, "y": top - MARGIN, "width": WIDTH, "height": bottom - top + MARGIN},
    )


def main(names: list[str]) -> None:
    if unknown := set(names) - set(SOURCES):
        sys.exit(f"no page for {', '.join(sorted(unknown))}; choose from {', '.join(SOURCES)}")
    program = shutil.which("chromium") or sys.exit("no chromium on PATH")
    designs = {name: design_for(name) for name in names or SOURCES}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        project = Path(folder)
        build(designs, project)
        # Grey edges on the letters, in place of coloured ones, make smaller files.
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 1600}, color_scheme="light")
        for name, design in designs.items():
            target = HERE / f"{name}.png"
            html = project / "build/games" / f"{name}-example.html"
            title = SECTIONS[name][1] if name in SECTIONS else first_title(design)
            photograph(page, html, title, target)
            print(f"{target.name}: {target.stat().st_size // 1000} kB")
        browser.close()


if __name__ == "__main__":
    main(sys.argv[1:])
