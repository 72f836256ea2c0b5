// Draws Dots and Squares: the scores, the board with a button on each line that may be drawn, and what has happened.
import { moveWithArrows } from "../page/arrows.js";
import { button, element } from "../page/dom.js";
import { amount, counted, range } from "../words.js";
import { NOBODY } from "./board.js";
import { marker, markerForm } from "./markers.js";
import { TerritoryMatch } from "./match.js";
import { rulesForm } from "./rules-form.js";
import { changed, scaleOf } from "./rules.js";

/**
 * @typedef {object} Extras What a link is not tied to.
 * @property {string[][]} colours
 * @property {Player[]} players For the most that can play.
 * @property {string} ground The colour of a plain square.
 * @property {{ name: string, colour: string }[]} terrains
 * @property {{ name: string, icon: string, text: string, effects: string[] }[]} power_ups
 * @property {[number, string][]} slider
 * @typedef {TerritoryMatch & { extras: Extras }} Shown
 * @typedef {import("./board.js").Line} Line
 */

const SIDES = ["Top", "Bottom", "Left", "Right"];

/** @param {number} x @param {number} y in squares */
const at = (x, y) => `--x:${x};--y:${y}`;

/** @param {Shown} match @param {import("./rules.js").PowerUp} power */
const aboutPower = ({ extras, rules }, power) => extras.power_ups[rules.power_ups.indexOf(power)];

/** Its middle, and its place in words. @param {Line} line */
function whereIs(line) {
  const [{ row, column, edges }] = line.squares;
  const side = edges.indexOf(line);
  const x = column + [0.5, 0.5, 0, 1][side];
  const y = row + [0, 1, 0.5, 0.5][side];
  return { x, y, way: side < 2 ? "bb-across" : "bb-down", name: `${SIDES[side]} of row ${row + 1}, column ${column + 1}` };
}

/** The last turn, and any before it that a person has not seen. @param {Shown} match @param {Scene} scene */
function recentSteps({ steps }, { players }) {
  let start = steps.length - 1;
  while (start > 0 && (players[steps[start].seat].who.startsWith("bot:") || steps[start - 1].seat === steps[start].seat)) start--;
  return steps.slice(Math.max(start, 0));
}

/** @param {Shown} match @param {Scene} scene @param {import("./board.js").Square} square */
function squareOf(match, { names, players }, square) {
  const { extras, rules } = match;
  const { row, column, owner, power, state, timer } = square;
  const terrain = extras.terrains[square.terrain];
  const worth = amount(square.worth / scaleOf(rules));
  const about = power && state !== "hidden" ? aboutPower(match, power) : null;
  const facts = [`Row ${row + 1}, column ${column + 1}`, terrain?.name, `worth ${worth}`, `${square.sides} of 4 sides drawn`, about?.name, names[owner] && `taken by ${names[owner]}`];
  const fired = match.steps.at(-1)?.happenings.some((it) => it.square === square && it.what === "fired") ? " bb-fired" : "";
  const style = `${at(column + 0.5, row + 0.5)};background:${terrain?.colour ?? extras.ground}`;
  return element(
    "div",
    { class: `bb-square${fired}`, style, role: "img", "aria-label": facts.filter(Boolean).join(", ") },
    rules.terrains.length ? element("small", {}, worth) : "",
    owner === NOBODY ? "" : marker(extras.colours, players[owner]),
    about ? element("span", { class: "bb-power", title: `${about.name}: ${about.text}` }, about.icon, element("sub", {}, timer ? String(timer) : "")) : "",
  );
}

/** @param {Shown} match @param {(move: number) => void} onMove */
function lineButtons(match, onMove) {
  const lines = match.legalMoves().sort((a, b) => a - b).map((move) => {
    const { x, y, way, name } = whereIs(match.board.lines[move]);
    const attributes = { class: `bb-line ${way}`, style: at(x, y), "data-move": move, "aria-label": name };
    return { x, y, control: button(attributes, () => onMove(move)) };
  });
  const last = match.steps.at(-1);
  moveWithArrows(lines, last ? whereIs(last.line) : { x: 0, y: 0 });
  return lines.map((it) => it.control);
}

/** @param {Shown} match @param {Scene} scene */
function boardOf(match, scene) {
  const { board, extras } = match;
  const recent = recentSteps(match, scene).map((it) => it.line);
  const drawn = board.lines.filter((it) => it.drawnBy !== NOBODY).map((line) => {
    const { x, y, way } = whereIs(line);
    const colour = extras.colours[scene.players[line.drawnBy].colour][1];
    return element("span", { class: `bb-drawn ${way}${recent.includes(line) ? " bb-recent" : ""}`, style: `${at(x, y)};--colour:${colour}` });
  });
  const corners = new Set(board.squares.flatMap((it) => range(4).map((corner) => at(it.column + (corner & 1), it.row + (corner >> 1)))));
  const grid = element(
    "div",
    { class: "bb-grid", style: `--rows:${board.rows};--columns:${board.columns}`, role: "group", "aria-label": "The board" },
    ...board.squares.map((it) => squareOf(match, scene, it)),
    ...drawn,
    ...[...corners].map((style) => element("span", { class: "bb-dot", style })),
    ...(scene.onMove ? lineButtons(match, scene.onMove) : []),
  );
  return element("div", { class: "bb-paper", "data-scrolls": "", "data-in-view": scene.onMove ? "choice" : "" }, grid);
}

/** @param {Shown} match @param {string[]} names @param {import("./match.js").Happening} happening */
function inWords(match, names, { what, power, seat, effect }) {
  const { name, effects } = aboutPower(match, power);
  if (what === "fired") return `${name} (${names[seat]}) ${effects[effect].split("its capturer").join(names[seat])}.`;
  return what === "taken" ? `${names[seat]} picks up ${name}.` : `${name} vanishes.`;
}

/** @param {Shown} match */
function howToWin({ extras, rules }) {
  const goal = extras.terrains[rules.win_by]?.name ?? ["points", "squares"].at(rules.win_by);
  return [
    "On your turn, draw a line between two dots. From the keyboard, use the arrows and Enter.",
    `If it closes a square, you take the square and draw again.${rules.must_capture ? " You must close one if you can." : ""}`,
    `The most ${goal} wins.`,
  ];
}

/** What each terrain and power-up is. @param {Shown} match */
function keyOf({ extras, rules, board }) {
  /** @param {string} sign @param {string} colour @param {string} text */
  const keyed = (sign, colour, text) => element("div", { class: "bb-key" }, element("span", { class: "bb-marker", style: `background:${colour}` }, sign || "\u00a0"), element("span", {}, text));
  return [
    ...extras.terrains.filter((_, n) => board.squares.some((it) => it.terrain === n)).map((it) => keyed("", it.colour, it.name)),
    ...extras.power_ups.filter((_, n) => !rules.power_ups[n].is_left_out).map((it) => keyed(it.icon, extras.ground, `${it.name}: ${it.text}`)),
  ];
}

/** @param {Shown} match @param {Scene} scene @returns {Drawing} */
function draw(match, scene) {
  const { extras, rules, board, steps } = match;
  const { names, players } = scene;
  const scores = players.map((player, seat) => {
    const owed = [match.extra[seat] && counted(match.extra[seat], "extra line"), match.skips[seat] && `misses ${counted(match.skips[seat], "turn")}`];
    const score = element("b", {}, amount(board.scores[seat] / scaleOf(rules)));
    return element("span", { class: seat === match.mover ? "bb-to-move" : "" }, marker(extras.colours, player), ` ${names[seat]} `, score, element("small", {}, owed.filter(Boolean).join(", ")));
  });
  const recent = recentSteps(match, scene);
  const [earlier, lately] = [steps.slice(0, steps.length - recent.length), recent].map((some) =>
    some.flatMap((it) => [
      `${names[it.seat]} ${it.closed ? `captures ${counted(it.closed, "square")}` : "draws a line"}.`,
      ...it.skipped.map((seat) => `${names[seat]} misses a turn.`),
      ...it.happenings.map((each) => inWords(match, names, each)),
    ]),
  );
  return {
    table: [boardOf(match, scene), ...keyOf(match)],
    story: [...earlier, ...lately].map((text, place) => ({ text, badge: "", isNew: place >= earlier.length })),
    controls: [...(scene.onMove ? [element("b", {}, "Draw a line between two dots.")] : []), element("div", { class: "bb-scores" }, ...scores)],
  };
}

/** @param {{ rules: import("./rules.js").Rules, extras: Extras }} chosen @param {Play} play @returns {Shown} */
function start({ rules, extras }, { changes, players, seed }) {
  const shown = bbStandIns(extras.power_ups.map(({ name, icon }) => ({ name, sign: icon })));
  const match = new TerritoryMatch(changed(rules, changes, players.length), BigInt(seed));
  return Object.assign(match, { extras: { ...extras, power_ups: extras.power_ups.map((it) => ({ ...it, icon: shown(it.icon) })) } });
}

/** @type {Engine} */
export const territory = {
  seats: ({ extras }) => [2, extras.players.length],
  players: ({ extras }) => extras.players.map((/** @type {Player} */ it) => ({ ...it, sign: bbStandIns([it])(it.sign) })),
  bots: () => ["greedy", "chains"],
  start,
  draw,
  howToWin,
  reference: keyOf,
  rulesForm,
  markerForm,
  pace: 400,
  skipsForcedMoves: false,
};
