// A trained learner, as `bots/learner/export.py` packs it.
import { i } from "../instructions.js";

/**
 * @typedef {object} PackedLearner
 * @property {number} width Of a row of weights.
 * @property {Record<string, number>} dimensions
 * @property {{ prior: number, centres: number[], scales: number[] }} header
 * @property {{ mixture: number[], temperature: number, patience: number, plays_average: boolean }} policy
 * @property {Record<string, string>} arrays
 * @property {Record<string, Record<string, string>>} records Column by column.
 * @property {string} weights
 * @property {string} tags
 * @property {string} entries
 * @typedef {ReturnType<typeof unpack>} Learner
 * @typedef {Record<string, number>} Fields
 */

/** @param {string} text */
const bytesOf = (text) => Uint8Array.from(atob(text), (it) => it.charCodeAt(0));

/** @param {string} text */
function wholes(text) {
  const found = [];
  let [folded, scale] = [0, 1];
  for (const byte of bytesOf(text)) {
    folded += (byte % 128) * scale;
    scale *= 128;
    if (byte >= 128) continue;
    found.push(folded % 2 ? -(folded + 1) / 2 : folded / 2);
    [folded, scale] = [0, 1];
  }
  return found;
}

/** @param {string} text */
function fromGaps(text) {
  let total = 0;
  return wholes(text).map((it) => (total += it));
}

/** @template T, U @param {Record<string, T>} table @param {(it: T) => U} change */
const mapped = (table, change) => Object.fromEntries(Object.entries(table).map(([name, it]) => [name, change(it)]));

/** @param {Record<string, string>} columns @returns {Fields[]} */
function recordsOf(columns) {
  const numbers = mapped(columns, fromGaps);
  return Object.values(numbers)[0].map((_, place) => mapped(numbers, (it) => it[place]));
}

/** @param {PackedLearner} packed */
function unpack(packed) {
  const { width } = packed;
  const records = mapped(packed.records, recordsOf);
  const weights = Float64Array.from(wholes(packed.weights), (it) => it / i.GRAINS);
  records.weighted.forEach(({ parent }, row) => {
    for (let lane = 0; lane < width && row; lane++) weights[row * width + lane] += weights[parent * width + lane];
  });
  const entries = new Float32Array(bytesOf(packed.entries).buffer);
  const size = 1 + i.HEADS;
  return {
    width,
    dimensions: packed.dimensions,
    header: packed.header,
    policy: packed.policy,
    arrays: mapped(packed.arrays, fromGaps),
    records,
    weights,
    rowAt: new Map(records.weighted.map(({ key }, row) => [key, row])),
    /** The inputs that have a row when they are 0. */
    offCentre: records.inputs.flatMap(({ origin }, number) => (origin ? [number] : [])),
    /** By a position's hash: its count, and then its means. */
    table: new Map(fromGaps(packed.tags).map((tag, place) => [tag, entries.subarray(place * size, (place + 1) * size)])),
  };
}

/** @type {WeakMap<PackedLearner, Learner>} */
const unpacked = new WeakMap();

/** It is unpacked when it is first needed. @param {PackedLearner} packed */
export function learnerOf(packed) {
  const found = unpacked.get(packed) ?? unpack(packed);
  unpacked.set(packed, found);
  return found;
}
