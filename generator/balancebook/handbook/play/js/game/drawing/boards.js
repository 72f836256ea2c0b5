// Draws a map: its spaces, corners and links, what is on them, and a button on each that may be chosen.
import { moveWithArrows } from "../../page/arrows.js";
import { button, element, svg } from "../../page/dom.js";
import { capital, range, series } from "../../words.js";
import { findSlot } from "../rows.js";
import { i } from "../instructions.js";
import { colourOf, seatColour, tintOf, token } from "./colours.js";
import { occupantsOf } from "./occupants.js";

/**
 * @typedef {import("./view.js").TableView} View
 * @typedef {import("../program.js").BoardMap} BoardMap
 * @typedef {import("../program.js").Spot} Spot
 * @typedef {import("./occupants.js").Occupant} Occupant
 */

const UNIT = 100;
const TOUCH_SIZES = { square: 1, hexagon: 0.95, circle: 0.8, corner: 0.46, edge: 0.42 };
const SMALL_BOARD = 9; // spaces across, which a phone shows large enough to touch
let isZoomed = false;

/** The browser's y goes down. @param {number[]} point */
const placed = ([x, y]) => [x * UNIT, -y * UNIT];

/** @param {Spot} spot */
const middleOf = ({ points }) => placed([0, 1].map((axis) => points.reduce((sum, it) => sum + it[axis], 0) / points.length));

/** @param {number[][]} ends @param {import("../../page/dom.js").Attributes} attributes */
function line(ends, attributes) {
  const [[x1, y1], [x2, y2]] = ends.map(placed);
  return svg("line", { x1, y1, x2, y2, ...attributes });
}

/** @param {Spot} spot @param {import("../../page/dom.js").Attributes} attributes */
function outline(spot, attributes, scale = 1) {
  const [x, y] = middleOf(spot);
  if (spot.shape === "edge") return line(spot.points, attributes);
  if (spot.shape === "circle" || spot.shape === "corner") return svg("circle", { cx: x, cy: y, r: (spot.shape === "circle" ? 40 : 22) * scale, ...attributes });
  const sides = spot.shape === "square" ? 4 : 6;
  const radius = (scale * UNIT) / 2 / Math.cos(Math.PI / sides);
  const angles = range(sides).map((it) => (Math.PI * (2 * it + 1)) / sides);
  return svg("polygon", { points: angles.map((it) => `${x + radius * Math.cos(it)},${y + radius * Math.sin(it)}`).join(" "), ...attributes });
}

/** It shrinks to fit. @param {string} text @param {number} x @param {number} y @param {number} size @param {number} room */
const label = (text, x, y, size, room, name = "") => svg("text", { x, y, class: name, "font-size": Math.min(size, (1.75 * room) / [...text].length) }, text);

/** @param {Spot} spot @param {Occupant[]} occupants @param {boolean} namesNumbers */
function contents(spot, occupants, namesNumbers) {
  const [x, y] = middleOf(spot);
  const tokens = occupants.filter((it) => it.seat).map((it) => ({ ...it }));
  const texts = occupants.filter((it) => !it.seat).map((it) => (it.noun && namesNumbers ? `${it.text} ${it.noun}` : it.text));
  if (spot.shape === "edge") {
    const owned = tokens.slice(0, 1).flatMap(({ seat }) => [line(spot.points, { class: "bb-route" }), line(spot.points, { stroke: seatColour(seat), "stroke-width": 8 }), token(seat, x, y, 9)]);
    return [...owned, ...(owned.length ? [] : [texts[0] ?? spot.length]).map((it) => label(it, x, y, 26, 50, "bb-haloed"))];
  }
  if (spot.shape === "corner" && tokens.length === 1) tokens[0].text ||= texts.pop() ?? "";
  if (spot.shape === "circle") texts.unshift(spot.label);
  const rows = texts.length + Number(tokens.length > 0);
  const height = (spot.shape === "corner" ? 40 : spot.shape === "circle" ? 70 : 80) / Math.max(rows, 1);
  const rowAt = (/** @type {number} */ row) => y + height * (row - (rows - 1) / 2);
  const radius = Math.min(height * (rows > 1 ? 0.6 : 0.45), 42 / tokens.length);
  return [
    ...texts.map((it, row) => label(it, x, rowAt(row), Math.min(height * 0.9, /^\d+$/.test(it) ? 38 : 26), spot.shape === "circle" ? 120 : 78, spot.shape === "circle" && it.length > 6 ? "bb-haloed" : "")),
    ...tokens.flatMap(({ seat, text }, place) => {
      const at = x + 2.1 * radius * (place - (tokens.length - 1) / 2);
      return [token(seat, at, rowAt(rows - 1), radius), label(text, at, rowAt(rows - 1), 1.3 * radius, 2.2 * radius, "bb-on-token")];
    }),
  ];
}

/** A letter under each column and a number beside each row, from the spaces' names. @param {Spot[]} spots */
function coordinates(spots) {
  const named = spots.flatMap((spot) => {
    const parts = ["square", "hexagon"].includes(spot.shape) && /^([a-z]+)(\d+)$/.exec(spot.label);
    return parts ? [{ column: parts[1], row: parts[2], middle: middleOf(spot) }] : [];
  });
  return named.flatMap(({ column, row, middle: [x, y] }) => [
    ...(named.some((it) => it.row === row && it.middle[0] < x) ? [] : [label(row, x - 70, y, 28, 40, "bb-coordinate")]),
    ...(named.some((it) => it.middle[1] > y && (it.column === column || Math.abs(it.middle[0] - x) < 1)) ? [] : [label(column, x, y + 74, 28, 40, "bb-coordinate")]),
  ]);
}

/** The options that are spaces of this map, or pieces that stand on one. @param {View} view @param {BoardMap} map @param {Map<string, Occupant[]>} occupants */
export function optionsOn(view, map, occupants = occupantsOf(view, map, 0)) {
  const offered = view.options.filter((it) => !it.isPass);
  const isOfSpaces = !view.choice?.is_action && !view.choice?.piles.length && view.match.site?.labels;
  const found = offered.flatMap((option) => {
    const spot = map.spots.find((it) => (option.slot ? occupants.get(it.label)?.some((one) => one.slot === option.slot) : isOfSpaces && it.label === option.name));
    return spot ? [{ spot, option }] : [];
  });
  return new Set(found.map((it) => it.spot)).size === offered.length ? found : [];
}

/** The spaces, and the slots of the pieces, that the choice at hand is about. @param {View} view */
function subjects({ match, naming, m, choice }) {
  const scratch = choice ? match.site.scratch.filter((it) => it.labels && !naming.term(it).is_hidden) : [];
  return { names: scratch.map((it) => naming.thing(m[it.address], it)), slots: scratch.map((it) => findSlot(m, m[it.address], m[i.ROWS])) };
}

/** @param {BoardMap} map @param {string[]} counted what its bare numbers count */
function keyOf(map, counted) {
  const sorts = map.key.map(([symbol, said], place) => element("span", {}, element("span", { class: "bb-swatch", style: `--tint:${tintOf(map, place)}` }, symbol), said));
  const isSelfEvident = map.key.every(([, said, colour]) => colourOf(colour) && said.toLowerCase() === colour);
  return element("p", { class: "bb-plan-key" }, ...(isSelfEvident ? [] : sorts), counted.length ? element("span", {}, `Numbers show ${series(counted)}.`) : "");
}

/** @param {View} view @param {BoardMap} map @param {number} owner the seat whose own board it is, or 0 */
export function boardOf(view, map, owner) {
  const occupants = occupantsOf(view, map, owner);
  const isMovers = !owner || owner === view.match.mover + 1;
  const options = isMovers ? optionsOn(view, map, occupants) : [];
  const about = subjects(view);
  const grounds = new Map(view.match.extras.grounds);
  const counted = [...new Set([...occupants.values()].flat().flatMap((it) => it.noun ?? []))];
  const on = (/** @type {Spot} */ it) => occupants.get(it.label) ?? [];
  const said = (/** @type {Spot} */ it) => [it.label, it.length && `length ${it.length}`, map.key[it.sort]?.[1], ...on(it).map((one) => one.said)].filter(Boolean).join(", ");

  const spaces = map.spots.filter((it) => !["corner", "edge"].includes(it.shape)).map((spot) => {
    const laid = on(spot).filter((it) => !it.slot).map((it) => grounds.get(it.piece ?? "") || colourOf(view.faces.get(it.piece ?? "")?.colour));
    const tint = laid.find(Boolean) || (spot.sort < 0 ? "" : tintOf(map, spot.sort));
    const shape = outline(spot, { class: "bb-space", ...(tint && { style: `--tint:${tint}` }) });
    shape.append(svg("title", {}, said(spot)));
    const [x, y] = middleOf(spot);
    const symbol = on(spot).length || spot.shape === "circle" ? "" : map.key[spot.sort]?.[0];
    return svg("g", {}, shape, symbol ? label(symbol, x, y, 26, 60, "bb-coordinate") : "");
  });
  const routes = map.spots.filter((it) => map.links.length && it.shape === "edge").map((spot) => {
    const tint = colourOf(view.faces.get(spot.label)?.colour);
    return svg("g", {}, line(spot.points, { class: "bb-route" }), line(spot.points, { class: "bb-open-route", style: tint && `--tint:${tint}` }), svg("title", {}, said(spot)));
  });
  const isSubject = (/** @type {Spot} */ it) => isMovers && (about.names.includes(it.label) || on(it).some((one) => one.slot && about.slots.includes(one.slot)));
  const points = map.spots.flatMap((it) => it.points.map(placed));
  const margin = map.spots.some((it) => it.shape === "corner") ? 40 : map.spots[0].shape === "circle" ? 50 : 62;
  const axes = map.spots.some((it) => it.shape === "corner") ? [] : coordinates(map.spots);
  const [left, top] = [0, 1].map((axis) => Math.min(...points.map((it) => it[axis])) - margin - (axes.length && !axis ? 28 : 0));
  const [width, height] = [0, 1].map((axis) => Math.max(...points.map((it) => it[axis])) + margin + (axes.length && axis ? 28 : 0) - [left, top][axis]);
  const byLayer = ["square", "hexagon", "circle", "edge", "corner"].flatMap((shape) => map.spots.filter((it) => it.shape === shape));
  const picture = svg(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}`, role: "img", "aria-label": `The board. ${map.spots.filter((it) => on(it).length).map(said).join("; ") || "It is empty"}.` },
    ...(routes.length ? routes : map.links.map((it) => line(it, { class: "bb-link-line" }))),
    ...spaces,
    ...axes,
    ...map.spots.filter((it) => on(it).some((one) => one.isNew)).map((it) => outline(it, { class: "bb-new" }, 0.92)),
    ...map.spots.filter(isSubject).map((it) => outline(it, { class: "bb-subject" }, 0.88)),
    ...byLayer.flatMap((it) => contents(it, on(it), counted.length > 1)),
  );

  const controls = options.map(({ spot, option }) => {
    const [x, y] = middleOf(spot);
    const style = `left:${(100 * (x - left)) / width}%;top:${(100 * (y - top)) / height}%;width:${(100 * UNIT * TOUCH_SIZES[spot.shape]) / width}%`;
    return { x, y, control: view.control(option, { class: `bb-spot${on(spot).length || spot.shape === "circle" ? " bb-occupied" : ""}`, style, "aria-label": capital(said(spot)), title: said(spot) }) };
  });
  moveWithArrows(controls, { x: left + width / 2, y: top + height / 2 });
  const board = element("div", { class: "bb-plan", style: `--across:${width / UNIT};--aspect:${width / height}`, role: "group", "aria-label": "The board" }, picture, ...controls.map((it) => it.control));
  const frame = element("div", { class: `bb-plan-frame${isZoomed ? " bb-zoomed" : ""}`, "data-scrolls": "", ...(isMovers && { "data-in-view": options.length || !owner ? "choice" : "" }) }, board);
  const zoom = button({ class: "bb-plain bb-zoom" }, () => (isZoomed = frame.classList.toggle("bb-zoomed")), "Zoom in or out");
  const isFine = width > SMALL_BOARD * UNIT || map.spots.some((it) => it.points[1]);
  const key = keyOf(map, counted.length === 1 ? counted : []);
  key.append(isFine ? zoom : "");
  return element("div", { class: "bb-board-of-game" }, frame, key);
}
