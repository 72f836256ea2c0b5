// A board from its seed, as in `board_setup.py`, and the updates of `board_updates.py`.
import { Random } from "../random.js";
import { range } from "../words.js";
import { GAP, PLAIN, SIDE, worthOf } from "./rules.js";

export const NOBODY = -1;
const [SIZE, TERRAIN, HOLE, POWER_UP] = range(4);
const MOST_HOLES = 0.9;

/**
 * @typedef {object} Square
 * @property {number} row
 * @property {number} column
 * @property {number} terrain
 * @property {number} worth
 * @property {Line[]} edges Above, below, left and right.
 * @property {number} sides How many are drawn.
 * @property {number} owner
 * @property {number} takenAt
 * @property {import("./rules.js").PowerUp | null} power
 * @property {"hidden" | "shown" | "counting" | "working"} state
 * @property {number} holder
 * @property {number} timer
 * @typedef {{ number: number, squares: Square[], drawnBy: number, drawnAt: number }} Line `drawnAt` is 0 if it captured.
 * @typedef {import("./rules.js").Rules} Rules
 * @typedef {(purpose: number, row: number, column: number) => Random} Stream
 */

/** 3 if the line captures, 2 if it offers a square, and less if it is safe. @param {Line} line */
export const mostSides = (line) => Math.max(...line.squares.map((it) => it.sides));

/** @param {Square} square @param {Line} line */
export const across = (square, line) => line.squares.find((it) => it !== square);

/** @param {Rules} rules */
const varietyOf = (rules) => Math.min(2 * rules.chance, 1);

/** @param {Rules} rules @param {number} row @param {number} column */
const placedAt = (rules, row, column) => rules.power_ups.find((it) => it.at.some(([down, along]) => down === row && along === column));

/** @param {Rules} rules @param {Random} random */
function drawnTerrain(rules, random) {
  const drawn = range(rules.terrains.length).filter((it) => rules.terrains[it].weight);
  if (!drawn.length || !rules.chance) return PLAIN;
  if (random.float() < varietyOf(rules)) return random.weighted(rules.terrains.map((it) => it.weight));
  // With the slider low, some squares get the commonest terrain that is worth something.
  const worthy = drawn.filter((it) => worthOf(rules, it) > 0);
  return (worthy.length ? worthy : drawn).reduce((best, it) => (rules.terrains[it].weight > rules.terrains[best].weight ? it : best));
}

/** @param {Rules} rules @param {Square[]} squares @param {Stream} stream */
function withHoles(rules, squares, stream) {
  const share = Math.min(2 * rules.chance * rules.holes, MOST_HOLES);
  let holes = Math.min(Math.trunc(share * squares.length + 0.5 + 1e-9), squares.length - 1);
  let candidates = squares.filter((it) => !placedAt(rules, it.row, it.column)).length;
  return squares.filter(({ row, column }) => {
    const isHole = !placedAt(rules, row, column) && stream(HOLE, row, column).float() * candidates-- < holes;
    holes -= Number(isHole);
    return !isHole;
  });
}

/** @param {Rules} rules @param {Square} square @param {Random} random */
function placePowerUp(rules, square, random) {
  const placed = placedAt(rules, square.row, square.column);
  const drawn = random.float();
  const weights = rules.power_ups.map((it) => it.weight);
  if (placed) square.power = placed.is_chancy && drawn >= varietyOf(rules) ? null : placed;
  else if (weights.some(Boolean) && drawn < 2 * rules.chance * rules.density) square.power = rules.power_ups[random.weighted(weights)];
  if (square.power?.hidden || square.power?.is_left_out) square.state = "hidden";
}

export class Board {
  /** @param {Rules} rules @param {bigint} seed */
  constructor(rules, seed) {
    /** @type {Stream} */
    const stream = (purpose, row, column) => new Random(seed, 16 * (row * SIDE + column) + 4 * purpose);
    const random = stream(SIZE, 0, 0);
    const [rows, columns] = [rules.rows, rules.columns].map((sizes) => {
      const drawn = random.oneOf(sizes);
      return random.float() < varietyOf(rules) ? drawn : sizes[(sizes.length - 1) >> 1];
    });
    this.rows = rows;
    this.columns = columns;
    /** Every line that a full board would have: those across in reading order, and then those down. @type {Line[]} */
    this.lines = range(2 * rows * columns + rows + columns).map((number) => ({ number, squares: [], drawnBy: NOBODY, drawnAt: 0 }));
    const all = range(rows * columns).map((number) => {
      const row = Math.floor(number / columns);
      const column = number % columns;
      const terrain = rules.layout.length ? rules.layout[row][column] : drawnTerrain(rules, stream(TERRAIN, row, column));
      const left = rows * columns + columns + number + row;
      const edges = [number, number + columns, left, left + 1].map((it) => this.lines[it]);
      const empty = { sides: 0, owner: NOBODY, takenAt: 0, power: null, state: "shown", holder: NOBODY, timer: 0 };
      return /** @type {Square} */ ({ row, column, terrain, worth: worthOf(rules, terrain), edges, ...empty });
    });
    this.squares = withHoles(rules, all.filter((it) => it.terrain !== GAP), stream);
    for (const square of this.squares) {
      for (const line of square.edges) line.squares.push(square);
      placePowerUp(rules, square, stream(POWER_UP, square.row, square.column));
    }
    /** In the order that the bots' random numbers count through. */
    this.open = this.lines.filter((it) => it.squares.length);
    this.scores = range(rules.seats).map(() => 0);
    this.moves = 0;
  }

  /** Returns the squares that it closes, which the seat takes. @param {Line} line @param {number} seat */
  draw(line, seat) {
    this.open[this.open.indexOf(line)] = this.open[this.open.length - 1];
    this.open.pop();
    line.drawnBy = seat;
    const closed = line.squares.filter((it) => ++it.sides === 4);
    for (const square of closed) {
      [square.owner, square.takenAt] = [seat, this.moves];
      this.scores[seat] += square.worth;
    }
    return closed;
  }

  /** @param {Line} line */
  erase(line) {
    [line.drawnBy, line.drawnAt] = [NOBODY, 0];
    this.open.push(line);
    for (const square of line.squares) square.sides--;
  }

  /** A power-up that was held there stops working. @param {Square} square @param {number} seat or NOBODY */
  transfer(square, seat) {
    if (square.owner !== NOBODY) this.scores[square.owner] -= square.worth;
    if (seat !== NOBODY) this.scores[seat] += square.worth;
    [square.owner, square.takenAt] = [seat, seat === NOBODY ? 0 : this.moves];
    if (square.state === "working") this.retire(square);
  }

  /** Removes a spent power-up. A permanent one stays, to be captured again. @param {Square} square */
  retire(square) {
    Object.assign(square, { state: "shown", holder: NOBODY, timer: 0, power: square.power?.permanent ? square.power : null });
  }
}
