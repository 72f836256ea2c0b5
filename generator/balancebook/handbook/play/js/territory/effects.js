// What a power-up does, and to whom, as in `effects.py`.
import { range } from "../words.js";
import { NOBODY, across, mostSides } from "./board.js";
import { BY_POINTS } from "./rules.js";

/** @typedef {import("./match.js").TerritoryMatch} Game @typedef {import("./rules.js").Effect} Effect @typedef {import("./board.js").Square} Square */

const MOST_POINTS = 1e9;

/** @param {Game} match @param {Effect} effect @param {Square} square @param {number} holder */
export function apply(match, effect, square, holder) {
  const { board, rules } = match;
  const seats = range(rules.seats).map((step) => (holder + step) % rules.seats);
  const owners = square.edges.map((it) => across(square, it)?.owner);
  const targets = { capturer: [holder], opponents: seats.slice(1), everyone: seats }[effect.affects] ?? seats.filter((it) => owners.includes(it));
  if (effect.does === "clear") return clear(board, square, effect.amount, targets);
  if (effect.does === "undo") {
    const loose = () => board.lines.filter((it) => it.drawnAt > 0 && targets.includes(it.drawnBy) && mostSides(it) < 4);
    return pickEach(match, effect, loose, (it) => it.drawnAt, (it) => board.erase(it));
  }
  for (const seat of targets) applyToSeat(match, effect, seat);
}

/** @param {Game} match @param {Effect} effect @param {number} seat */
function applyToSeat(match, effect, seat) {
  const { board, rules } = match;
  const { does } = effect;
  if (does === "give_turns") match.extra[seat] += effect.amount;
  else if (does === "cost_turns") match.skips[seat] += effect.amount;
  else if (does === "give_squares" || does === "remove_squares") {
    const isGift = does === "give_squares";
    const owned = () => board.squares.filter((it) => it.owner !== NOBODY && (it.owner !== seat) === isGift);
    pickEach(match, effect, owned, (it) => it.takenAt, (it) => board.transfer(it, isGift ? seat : NOBODY));
  } else if (rules.win_by === BY_POINTS) {
    const most = MOST_POINTS * rules.parts;
    board.scores[seat] = Math.max(-most, Math.min(scoreAfter(board.scores[seat], effect), most));
  }
}

/** A product is rounded down, and may be too large for a float to hold exactly. @param {number} score @param {Effect} effect */
function scoreAfter(score, { does, amount, per }) {
  if (does === "add" || does === "subtract") return score + (does === "add" ? amount : -amount);
  const product = BigInt(score) * BigInt(amount);
  return Number(product / BigInt(per)) - Number(product % BigInt(per) < 0n);
}

/**
 * Takes the latest candidate, or one by reservoir sampling, as many times as the effect says.
 * @template T @param {Game} match @param {Effect} effect @param {() => T[]} candidates @param {(it: T) => number} timeOf @param {(it: T) => void} take
 */
function pickEach(match, effect, candidates, timeOf, take) {
  for (let left = effect.amount, among = candidates(); left > 0 && among.length; left--, among = candidates()) {
    /** @type {(chosen: T, next: T, place: number) => T} */
    const replace = (chosen, next, place) => ((effect.at_random ? match.chance.below(place + 1) === 0 : timeOf(next) >= timeOf(chosen)) ? next : chosen);
    take(among.reduce(replace, among[0]));
  }
}

/** @param {import("./board.js").Board} board @param {Square} centre @param {number} radius @param {number[]} targets */
function clear(board, centre, radius, targets) {
  const near = board.squares.filter((it) => Math.max(Math.abs(it.row - centre.row), Math.abs(it.column - centre.column)) <= radius);
  const cleared = near.filter((it) => it.sides === 4 && (it.owner === NOBODY || targets.includes(it.owner)));
  for (const square of cleared) board.transfer(square, NOBODY);
  for (const square of near) {
    for (const line of square.edges) {
      // A closed square that is not cleared keeps all four of its sides.
      const isSpared = line.squares.some((it) => it.sides === 4 && !cleared.includes(it));
      if (line.drawnBy !== NOBODY && !isSpared && (cleared.includes(square) || targets.includes(line.drawnBy))) board.erase(line);
    }
  }
}
