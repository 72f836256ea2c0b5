// One game, a choice at a time. A move is an option's place among those on offer.
import { Random } from "../random.js";
import { amount, range } from "../words.js";
import { i, limits } from "./instructions.js";
import { Fault, run } from "./interpreter.js";
import { weighOptions } from "./learner/rating.js";

const MOST_DECKS = 8;

/** @param {Float64Array} m once it is scored @param {number} seat @param {number} level 0, or that of a tie-breaker */
function scoreAt(m, seat, level) {
  const cell = m[i.STANDINGS] + seat * (i.KEYS + 2 * m[i.LEVELS]) + i.KEYS + 2 * level;
  return m[cell] / m[cell + 1];
}

/** @implements {Match} */
export class GameMatch {
  /** @param {import("./program.js").Program} program @param {import("./program.js").Extras} extras @param {bigint} seed */
  constructor(program, extras, seed) {
    this.program = program;
    this.extras = extras;
    this.hasSecrets = extras.has_private_parts;
    this.m = new Float64Array(program.memory.length + limits.OPTIONS);
    this.m.set(program.memory);
    // The first number from the seed is for the bots.
    this.chance = new Random(seed, 1);
    /** @type {number[][]} */
    this.events = [];
    /** How many events there had been when each seat last had a real choice. */
    this.lastChose = range(program.seats).map(() => 0);
    this.choices = 0;
    this.status = i.AT_CHOICE;
    this.fault = "";
    this.reason = "";
    /** At the last real choice. */
    this.before = { mover: -1, luck: 0n };
    /** The same game with no `say`, whose instructions the learner knows. @type {GameMatch} */
    this.plain = extras.plain ? new GameMatch(extras.plain, { ...extras, plain: null }, seed) : this;
    this.goOn();
  }

  goOn() {
    const { m, program } = this;
    try {
      this.status = run(program.code, m, this.chance, this.events, (pc) => (this.reason = this.extras.reasons[pc] ?? ""));
      if (this.status !== i.AT_CHOICE || this.choices < program.move_cap) return;
      [m[i.VERDICT], m[i.PC]] = [i.ALL_LOSE, m[i.SCORING]];
      run(program.code, m, this.chance, this.events);
      this.status = i.CAPPED;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      if (this.plain !== this && !this.plain.fault) return this.dropTheStory();
      [this.status, this.fault] = [i.FAULTED, this.extras.faults[error.fault].split("\0").join(this.detailOf(error))];
    }
  }

  /** A fault in a `say` must not stop the game, which goes on without them. */
  dropTheStory() {
    Object.assign(this, this.plain, { plain: this, extras: { ...this.extras, reasons: {} }, reason: "" });
  }

  /** What a fault is about. @param {Fault} error */
  detailOf({ fault, detail }) {
    const { m, program } = this;
    if (fault === i.NOT_THERE) return program.labels[program.kinds[detail]];
    if (fault !== i.PILE_IS_FULL) return amount(detail);
    return `“${program.piles.find((it) => it.address === detail)?.name}” holds at most ${amount(m[m[detail + i.ROW] + i.ROW_CAPACITY])}`;
  }

  get mover() {
    return this.status === i.AT_CHOICE ? this.m[this.program.code[this.m[i.PC]][2]] - 1 : -1;
  }

  get site() {
    return this.program.sites[this.m[i.PC]];
  }

  get values() {
    return [...this.m.subarray(this.m[i.OPTIONS]).subarray(0, this.m[i.OPTION_COUNT])];
  }

  legalMoves() {
    return range(this.status === i.AT_CHOICE ? this.m[i.OPTION_COUNT] : 0);
  }

  /** Whether its one option is to pass, or to name the only rival. */
  get isFormality() {
    const { m, site } = this;
    return m[i.OPTION_COUNT] === 1 && (m[m[i.OPTIONS]] === i.PASS || site.is_seat);
  }

  /** Whether its player is part-way through a move, and has left nothing to chance in it. */
  get isRetractable() {
    const { before, site } = this;
    const goesOn = this.extras.vocabulary.choices.some(([name, it]) => name === site?.name && !it.opens_a_move);
    return goesOn && before.mover === this.mover && before.luck === this.chance.state && !this.hasSecretNews(this.mover);
  }

  /** Whether this seat has been shown something since its last move that others were not. @param {number} seat */
  hasSecretNews(seat) {
    const everyone = 2 ** this.program.seats - 1;
    const telling = [i.SHOWN, i.PEEKED, i.SAID, i.ROLLED];
    const isOthers = (/** @type {number[]} */ it) => it[0] !== i.SHOWN || this.m[it[2] + i.SEERS] !== 1 << seat;
    return this.events.slice(this.lastChose[seat]).some((it) => telling.includes(it[0]) && (it[1] >> seat) & 1 && (it[1] & everyone) !== everyone && isOthers(it));
  }

  /** Each seat's, if the game were to end now. It is null if it cannot be worked out yet. */
  scoresSoFar() {
    const m = this.m.slice();
    m[i.PC] = m[i.SCORING];
    try {
      if (run(this.program.code, m, null, []) !== i.OVER) return null;
    } catch (error) {
      if (error instanceof Fault) return null;
      throw error;
    }
    return range(this.program.seats).map((seat) => scoreAt(m, seat, 0));
  }

  /** How a tie was broken, or else the rule that ended the game. @param {string[]} results */
  why(results) {
    const { m, extras } = this;
    const winner = results.indexOf("win");
    const level = range(results.length).filter((it) => winner >= 0 && results[it] === "lose" && scoreAt(m, it, 0) === scoreAt(m, winner, 0));
    const deciding = range(m[i.LEVELS]).find((it) => level.some((seat) => scoreAt(m, seat, it) !== scoreAt(m, winner, it)));
    if (deciding && !m[i.VERDICT]) return `The tie-break decides it${extras.tie_breaks[deciding - 1] ? `: ${extras.tie_breaks[deciding - 1]}` : ""}.`;
    const isSaid = this.events.slice(Math.max(...this.lastChose)).some((it) => it[0] === i.SAID && it[1] === i.EVERYONE);
    return this.reason && !isSaid ? `The rule: “${this.reason}”` : "";
  }

  /** @param {number} move */
  play(move) {
    const { m } = this;
    if (m[i.OPTION_COUNT] > 1 || this.before.mover !== this.mover) this.before = { mover: m[i.OPTION_COUNT] > 1 ? this.mover : -1, luck: this.chance.state };
    if (this.plain !== this) this.plain.play(move);
    if (!this.isFormality) this.lastChose[this.mover] = this.events.length;
    m[this.program.code[m[i.PC]][1]] = m[m[i.OPTIONS] + move];
    m[i.PC] += 1 + m[i.STRATEGIES];
    this.choices++;
    this.goOn();
  }

  /** @param {string} bot @param {Rng} choiceRng */
  botMove(bot, choiceRng) {
    const { learner } = this.extras;
    if (bot === "learner" && learner) {
      // In a very long game it may be going round in circles.
      const isRestless = this.choices > learner.policy.patience * this.program.seats && choiceRng.float() < i.RESTLESS;
      return isRestless ? choiceRng.below(this.m[i.OPTION_COUNT]) : choiceRng.weighted(weighOptions(learner, this.plain));
    }
    const wanted = this.consult(this.extras.strategies.indexOf(bot));
    return wanted >= 0 ? wanted : choiceRng.below(this.m[i.OPTION_COUNT]);
  }

  /** The option that a strategy takes, or -1 if it does not care. It works on a copy, so that a replay need not ask it. @param {number} strategy */
  consult(strategy) {
    if (strategy < 0) return -1;
    const m = this.m.slice(0, this.m[i.OPTIONS] + this.m[i.OPTION_COUNT]);
    m[i.PC] += 1 + strategy;
    try {
      run(this.program.code, m, new Random(this.chance.state), []);
    } catch (error) {
      if (error instanceof Fault) return -1;
      throw error;
    }
    return m[i.DETAIL];
  }

  /** @returns {Outcome | null} */
  outcome() {
    if (this.status === i.AT_CHOICE) return null;
    const seats = range(this.program.seats).map((seat) => this.m.subarray(i.ENDING + i.SEAT_CELLS + seat * i.SEAT_WIDTH));
    let remark = this.extras.has_verdict ? "" : "The game is over.";
    if (this.status === i.CAPPED) remark = "The game is stopped at the move cap, with no winner.";
    if (this.fault) remark = `The game cannot go on, because its rules have a mistake: ${this.fault}. Please send this link to the designer.`;
    const results = seats.map((it) => (!this.extras.has_verdict ? "" : it[i.WON] ? "win" : it[i.PLACE] ? "lose" : "draw"));
    return {
      results,
      why: this.status === i.OVER ? this.why(results) : "",
      sides: seats.map((_, seat) => this.m[this.m[i.STANDINGS] + seat * (i.KEYS + 2 * this.m[i.LEVELS]) + i.CAPTAIN]),
      scores: seats.map((it) => it[i.SCORE] / it[i.SCORE + 1]),
      length: this.m[i.LENGTH] || this.choices,
      remark,
      isFaulty: this.status === i.FAULTED,
    };
  }

  /** Stored links hold a checksum of this, so it must not depend on how the rules were compiled. */
  position() {
    const { numbers, piles } = this.program;
    return [this.mover, this.legalMoves().length, ...[...numbers, ...piles].flatMap((it) => this.cellsOf(it))];
  }

  /** A number's or a list's cells, or a pile's size and then its copies of each kind. @param {import("./program.js").Variable} it */
  cellsOf(it) {
    const length = this.program.piles.includes(it) ? 1 + this.program.kinds.length : (it.length ?? 1);
    return [...this.m.subarray(it.address, it.address + length)];
  }

  /** Each pile had who sees it before its size. A deck that is now hidden by default was seen by everyone. */
  formerPositions() {
    const { numbers, piles, memory } = this.program;
    const declared = [...numbers, ...piles].sort((a, b) => a.address - b.address);
    const hiddenDecks = piles.filter((it) => !memory[it.address + i.SEERS]);
    const names = [...new Set(hiddenDecks.map((it) => it.name))].slice(0, MOST_DECKS);
    return range(2 ** names.length).map((subset) => {
      const open = names.filter((_, n) => (subset >> n) & 1);
      return declared.flatMap((it) => {
        const seers = open.includes(it.name) ? i.EVERYONE : this.m[it.address + i.SEERS];
        return piles.includes(it) ? [seers, ...this.cellsOf(it)] : this.cellsOf(it);
      });
    });
  }
}
