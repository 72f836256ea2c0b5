// The rules of one game of Dots and Squares: the design's, with any changes that its players have made.

export const SIDE = 20;
export const GAP = -1;
export const PLAIN = 200;
export const MOST_WORTH = 1_000;

/**
 * @typedef {{ does: string, affects: string, amount: number, per: number, at_random: boolean }} Effect
 * @typedef {object} PowerUp
 * @property {Effect[]} effects
 * @property {string} when
 * @property {number} countdown
 * @property {number} lasts
 * @property {number} vanishes_after
 * @property {boolean} hidden
 * @property {boolean} permanent
 * @property {boolean} is_chancy
 * @property {boolean} is_left_out
 * @property {number} weight
 * @property {number[][]} at
 * @typedef {object} Rules As `engines/territory/rules.py` has them. Points are whole numbers of parts.
 * @property {number[]} rows
 * @property {number[]} columns
 * @property {number[][]} layout
 * @property {number} holes
 * @property {{ worth: number, weight: number }[]} terrains
 * @property {number} win_by A terrain, or one of the two below.
 * @property {boolean} must_capture
 * @property {number} seats
 * @property {PowerUp[]} power_ups
 * @property {number} density
 * @property {number} chance
 * @property {number} move_cap
 * @property {number} parts Of a point.
 */

export const BY_POINTS = -2;
export const BY_SQUARES = -1;

/** Whether the form could have made this change. @param {Rules} rules @param {[string, number]} change */
function isAllowed(rules, [key, value]) {
  /** @param {number} least @param {number} most */
  const isWithin = (least, most) => Number.isInteger(value) && least <= value && value <= most;
  if (key === "chance") return 0 <= value && value <= 1;
  if (key === "rows" || key === "columns") return isWithin(1, SIDE);
  if (key === "win_by") return isWithin(BY_POINTS, rules.terrains.length - 1);
  if (/^worth\d+$/.test(key)) return isWithin(-MOST_WORTH * rules.parts, MOST_WORTH * rules.parts);
  return /^(must_capture|off\d+)$/.test(key) && isWithin(0, 1);
}

/** @param {Rules} rules @param {Changes} changes @param {number} seats @returns {Rules} */
export function changed(rules, changes, seats) {
  if (!Object.entries(changes).every((it) => isAllowed(rules, it))) throw new RangeError("the form cannot make these changes");
  return {
    ...rules,
    seats,
    rows: changes.rows ? [changes.rows] : rules.rows,
    columns: changes.columns ? [changes.columns] : rules.columns,
    layout: changes.rows || changes.columns ? [] : rules.layout,
    terrains: rules.terrains.map((it, n) => ({ ...it, worth: changes[`worth${n}`] ?? it.worth })),
    power_ups: rules.power_ups.map((it, n) => ({ ...it, is_left_out: Boolean(changes[`off${n}`]) })),
    win_by: changes.win_by ?? rules.win_by,
    must_capture: Boolean(changes.must_capture ?? rules.must_capture),
    chance: changes.chance ?? rules.chance,
  };
}

/** Scores are whole numbers of this many parts of a point. @param {Rules} rules */
export const scaleOf = (rules) => (rules.win_by === BY_POINTS ? rules.parts : 1);

/** What a square counts toward winning. @param {Rules} rules @param {number} terrain */
export function worthOf(rules, terrain) {
  if (rules.win_by === BY_POINTS) return rules.terrains[terrain]?.worth ?? rules.parts;
  if (rules.win_by === BY_SQUARES) return 1;
  return Number(terrain === PLAIN ? !rules.layout.length : terrain === rules.win_by);
}
