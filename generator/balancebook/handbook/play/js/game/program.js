// The data that a page is given for a game.

/**
 * @typedef {object} Variable
 * @property {string} name
 * @property {number} address
 * @property {number} seat
 * @property {number | null} length
 * @property {number[] | null} labels
 * @property {boolean} holds_seats
 * @property {number[] | null} items
 * @property {string} item
 * @property {number[]} marks
 * @typedef {{ name: string, labels: number[] | null, is_seat: boolean, scratch: Variable[], group: number[] | null, pieces: number }} Site
 * @typedef {object} Program As `program/program.py` has it.
 * @property {number} seats
 * @property {number[][]} code
 * @property {number[]} memory
 * @property {Record<number, Site>} sites
 * @property {string[]} labels
 * @property {number[]} kinds
 * @property {Variable[]} numbers
 * @property {Variable[]} piles
 * @property {Variable[]} marks
 * @property {number[]} declared
 * @property {number} move_cap
 * @property {boolean} has_secrets
 * @typedef {object} Extras What a link is not tied to.
 * @property {string[]} strategies
 * @property {string[]} faults
 * @property {string[][][]} faces For each kind, its fields and their values.
 * @property {boolean} has_verdict
 * @property {import("./learner/data.js").PackedLearner | null} learner
 */
export {};
