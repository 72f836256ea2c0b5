// The hashes by which the learner knows a situation, as in `machine/positions.py`.
import { wrapped } from "../random.js";
import { i } from "./instructions.js";
import { asSerial, findSlot, indexIn, packetOf, slotsOf, widthOf } from "./rows.js";

/** @param {bigint} hashed @param {bigint | number} number */
export function mixed(hashed, number) {
  const product = wrapped((hashed ^ wrapped(BigInt(number))) * 0x9e3779b97f4a7c15n);
  return product ^ (product >> 29n);
}

/** The position at a choice, as bytes. @param {number[][]} code @param {Float64Array} m */
function packed(code, m) {
  /** @type {bigint[]} */
  const bytes = [];
  /** @param {number} number */
  const put = (number) => {
    let rest = (BigInt(number) << 1n) ^ (BigInt(number) >> 63n);
    for (; rest > 127n; rest >>= 7n) bytes.push((rest & 127n) | 128n);
    bytes.push(rest);
  };
  /** Serials depend on how play went, so a piece's slot stands in for one. @param {number} cell */
  const plain = (cell) => {
    if (m[cell] <= i.NO_OPTION) return m[cell];
    const slot = findSlot(m, m[cell], m[i.ROWS]);
    return slot ? asSerial(slot) + (m[cell] % i.TAG_STEP) : indexIn(m[cell]);
  };
  /** @param {number} cell @param {number} count */
  const putCells = (cell, count) => {
    for (const end = cell + count; cell < end; ) {
      put(plain(cell));
      if (plain(cell++)) continue;
      const first = cell;
      while (cell < end && !plain(cell)) cell++;
      put(cell - first);
    }
  };
  /** @param {number} runs @param {number} capacity */
  const putRuns = (runs, capacity) => {
    [m[runs + i.RUN_COUNT], m[runs + i.SIZE]].forEach(put);
    for (let run = 0; run < m[runs + i.RUN_COUNT]; run++) [m[runs + i.COUNTS + run], plain(runs + i.COUNTS + capacity + run)].forEach(put);
  };
  const begin = code[m[i.PC]][4];
  const live = code[begin][5];
  put(begin + 1);
  for (let region = live + 1; region < live + 1 + 2 * m[live]; region += 2) {
    if (m[region + 1] < 0) putRuns(m[region], -m[region + 1]);
    else putCells(m[region], m[region + 1]);
  }
  for (const pile of m.subarray(m[i.PILES] + 1).subarray(0, m[m[i.PILES]])) {
    for (let kind = 0; kind < m[i.KINDS]; kind++) if (m[pile + 1 + kind]) [kind, m[pile + 1 + kind]].forEach(put);
    put(-1);
  }
  for (const pile of m.subarray(m[i.ROWS] + 1).subarray(0, m[m[i.ROWS]])) {
    for (const slot of slotsOf(m, pile)) {
      const below = m[slot + i.IS_UNSETTLED] ? (packetOf(m, slot).filter((it) => it < slot).at(-1) ?? slot - 1) : slot;
      [m[slot + i.KIND], m[slot + i.KNOWN_BY], slot - below, ...m.subarray(slot + i.FIRST_MARK, slot + widthOf(m, pile))].forEach(put);
    }
  }
  put(m[i.DEPTH]);
  if (m[i.DEPTH]) {
    put(m[i.STACK_TOP] - m[i.STACK]);
    putCells(m[i.STACK], m[i.STACK_TOP] - m[i.STACK]);
  }
  return bytes;
}

/** @param {number[][]} code @param {Float64Array} m */
export function hashOfPosition(code, m) {
  const bytes = packed(code, m);
  let hashed = BigInt(bytes.length);
  for (let at = 0; at < bytes.length; at += 7) hashed = mixed(hashed, bytes.slice(at, at + 7).reduce((word, it) => (word << 8n) | it));
  return mixed(hashed, 1);
}
