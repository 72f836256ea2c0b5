// The data that a page is given for a game.

/**
 * @typedef {{ name: string, address: number, seat: number, length: number | null, labels: number[] | null }} Variable
 * @typedef {{ name: string, labels: number[] | null, is_seat: boolean, scratch: Variable[], group: number[] | null }} Site
 * @typedef {object} Program As `program/program.py` has it.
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
 * @property {import("./learner.js").Learner | null} learner
 */
export {};
