// The trained learner's chance of taking each option, as in `bots/learner/policy.py`.
import { i } from "./instructions.js";
import { recall } from "./recall.js";
import { indexIn } from "./rows.js";
import { groupsOf } from "./runs.js";
import { hashOfPosition, mixed } from "./situation.js";

/**
 * @typedef {object} Learner The parts of `bots/learner/arrays.py` and `bots/features/arrays.py` that play needs.
 * @property {Record<string, number>} traits
 * @property {Record<number, Record<string, number>>} sites By instruction.
 * @property {number[]} terms
 * @property {number[]} scratch
 * @property {number[]} label_rows
 * @property {string[]} salts
 * @property {number[]} weights
 * @property {number[]} centres
 * @property {number[]} scales
 * @property {Record<number, number[]>} table By slot: its tag, and what it adds to each option's score.
 */

const CONSTANT = 0;
const SEAT_NUMBER = 2;
const [LABEL, NUMBER, SEAT] = [0, 1, 2];
const PASS_ROW = 1;
const AMOUNT_ROW = 2;
const PLENTY_ROW = 3;
const OPTION_ROWS = 4;
const SHARPNESS = 4;
const FURTHEST = 8;
const MOST_MEMBERS = 32;

/** @param {number} number @param {number} least @param {number} most */
const clamped = (number, least, most) => Math.min(Math.max(number, least), most);

/** The features, and their hash. @param {Learner} learner @param {Float64Array} m @param {number} seat */
function observed({ traits, sites, terms, scratch, salts }, m, seat) {
  const site = sites[m[i.PC]];
  const seen = new Array(traits.features).fill(0);
  [seen[CONSTANT], seen[SEAT_NUMBER]] = [1, seat];
  let hashed = BigInt(seat) * BigInt(salts[SEAT_NUMBER]);
  /** @param {number} feature @param {number} amount */
  const add = (feature, amount) => {
    seen[feature] += amount;
    hashed += BigInt(amount) * BigInt(salts[feature]);
  };
  for (let at = (seat - 1) * traits.terms; at < seat * traits.terms; at += 2) add(terms[at], m[terms[at + 1]]);
  for (let at = site.first_scratch; at < site.last_scratch; at += 3) {
    const held = m[scratch[at + 1]];
    const amount = held > i.NO_OPTION ? indexIn(held) : held;
    if (scratch[at + 2]) add(scratch[at] + amount, 1);
    else add(scratch[at], amount);
  }
  return { seen, hashed };
}

/** For each option, the rows whose sum is its score, and how much of each. @param {Learner} learner @param {import("./match.js").GameMatch} match */
function rowsOfOptions(learner, { m, values, mover }) {
  const site = learner.sites[m[i.PC]];
  /** @param {number} value */
  const rowOf = (value) => {
    if (site.encoding === LABEL) return learner.label_rows[site.rows_at + indexIn(value)];
    const number = site.encoding === SEAT ? (value - mover - 1 + m[i.SEATS]) % m[i.SEATS] : value;
    return site.first_row + OPTION_ROWS + clamped(Math.trunc(((number - site.lowest) / site.extent) * site.buckets + 1e-9), 0, site.buckets - 1);
  };
  const groups = site.pool ? groupsOf(m, values, [site.pool, site.capacity, site.least]) : [];
  return values.map((value, option) => {
    if (value === i.PASS) return [[site.first_row + PASS_ROW, 1]];
    if (!site.pool) {
      const amount = site.encoding === NUMBER ? clamped((2 * (value - site.lowest)) / site.extent - 1, -4, 4) : 0;
      return [[rowOf(value), 1], [site.first_row + AMOUNT_ROW, amount]];
    }
    const members = groups[option].slice(0, MOST_MEMBERS).filter((it) => it.copies);
    const plenty = members.reduce((sum, it) => sum + it.copies * Math.min(it.plenty - 1, 4), 0);
    return [
      [site.first_row + AMOUNT_ROW, (value % i.GROUP_STEP) / 4],
      [site.first_row + PLENTY_ROW, Math.min(plenty, 40) / 2],
      ...members.map((it) => [rowOf(it.item), Math.min(it.copies, 8)]),
    ];
  });
}

/** In proportion to each option's chance. @param {Learner} learner @param {import("./match.js").GameMatch} match */
export function weighOptions(learner, match) {
  const { program, m, values } = match;
  const { features, is_open: isOpen } = learner.traits;
  const site = learner.sites[m[i.PC]];
  if (learner.traits.recall) recall(program, m, match.events, learner.traits.recall);
  const { seen, hashed } = observed(learner, m, match.mover + 1);
  const start = site.choice * features;
  const standard = seen.map((it, n) => clamped((it - learner.centres[start + n]) * learner.scales[start + n], -FURTHEST, FURTHEST));
  const named = values.map((it) => (site.encoding === LABEL && !site.pool && it !== i.PASS ? learner.label_rows[site.rows_at + indexIn(it)] : it));
  const menu = named.reduce((sum, it) => mixed(mixed(sum, it), 0), BigInt(site.choice + 1));
  const key = BigInt.asIntN(64, mixed(menu, isOpen ? hashOfPosition(program.code, m) : hashed));
  const [tag, ...bonuses] = learner.table[Number(key & 0xffffn)] ?? [];
  const isKnown = tag === Number(key >> 33n) && bonuses.length === values.length;

  /** @param {number} row */
  const scoreOf = (row) => standard.reduce((sum, it, n) => sum + it * learner.weights[row * features + n], 0);
  const scores = rowsOfOptions(learner, match).map((rows, option) =>
    rows.reduce((sum, [row, amount]) => sum + amount * scoreOf(row), isKnown ? bonuses[option] : 0),
  );
  const highest = scores.reduce((one, other) => Math.max(one, other));
  return scores.map((it) => Math.exp((it - highest) * (isOpen ? SHARPNESS : 1)));
}
