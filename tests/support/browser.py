"""Open pages in Chromium, and check that their charts draw."""

import re
from contextlib import contextmanager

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
