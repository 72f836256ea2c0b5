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


def draw_every_chart(page, scheme="light"):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    charts = page.locator(".bb-chart").all()
    for chart in charts:
        chart.evaluate("chart => chart.scrollIntoView()")
        chart.and_(page.locator(f"[data-drawn={scheme}]")).wait_for()
        sizes = chart.locator(MARKS).evaluate_all("all => all.map(m => m.getBoundingClientRect())")
        assert any(size["width"] > 1 and size["height"] > 1 for size in sizes)
        assert chart.locator("svg .role-axis-title").count() == 2
        box = chart.locator("svg").bounding_box()
        for title in chart.locator("svg .role-axis-title").all():
            place = title.bounding_box()
            assert box["y"] - 2 < place["y"] < box["y"] + box["height"] - place["height"] + 3
        assert 250 < box["width"] <= page.viewport_size["width"] - box["x"]
    return len(charts)
