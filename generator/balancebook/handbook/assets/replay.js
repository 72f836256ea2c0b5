// Steps through a recorded game. Each step lists what changed, so there are no rules here.
(function () {
  "use strict";
  const INK = "#30343b";
  const UNIT = 100;

  function add(svg, tag, attributes, text) {
    const element = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    if (text) element.textContent = text;
    svg.append(element);
  }

  function replaceMissingSigns(box, replay) {
    const markers = [...replay.players, ...replay.key];
    const shown = window.bbStandIns(markers);
    for (const marker of markers) marker.sign = shown(marker.sign);
    for (const step of replay.steps) for (const icon of step.icons) icon[1] = shown(icon[1]);
    for (const it of box.querySelectorAll(".bb-marker")) it.textContent = shown(it.textContent);
  }

  function positionAfter(steps) {
    const lines = new Map();
    const owners = new Map();
    const icons = new Map();
    for (const step of steps) {
      for (const line of step.lines) lines.set(String(line.slice(0, 3)), line);
      for (const [space, player] of step.owners) owners.set(space, player);
      for (const [space, ...icon] of step.icons) icons.set(space, icon);
    }
    return { lines, owners, icons };
  }

  function drawSpace(svg, space, owner, [icon, isHidden] = []) {
    const x = space.column * UNIT;
    const y = space.row * UNIT;
    add(svg, "rect", { x, y, width: UNIT, height: UNIT, fill: space.colour, stroke: "#fbfaf6" });
    if (owner) {
      const disc = { cx: x + 50, cy: y + 52, r: 30, stroke: INK, "stroke-width": 2 };
      add(svg, "circle", { ...disc, fill: owner.colour });
      const size = [...owner.sign].length > 2 ? 22 : 30;
      add(svg, "text", { x: x + 50, y: y + 53, "font-size": size, "font-weight": 700 }, owner.sign);
    }
    add(svg, "text", { x: x + 9, y: y + 18, "font-size": 21, style: "text-anchor:start" }, space.text);
    if (!icon) return;
    const [left, top, size] = owner ? [77, 24, 28] : [50, 54, 44];
    if (isHidden) {
      const ring = { cx: x + left, cy: y + top, r: size * 0.7, "stroke-dasharray": "5 5" };
      add(svg, "circle", { ...ring, fill: "none", stroke: INK, "stroke-width": 2 });
    }
    add(svg, "text", { x: x + left, y: y + top, "font-size": size, opacity: isHidden ? 0.5 : 1 }, icon);
  }

  function drawLine(svg, [row, column, isAcross], stroke, width) {
    const x1 = column * UNIT;
    const y1 = row * UNIT;
    const end = { x2: x1 + UNIT * isAcross, y2: y1 + UNIT * !isAcross };
    add(svg, "line", { x1, y1, ...end, stroke, "stroke-width": width });
  }

  function draw(svg, replay, at) {
    const { lines, owners, icons } = positionAfter(replay.steps.slice(0, at + 1));
    svg.replaceChildren();
    replay.spaces.forEach((it, n) => drawSpace(svg, it, replay.players[owners.get(n)], icons.get(n)));
    for (const line of lines.values()) if (line[3] >= 0) drawLine(svg, line, INK, 6);
    for (const line of replay.steps[at].lines.filter((line) => line[3] >= 0)) {
      drawLine(svg, line, INK, 17);
      drawLine(svg, line, replay.players[line[3]].colour, 11);
    }
    for (const { row, column } of replay.spaces) {
      for (const corner of [0, 1, 2, 3]) {
        const cx = (column + (corner & 1)) * UNIT;
        const cy = (row + (corner >> 1)) * UNIT;
        add(svg, "circle", { cx, cy, r: 6, fill: INK });
      }
    }
  }

  // Calls `show` with the step that the slider and its two buttons are at.
  function onStep(box, show) {
    const slider = box.querySelector("input");
    const [back, next] = box.querySelectorAll("button");
    slider.oninput = () => {
      show(slider.valueAsNumber);
      [back.disabled, next.disabled] = [slider.value === slider.min, slider.value === slider.max];
    };
    for (const button of [back, next]) {
      button.onclick = () => {
        slider.stepUp(Number(button.dataset.move));
        slider.oninput();
      };
    }
    slider.oninput();
    // After Back, the browser puts the slider where it was, and tells nobody.
    addEventListener("pageshow", () => setTimeout(slider.oninput));
  }

  for (const box of document.querySelectorAll(".bb-replay")) {
    const replay = JSON.parse(box.querySelector("script").textContent);
    replaceMissingSigns(box, replay);
    const [svg, caption] = ["svg", "p"].map((tag) => box.querySelector(tag));
    const extent = (axis) => (Math.max(...replay.spaces.map((it) => it[axis])) + 1) * UNIT + 40;
    svg.setAttribute("viewBox", `-20 -20 ${extent("column")} ${extent("row")}`);
    onStep(box, (at) => {
      draw(svg, replay, at);
      caption.textContent = replay.steps[at].caption;
      box.querySelectorAll(".bb-scores b").forEach((it, n) => (it.textContent = replay.steps[at].scores[n]));
    });
  }

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  for (const box of document.querySelectorAll(".bb-walkthrough")) {
    const { names, steps } = JSON.parse(box.querySelector("script").textContent);
    const owners = new Map([...new Set(names.map(([owner]) => owner))].sort().map((it) => [it, element("div", element("b", it))]));
    const slots = names.map(([owner, name]) => {
      const slot = element("span");
      owners.get(owner).append(element("div", element("i", `${name}: `), slot));
      return slot;
    });
    box.querySelector(".bb-owners").append(...owners.values());
    onStep(box, (at) => {
      box.querySelector("ol").replaceChildren(...steps[at].lines.map((line) => element("li", line)));
      const changed = new Map(at ? steps[at].changes : []);
      for (const [place, held] of new Map(steps.slice(0, at + 1).flatMap((it) => it.changes))) {
        slots[place].replaceChildren(changed.has(place) ? element("mark", held) : held);
      }
    });
  }
})();
