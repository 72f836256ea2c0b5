// Draws each chart when it scrolls into view, and again when the theme changes.
(function () {
  "use strict";
  const vegaAddress = new URL("vega.js", document.currentScript.src);
  const views = new Map();
  let vegaLoaded;

  // Vega is large, so only pages with charts load it.
  function loadVega() {
    vegaLoaded ??= new Promise((resolve, reject) => {
      const script = document.createElement("script");
      Object.assign(script, { src: vegaAddress, onload: resolve, onerror: reject });
      document.head.append(script);
    });
    return vegaLoaded;
  }

  function theme(dark) {
    const style = getComputedStyle(document.body);
    const [ink, faint, goal, panel, outline] = ["ink", "grid", "goal", "panel", "neutral"].map((name) =>
      style.getPropertyValue(`--bb-${name}`).trim(),
    );
    return {
      background: "transparent",
      font: style.fontFamily,
      padding: { top: 14, right: 6, bottom: 2, left: 2 },
      view: { stroke: null },
      text: { color: ink, fontSize: 11 },
      rule: { color: ink },
      axis: {
        labelColor: ink,
        titleColor: ink,
        domainColor: ink,
        tickColor: ink,
        gridColor: faint,
        labelFontSize: 12,
        labelPadding: 4,
        titleFontSize: 12,
        titleFontWeight: 600,
        titlePadding: 8,
      },
      axisX: { titleLimit: { expr: "width" } },
      axisY: { titleLimit: { expr: "max(height, 130)" } },
      // Muted ends keep a cell's text readable in either theme.
      range: { diverging: dark ? ["#9a6200", panel, "#1d639f"] : ["#f0b440", panel, "#6fb1e6"] },
      style: {
        guide: { color: ink, strokeWidth: 1.5, strokeDash: [5, 4] },
        tile: { stroke: outline, strokeWidth: 0.75 },
        marked: { color: ink, stroke: ink, strokeWidth: 2.5 },
        goal: { color: goal, fillOpacity: 0.16, stroke: ink, strokeWidth: 1.3, strokeDash: [3, 2] },
        interval: { stroke: ink, strokeWidth: 1.5 },
      },
    };
  }

  async function draw(chart, before) {
    const canvas = chart.querySelector(".bb-canvas");
    const spec = JSON.parse(chart.querySelector("script").textContent);
    const picker = chart.querySelector("select");
    const dark = document.body.dataset.mdColorScheme === "slate";
    await loadVega();
    (await before)?.finalize();
    const { view } = await window.vegaEmbed(canvas, spec, {
      actions: false,
      renderer: "svg",
      config: theme(dark),
      tooltip: { theme: dark ? "dark" : "light" },
    });
    if (picker) {
      picker.onchange = () => view.signal("panel", picker.selectedIndex).runAsync();
      await picker.onchange();
    }
    chart.dataset.drawn = dark ? "dark" : "light";
    return view;
  }

  // Each drawing waits for the one before it, so two can never share a canvas.
  function redraw(chart) {
    const before = views.get(chart);
    views.set(chart, draw(chart, before));
  }

  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting && !views.has(target)) redraw(target);
      }
    },
    { rootMargin: "600px" },
  );
  for (const chart of document.querySelectorAll(".bb-chart")) watcher.observe(chart);

  new MutationObserver(() => [...views.keys()].forEach(redraw)).observe(document.body, {
    attributeFilter: ["data-md-color-scheme"],
  });

  // Printing cannot wait for a drawing, so the rest are drawn once the page is at rest.
  setTimeout(() => {
    for (const chart of document.querySelectorAll(".bb-chart")) {
      if (!views.has(chart) && !chart.closest("details:not([open])")) redraw(chart);
    }
  }, 4000);
})();
