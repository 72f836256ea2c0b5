// After a game: a chart of each player's prospects, and the moves that cost most.
import { amount, range } from "../words.js";
import { element, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 170, 40, 32];
const MOST_LISTED = 3;
const LEAST_CHANCE = 0.02;
const LEAST_POINTS = 0.5;
const DASHES = ["", "7 4", "2 3", "9 3 2 3"];
const TITLES = { chance: "Chance of winning", score: "Likely final score", lead: "Likely final lead" };

/** @param {Review} review @param {string[]} names */
function chart({ measure, course }, names) {
  const all = course.flat();
  const [low, high] = measure === "chance" ? [0, 1] : [Math.floor(Math.min(0, ...all)), Math.ceil(Math.max(1, ...all))];
  const x = (/** @type {number} */ move) => LEFT + ((WIDTH - LEFT - 12) * move) / (course.length - 1);
  const y = (/** @type {number} */ it) => 8 + ((HEIGHT - BOTTOM - 8) * (high - it)) / (high - low);
  const said = (/** @type {number} */ it) => (measure === "chance" ? `${Math.round(100 * it)}%` : amount(it));
  const stroke = (/** @type {number} */ seat) => ({ stroke: `var(--bb-series-${seat + 1})`, "stroke-dasharray": DASHES[seat % DASHES.length], "stroke-width": 2.5, fill: "none" });
  const levels = [low, (low + high) / 2, high].flatMap((it) => [
    svg("line", { x1: LEFT, x2: WIDTH - 12, y1: y(it), y2: y(it), class: "bb-rule" }),
    svg("text", { x: LEFT - 5, y: y(it) + 4, "text-anchor": "end" }, said(it)),
  ]);
  const ticks = [...new Set([1, 2, 3].map((it) => Math.round(((course.length - 2) * it) / 4)))].filter(Boolean).map((it) => [it, String(it)]);
  const along = [[0, "Start"], ...ticks, [course.length - 1, "End"]].map(([at, text]) => svg("text", { x: x(Number(at)), y: HEIGHT - BOTTOM + 14, "text-anchor": "middle" }, String(text)));
  const lines = names.map((name, seat) => svg("polyline", { points: course.map((it, move) => `${x(move)},${y(it[seat])}`).join(" "), ...stroke(seat) }, svg("title", {}, name)));
  const middle = course[Math.floor(course.length / 2)];
  const alt = `${TITLES[measure]}, move by move. Half-way: ${names.map((it, seat) => `${it} ${said(middle[seat])}`).join(", ")}.`;
  const key = names.map((name, seat) => element("span", {}, svg("svg", { width: 28, height: 10, "aria-hidden": "true" }, svg("line", { x1: 0, x2: 28, y1: 5, y2: 5, ...stroke(seat) })), ` ${name}`));
  return [
    element("p", {}, element("b", {}, `${TITLES[measure]}, move by move`)),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "bb-course", role: "img", "aria-label": alt }, ...levels, ...along, svg("text", { x: (WIDTH + LEFT) / 2, y: HEIGHT - 2, "text-anchor": "middle" }, "Move"), ...lines),
    element("p", { class: "bb-plan-key" }, ...key),
  ];
}

/** @param {Review} review @param {string[]} names @param {number[]} seats whose moves are listed */
function costliest({ measure, moves }, names, seats) {
  const isChance = measure === "chance";
  const costly = range(moves.length).filter((it) => seats.includes(moves[it].seat) && moves[it].cost >= (isChance ? LEAST_CHANCE : LEAST_POINTS));
  const items = costly.sort((a, b) => moves[b].cost - moves[a].cost).slice(0, MOST_LISTED).map((place) => {
    const { seat, prompt, taken, better, cost } = moves[place];
    const lost = isChance ? `about ${Math.min(Math.round(100 * cost), 99)} more wins in 100` : `about ${amount(Math.round(10 * cost) / 10)} more points`;
    return element("li", {}, `Move ${place + 1} (${prompt.replace(/[.:]$/, "")}): ${names[seat]} chose ${taken}. ${better} looked worth ${lost}.`);
  });
  return [element("p", {}, element("b", {}, "The moves that cost most")), items.length ? element("ol", {}, ...items) : element("p", {}, "The computer saw no move that cost much.")];
}

/** Fills the box as the work goes on, and stops if it leaves the page. @param {HTMLElement} box @param {Generator<number, Review>} steps @param {string[]} names @param {number[]} seats */
export function showReview(box, steps, names, seats) {
  const until = performance.now() + 50;
  let step = steps.next();
  while (!step.done && performance.now() < until) step = steps.next();
  if (step.done) {
    const caption = "These are the estimates of a computer player that taught itself the game, from what each player could see. It can be wrong.";
    box.replaceChildren(...chart(step.value, names), ...costliest(step.value, names, seats), element("p", { class: "bb-caption" }, caption));
  } else if (box.isConnected) {
    box.replaceChildren(element("progress", { value: step.value, "aria-label": "Reviewing the game" }));
    setTimeout(() => showReview(box, steps, names, seats));
  }
}
