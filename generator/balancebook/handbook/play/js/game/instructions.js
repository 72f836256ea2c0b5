// The instruction set and the layout of memory. `engines/games/machine/instructions.py` explains each name.

/** @template {string} Name @param {Name[]} names @returns {Record<Name, number>} */
const numbered = (names, first = 0) => /** @type {any} */ (Object.fromEntries(names.map((it, place) => [it, first + place])));

export const i = {
  ...numbered([
    "MOVE", "ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "REMAINDER", "MIN", "MAX", "GCD", "POWER", "ROOT", "LESS", "AT_MOST",
    "EQUAL", "UNEQUAL", "JUMP", "JUMP_IF_LESS", "JUMP_IF_AT_MOST", "JUMP_IF_EQUAL", "JUMP_IF_UNEQUAL", "BRANCH", "LOOP",
    "COUNT_UP", "NEXT_KIND", "LOAD", "PUT", "SET", "COPY", "CLEAR", "FIND", "CHECK", "FAIL", "APPEND", "INSERT", "NEXT_GROUP",
    "ROLL", "DRAW", "TRANSFER", "TRANSFER_ALL", "SHOW", "NOTE", "NOTE_RUNS", "TURN", "BEGIN", "OFFER", "CHOOSE", "FIND_OPTION",
    "DECIDE", "PUSH", "POP", "CALL", "RETURN", "RANK", "HALT",
  ]),
  ...numbered([
    "NOWHERE", "PC", "OPTION_COUNT", "ANSWER", "LENGTH", "STATEMENTS", "WORK", "FAULT", "DETAIL", "STOPS_AT_CHANCE",
    "STOPS_AT_LENGTH", "LOG_AT", "LOG_END", "VERDICT", "DEPTH", "STACK_TOP", "AUTOPLAYS", "SEATS", "KINDS", "LEVELS",
    "STRATEGIES", "SCORING", "STANDINGS", "STACK", "OPTIONS", "LOG", "ENDING",
  ]),
  ...numbered(["ALL_LOSE", "BY_SCORE"], -1),
  ...{ WINNERS: 0, SIDES: 1, MARGIN: 2, SEAT_CELLS: 4 },
  ...{ PLACE: 0, WON: 1, SCORE: 2, LEAD: 4, SEAT_WIDTH: 6 },
  ...numbered(["TEAM", "CAPTAIN", "KEYS"]),
  ...numbered(["RUN_COUNT", "SIZE", "COUNTS"]),
  ...numbered(["AT_CHOICE", "AT_CHANCE", "DECIDED", "OVER", "FAULTED", "CAPPED"]),
  ...numbered(["TOO_LARGE", "ENDLESS", "TOO_LONG", "TOO_DEEP", "TOO_MANY_OPTIONS", "TOO_MANY_RUNS", "NOT_THERE"], 1),
  ...{ PASS: -(2 ** 53), NO_OPTION: 2 ** 53, GROUP_STEP: 2 ** 31 },
  ...numbered(["BEGAN_TURN", "CHOSE", "ROLLED", "MEMBER", "PASSED", "CHANGED", "MOVED", "SHOWN"]),
  ...{ NAME_STEP: 16, EVERYONE: 255 },
};

export const limits = { NUMBER: 2 ** 53, OPTIONS: 100_000, STATEMENTS: 1_000_000, NESTED_RULES: 50, OPERATIONS_IN_A_GAME: 1e9 };

/**
 * @typedef {{ name: string, address: number, seat: number, length: number | null, labels: number[] | null }} Variable
 * @typedef {{ name: string, labels: number[] | null, is_seat: boolean, scratch: Variable[], group: number[] | null }} Site
 * @typedef {object} Program As `compiler/program.py` has it.
 * @property {number} seats
 * @property {number[][]} code
 * @property {number[]} memory
 * @property {Record<number, Site>} sites
 * @property {string[]} labels
 * @property {number[]} kinds
 * @property {Variable[]} numbers
 * @property {Variable[]} piles
 * @property {number[]} declared
 * @property {number} move_cap
 * @property {boolean} has_secrets
 * @typedef {object} Extras What a link is not tied to.
 * @property {string[]} strategies
 * @property {string[]} faults
 * @property {string[][][]} faces For each kind, its fields and their values.
 * @property {boolean} has_verdict
 * @property {import("./learner.js").Brain | null} learner
 */
