// What the learner's network predicts from some inputs, as in `bots/network/`.
import { range } from "../../words.js";
import { i } from "../instructions.js";

/** @typedef {import("./data.js").Learner} Learner @typedef {Map<number, number>} Inputs */

/** @param {number} value @returns {number} */
function levelOf(value) {
  if (value < 0) return -levelOf(-value);
  let level = 0;
  for (; value >= i.EXACT; value = Math.floor(value / 2)) level += i.EXACT / 2;
  level += value;
  return level < i.COARSE ? level : i.COARSE + Math.floor((level - i.COARSE) / i.COARSENING);
}

/** Or the nearest that there is. @param {Learner} learner @param {number} number @param {number} value */
function rowFor({ records, rowAt }, number, value) {
  const { origin, family } = records.inputs[number];
  /** @param {number} input @param {number} level */
  const found = (input, level) => rowAt.get(input * 2 ** i.LEVEL_BITS + i.ZERO + level) ?? 0;
  if (family >= 0) return value === origin ? 0 : found(number, value) || found(family, value);
  let level = levelOf(value);
  while (level !== origin && !found(number, level)) level += Math.sign(origin - level);
  return found(number, level);
}

/** @param {Learner} learner @param {Inputs} inputs */
export function hashOf({ records }, inputs) {
  let hashed = 0;
  for (const [number, value] of inputs) hashed = (hashed + Math.imul(value % 2 ** 32, records.inputs[number].salt)) >>> 0;
  return hashed;
}

/** For each head. @param {Learner} learner @param {Inputs} inputs */
export function predictions(learner, inputs) {
  const { weights, header, width } = learner;
  const sums = weights.slice(i.BIAS * width, (i.BIAS + 1) * width);
  for (const number of new Set([...inputs.keys(), ...learner.offCentre])) {
    const first = rowFor(learner, number, inputs.get(number) ?? 0) * width;
    for (let lane = 0; lane < width; lane++) sums[lane] += weights[first + lane];
  }
  const hidden = sums.map((it) => (it > 0 ? it : it * i.LEAK));
  const [count, ...means] = learner.table.get(hashOf(learner, inputs)) ?? [0];
  return range(i.HEADS).map((head) => {
    const first = (i.FIRST_HEAD + head) * width;
    const output = hidden.reduce((sum, it, lane) => sum + it * weights[first + lane], weights[i.HEAD_BIASES * width + head]);
    const guess = header.centres[head] + header.scales[head] * (head === i.WIN ? 1 / (1 + Math.exp(-output)) : output);
    return count ? guess + (count / (count + header.prior)) * (means[head] - guess) : guess;
  });
}
