// The `greedy` and `chains` bots, as in `engines/territory/bots/`. Neither looks at a power-up.
import { NOBODY, across, mostSides } from "./board.js";

/** @typedef {import("./board.js").Board} Board @typedef {import("./board.js").Square} Square @typedef {import("./board.js").Line} Line */

/** @param {Board} board */
export const captures = (board) => board.open.filter((it) => mostSides(it) === 3);

/** @param {Board} board */
const safeLines = (board) => board.open.filter((it) => mostSides(it) < 2);

/** @param {Square[]} squares */
const worthOfAll = (squares) => squares.reduce((sum, it) => sum + it.worth, 0);

/** @param {Square} square @param {Line} [excluded] */
const openSide = (square, excluded) => /** @type {Line} */ (square.edges.find((it) => it.drawnBy === NOBODY && it !== excluded));

/** @param {Board} board @param {Rng} choiceRng */
export const greedyLine = (board, choiceRng) => choiceRng.oneOf([captures(board), safeLines(board)].find((it) => it.length) ?? board.open);

/** @param {Board} board @param {Rng} choiceRng @param {boolean} mayDecline */
export function chainsLine(board, choiceRng, mayDecline) {
  if (captures(board).length) return mayDecline ? captureOrDecline(board) : greedyLine(board, choiceRng);
  if (safeLines(board).length) return greedyLine(board, choiceRng);
  const [cheapest] = chainsOf(board, []);
  const [square] = cheapest.squares;
  const line = openSide(square);
  // A chain of two is opened in the middle, so that it cannot be declined.
  return cheapest.squares.length === 2 && across(square, line)?.sides !== 2 ? openSide(square, line) : line;
}

/** If a double-deal is possible here: the squares given up, and the line to draw. @param {Square} square */
function doubleDeal(square) {
  const second = across(square, openSide(square));
  if (second?.sides !== 2) return null;
  const line = openSide(second, openSide(square));
  const third = across(second, line);
  if (!third || third.sides < 2) return { squares: [square, second], line };
  const fourth = third.sides === 2 ? across(third, openSide(third, line)) : undefined;
  return fourth?.sides === 3 ? { squares: [square, second, third, fourth], line } : null;
}

/** Takes every other square first, and then decides whether to double-deal. @param {Board} board */
function captureOrDecline(board) {
  const capturable = board.squares.filter((it) => it.sides === 3);
  const free = capturable.find((it) => !doubleDeal(it));
  if (free) return openSide(free);
  const deals = capturable.flatMap((it) => doubleDeal(it) ?? []);
  const { squares, line } = deals.reduce((largest, it) => (it.squares.length > largest.squares.length ? it : largest));
  const isAllThatIsLeft = 2 * capturable.length === squares.length && !safeLines(board).length;
  return isAllThatIsLeft && worthOfControl(board, line) > worthOfAll(squares) ? line : openSide(squares[0]);
}

/** Cheapest first. @param {Board} board @param {Square[]} skipped */
function chainsOf(board, skipped) {
  const seen = new Set(skipped);
  const chains = [];
  for (const start of board.squares) {
    if (start.sides !== 2 || seen.has(start)) continue;
    const chain = { squares: [start], isLoop: true };
    seen.add(start);
    for (const square of chain.squares) {
      for (const other of square.edges.filter((it) => it.drawnBy === NOBODY).map((it) => across(square, it))) {
        if (other?.sides !== 2) chain.isLoop = false;
        else if (!seen.has(other)) {
          seen.add(other);
          chain.squares.push(other);
        }
      }
    }
    chains.push(chain);
  }
  return chains.sort((a, b) => worthOfAll(a.squares) - worthOfAll(b.squares) || a.squares.length - b.squares.length);
}

/** The lead of whoever does not open the next chain, if the cheapest is always opened. @param {Board} board @param {Line} declined */
function worthOfControl(board, declined) {
  let lead = 0;
  let junctions = worthOfAll(board.squares.filter((it) => it.sides < 2));
  for (const { squares, isLoop } of chainsOf(board, declined.squares).reverse()) {
    const givenUp = ((isLoop ? 4 : 2) * worthOfAll(squares)) / squares.length;
    lead = worthOfAll(squares) + junctions + (squares.length > 2 ? Math.max(-lead, lead - 2 * givenUp) : -lead);
    junctions = 0; // they tend to fall with the last chain
  }
  return lead;
}
