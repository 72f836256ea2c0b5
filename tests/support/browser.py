"""Open pages in Chromium, and check that their charts draw."""

import json
import os
import queue
import re
import shutil
import subprocess
import urllib.parse
from contextlib import contextmanager

from support import ROOT, unavailable

MARKS = "svg .role-mark > :is(path, line)"


@contextmanager
def visit(browser, within, width=1280, scheme="light"):
    """A page that must log no error, and ask for nothing that is not under `within`."""
    context = browser.new_context(viewport={"width": width, "height": 900}, color_scheme=scheme)
    page, trouble = context.new_page(), []
    page.on("console", lambda m: m.type in ("error", "warning") and trouble.append(m.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    context.on("request", lambda r: r.url.startswith((within, "data:")) or trouble.append(r.url))
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    yield page
    context.close()
    assert trouble == []


@contextmanager
def seeded_visit(*arguments):
    """In each profile the seeds count up from 1, so that every run deals the same games. Bots move at once."""
    with visit(*arguments) as page:
        page.emulate_media(reduced_motion="reduce")
        page.set_default_timeout(10_000)
        page.add_init_script(
            "crypto.getRandomValues = () => [(localStorage.seed = Number(localStorage.seed ?? 0) + 1)]"
        )
        yield page


def set_seats(page, *who):
    page.get_by_text("Players and rules").click()
    for seat, it in enumerate(who):
        page.get_by_label("Played by").nth(seat).select_option(it)


def in_firefox(host, folder, profile, script):
    """What an async function gives, on a page with one frame.

    Playwright cannot drive Debian's Firefox, so the page reports by asking for an address.
    """
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        unavailable("no Firefox on PATH")
    reports = queue.Queue()
    (folder / "frames.html").write_text(
        f"""<!doctype html><meta charset="utf-8"><iframe width="1200" height="800"></iframe><script type="module">
        const found = await ({script})().catch(String);
        fetch(`report?${{encodeURIComponent(JSON.stringify(found))}}`);
        </script>""",
        encoding="utf-8",
    )
    address = host(folder, lambda path: path.startswith("/report?") and reports.put(path[8:]))
    command = [firefox, "--headless", "--no-remote", "--profile", profile, f"{address}frames.html"]
    with subprocess.Popen(command, env={**os.environ, "HOME": str(profile)}) as process:
        try:
            return json.loads(urllib.parse.unquote(reports.get(timeout=240)))
        finally:
            process.terminate()


# One call into the page measures every chart. A call for each measurement took most of the time.
MEASURE_CHARTS = """async ([scheme, marks]) => {
  document.querySelectorAll("details").forEach((fold) => (fold.open = true));
  const boxes = (chart, selector) =>
    [...chart.querySelectorAll(selector)].map((it) => it.getBoundingClientRect().toJSON());
  const measured = [];
  for (const chart of document.querySelectorAll(".bb-chart")) {
    if (chart.dataset.drawn !== scheme) {
      chart.scrollIntoView();
      await new Promise((drawn, fail) => {
        new MutationObserver(() => chart.dataset.drawn === scheme && drawn()).observe(chart, {
          attributes: true,
        });
        setTimeout(() => fail(new Error(`chart ${measured.length} was not drawn`)), 30000);
      });
    }
    measured.push(["svg", marks, "svg .role-axis-title"].map((it) => boxes(chart, it)));
  }
  return measured;
}"""


def draw_every_chart(page, scheme="light"):
    charts = page.evaluate(MEASURE_CHARTS, [scheme, MARKS])
    for (box,), marks, titles in charts:
        assert any(mark["width"] > 1 and mark["height"] > 1 for mark in marks)
        assert len(titles) == 2
        for title in titles:
            assert box["y"] - 2 < title["y"] < box["y"] + box["height"] - title["height"] + 3
        assert 250 < box["width"] <= page.viewport_size["width"] - box["x"]
    return len(charts)


# For each mark, the better of its fill's and its outline's contrast with the page, by WCAG's formula.
FAINT_MARKS = """(marks) => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paper = getComputedStyle(document.body).backgroundColor;
  const known = new Map();
  const luminance = (colour, opacity) => {
    if (!known.has(colour + opacity)) {
      for (const [paint, alpha] of [[paper, 1], [colour === "none" ? paper : colour, opacity]]) {
        Object.assign(pixel, { fillStyle: paint, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
      }
      const linear = (it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4);
      const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data].map((it) => linear(it / 255));
      known.set(colour + opacity, 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05);
    }
    return known.get(colour + opacity);
  };
  const contrast = (it) => Math.max(it / luminance(paper, 1), luminance(paper, 1) / it);
  return [...new Set([...document.querySelectorAll(`.bb-chart ${marks}`)].flatMap((mark) => {
    const { fill, stroke, fillOpacity, strokeOpacity, opacity } = getComputedStyle(mark);
    const paints = [[stroke, strokeOpacity * opacity], ...(mark.tagName === "line" ? [] : [[fill, fillOpacity * opacity]])];
    return paints.some((it) => contrast(luminance(...it)) >= 3) ? [] : [`${fill} with ${stroke}`];
  }))];
}"""


def faint_marks(page):
    return page.evaluate(FAINT_MARKS, MARKS)


def serious_findings(page):
    """What axe-core finds on the page."""
    axe = ROOT / ".ci/node_modules/axe-core/axe.min.js"
    if not axe.is_file():
        unavailable("axe-core is not installed; run `npm install --prefix .ci`")
    page.evaluate(axe.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    return {
        it["id"]: [node["html"][:150] for node in it["nodes"][:3]]
        for it in found
        if it["impact"] in ("serious", "critical")
    }
