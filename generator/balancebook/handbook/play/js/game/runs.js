// Operations on a region of runs, as in `machine/runs.py`.
import { i } from "./instructions.js";

/**
 * Returns whether there was room.
 * @param {Float64Array} m @param {number} block @param {number} capacity @param {number} item @param {number} copies
 * @param {boolean} isSorted
 */
export function addRun(m, block, capacity, item, copies, isSorted) {
  const counts = block + i.COUNTS;
  const items = block + i.COUNTS + capacity;
  const runs = m[block + i.RUN_COUNT];
  let place = runs;
  while (isSorted && place > 0 && m[items + place - 1] > item) place--;
  if (isSorted && place > 0 && m[items + place - 1] === item) {
    m[counts + place - 1] += copies;
  } else {
    if (runs === capacity) return false;
    for (const start of [items, counts]) m.copyWithin(start + place + 1, start + place, start + runs);
    [m[items + place], m[counts + place]] = [item, copies];
    m[block + i.RUN_COUNT]++;
  }
  m[block + i.SIZE] += copies;
  return true;
}

/**
 * Into a region whose capacity is `room`.
 * @param {Float64Array} m @param {number} to @param {number} room @param {number} runs @param {number} capacity
 */
export function copyRuns(m, to, room, runs, capacity) {
  const count = m[runs + i.RUN_COUNT];
  const items = runs + i.COUNTS + capacity;
  m.copyWithin(to, runs, runs + i.COUNTS + count);
  m.copyWithin(to + i.COUNTS + room, items, items + count);
}

/** @param {Float64Array} m @param {number} group @param {number} pool @param {number} largest */
export function nextGroup(m, group, pool, largest) {
  const runs = m[pool + i.RUN_COUNT];
  let taken = 0;
  let room = 0;
  let run = runs - 1;
  for (; run >= 0 && !(room > taken && m[group + i.COUNTS + run] > 0); run--) {
    taken += m[group + i.COUNTS + run];
    room += m[pool + i.COUNTS + run];
  }
  let wanted = (run >= 0 ? taken : m[group + i.SIZE]) + 1;
  if (run >= 0) m[group + i.COUNTS + run]--;
  else if (wanted > largest || wanted > m[pool + i.SIZE]) return false;
  else m[group + i.SIZE] = wanted;
  for (let later = run + 1; later < runs; later++) {
    m[group + i.COUNTS + later] = Math.min(wanted, m[pool + i.COUNTS + later]);
    wanted -= m[group + i.COUNTS + later];
  }
  return true;
}

/**
 * For each option of a choice of groups: every item of the pool, and how many of it the group has.
 * @param {Float64Array} m @param {number[]} values @param {number[]} group as a site has it
 */
export function groupsOf(m, values, [pool, capacity, least]) {
  const width = i.COUNTS + 2 * capacity;
  const cells = new Float64Array(2 * width);
  cells.set(m.subarray(pool, pool + width));
  cells[width + i.SIZE] = m[least] - 1;
  const items = [...cells.subarray(i.COUNTS + capacity).subarray(0, cells[i.RUN_COUNT])];
  let place = -1;
  return values.map((value) => {
    for (; place < Math.floor(value / i.GROUP_STEP); place++) nextGroup(cells, width, 0, i.NO_OPTION);
    return items.map((item, run) => ({ item, copies: cells[width + i.COUNTS + run] }));
  });
}
