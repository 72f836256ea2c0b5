// The order of play, as in `turns.py`. A move is a line's number.
import { Random } from "../random.js";
import { range } from "../words.js";
import { Board, NOBODY } from "./board.js";
import { captures, chainsLine, greedyLine } from "./bots.js";
import { apply } from "./effects.js";
import { scaleOf } from "./rules.js";

const CAP_FOR_A_LINE = 5;

/**
 * @typedef {import("./board.js").Square} Square
 * @typedef {import("./rules.js").PowerUp} PowerUp
 * @typedef {{ what: "taken" | "fired" | "vanished", square: Square, power: PowerUp, seat: number, effect: number }} Happening
 * @typedef {{ seat: number, line: import("./board.js").Line, closed: number, happenings: Happening[], skipped: number[] }} Step
 */

/** @implements {Match} */
export class TerritoryMatch {
  /** @param {import("./rules.js").Rules} rules @param {bigint} seed */
  constructor(rules, seed) {
    this.rules = rules;
    this.board = new Board(rules, seed);
    this.chance = new Random(new Random(~seed).bits());
    this.moveCap = rules.move_cap || CAP_FOR_A_LINE * this.board.open.length;
    this.hasSecrets = false;
    this.seat = 0;
    this.turns = 1;
    this.extra = range(rules.seats).map(() => 0);
    this.skips = [...this.extra];
    /** @type {Step[]} */
    this.steps = [];
  }

  get mover() {
    return this.board.open.length && this.board.moves < this.moveCap ? this.seat : -1;
  }

  legalMoves() {
    const forced = this.rules.must_capture ? captures(this.board) : [];
    return this.mover < 0 ? [] : (forced.length ? forced : this.board.open).map((it) => it.number);
  }

  /** @param {string} bot @param {Rng} choiceRng */
  botMove(bot, choiceRng) {
    // Double-dealing works only against one opponent, and only if it ends the turn.
    const mayDecline = !this.rules.must_capture && this.rules.seats === 2 && !this.extra[this.seat];
    return (bot === "chains" ? chainsLine(this.board, choiceRng, mayDecline) : greedyLine(this.board, choiceRng)).number;
  }

  /** @param {number} move */
  play(move) {
    const { board } = this;
    const line = this.board.lines[move];
    board.moves++;
    const closed = board.draw(line, this.seat);
    /** @type {Step} */
    const step = { seat: this.seat, line, closed: closed.length, happenings: [], skipped: [] };
    this.steps.push(step);
    for (const square of closed) if (square.power) this.pickUp(square, square.power);
    if (closed.length) return;
    line.drawnAt = board.moves;
    if (this.extra[this.seat]) {
      this.extra[this.seat]--;
      return;
    }
    this.turns++;
    while (this.skips[(this.seat = (this.seat + 1) % this.rules.seats)]) {
      this.skips[this.seat]--;
      step.skipped.push(this.seat);
    }
    this.startTurn();
  }

  /** @param {Happening["what"]} what @param {Square} square @param {PowerUp} power */
  note(what, square, power, seat = this.seat, effect = 0) {
    this.steps.at(-1)?.happenings.push({ what, square, power, seat, effect });
  }

  /** @param {Square} square @param {PowerUp} power */
  pickUp(square, power) {
    if (square.state === "counting" && !power.permanent) return;
    if (power.is_left_out) {
      [square.power, square.state] = [null, "shown"];
      return;
    }
    square.holder = this.seat;
    if (power.when === "now") return this.trigger(square, power);
    if (power.when === "held" && square.owner !== this.seat) return this.board.retire(square);
    [square.state, square.timer] = power.when === "held" ? ["working", power.lasts] : ["counting", power.countdown];
    this.note("taken", square, power);
  }

  /** @param {Square} square @param {PowerUp} power */
  trigger(square, power) {
    const { holder } = square;
    // A held power-up whose timer is 0 never runs out.
    if (square.state !== "working" || square.timer === 1) this.board.retire(square);
    else if (square.timer) square.timer--;
    const effect = power.effects.length > 1 ? this.chance.below(power.effects.length) : 0;
    this.note("fired", square, power, holder, effect);
    apply(this, power.effects[effect], square, holder);
  }

  startTurn() {
    for (const square of this.board.squares) {
      const { power, state } = square;
      if (!power || state === "working") continue;
      if (state === "counting") {
        if (!--square.timer) this.trigger(square, power);
      } else if (power.vanishes_after && power.vanishes_after < this.turns) {
        if (state === "shown") this.note("vanished", square, power);
        [square.power, square.state] = [null, "shown"];
      }
    }
    for (const it of this.board.squares) if (it.power && it.state === "working" && it.holder === this.seat) this.trigger(it, it.power);
  }

  /** @returns {Outcome | null} */
  outcome() {
    if (this.mover >= 0) return null;
    const { scores, open, moves } = this.board;
    const leaders = open.length ? [] : range(scores.length).filter((it) => scores[it] === Math.max(...scores));
    return {
      results: scores.map((_, seat) => (!leaders.includes(seat) ? "lose" : leaders.length > 1 ? "draw" : "win")),
      sides: range(scores.length),
      scores: scores.map((it) => it / scaleOf(this.rules)),
      length: moves,
      remark: open.length ? "The game is stopped at the move cap, with no winner." : "",
      isFaulty: false,
    };
  }

  position() {
    const { lines, squares, scores } = this.board;
    const states = ["hidden", "shown", "counting", "working"];
    const onSquares = squares.flatMap((it) => [it.owner, it.power ? this.rules.power_ups.indexOf(it.power) : NOBODY, states.indexOf(it.state), it.timer]);
    return [this.seat, ...scores, ...this.extra, ...this.skips, ...lines.map((it) => it.drawnBy), ...onSquares];
  }
}
