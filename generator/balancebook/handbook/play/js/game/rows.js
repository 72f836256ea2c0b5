// The instructions that work on a pile's row of slots, as in `machine/slots.py` and `machine/rows.py`.
import { range } from "../words.js";
import { i } from "./instructions.js";

/** Of a piece in its sort. @param {number} code */
export function indexIn(code) {
  return code > i.NO_OPTION ? Math.floor((code % i.TAG_STEP) / 2) : code % i.GROUP_STEP;
}

/** Or 0 if it has no tag. @param {number} piece */
export function serialIn(piece) {
  return piece > i.NO_OPTION ? piece - (piece % i.TAG_STEP) : 0;
}

/** @param {number} number */
export function asSerial(number) {
  return i.UNTAGGED + number * i.TAG_STEP;
}

/** From the bottom up. @param {ArrayLike<number>} m @param {number} pile */
export function slotsOf(m, pile) {
  const row = m[pile + i.ROW];
  return row ? range(m[row + i.ROW_SIZE]).map((place) => row + i.FIRST_SLOT + place * m[row + i.ROW_WIDTH]) : [];
}

/** @param {ArrayLike<number>} m @param {number} pile */
export function widthOf(m, pile) {
  return m[m[pile + i.ROW] + i.ROW_WIDTH];
}

/** @param {ArrayLike<number>} m @param {number} pile */
export function isOrdered(m, pile) {
  return Boolean(m[pile + i.ROW] && m[m[pile + i.ROW] + i.ROW_IS_ORDERED]);
}

/** Among the piles that are listed at this address. @param {Float64Array} m @param {number} piece @param {number} piles */
export function findSlot(m, piece, piles) {
  const serial = serialIn(piece);
  for (const pile of serial ? m.subarray(piles + 1, piles + 1 + m[piles]) : []) {
    const slot = slotsOf(m, pile).find((it) => m[it + i.SERIAL] === serial);
    if (slot) return slot;
  }
  return 0;
}

/** The unsettled slots of this one's batch. @param {Float64Array} m @param {number} slot */
export function packetOf(m, slot) {
  return slotsOf(m, m[slot + i.ITS_PILE]).filter((it) => m[it + i.IS_UNSETTLED] && m[it + i.BATCH] === m[slot + i.BATCH]);
}

/** @param {Float64Array} m */
const everyone = (m) => 2 ** m[i.SEATS] - 1;

/** A slot's piece: its kind, its serial and its marks. @param {Float64Array} m @param {number} slot @param {number} width */
const pieceIn = (m, slot, width) => [m[slot + i.KIND], m[slot + i.SERIAL], ...m.subarray(slot + i.FIRST_MARK, slot + width)];

/** What is known of each place stays with the place. @param {Float64Array} m @param {number[]} slots @param {number[][]} pieces */
function arrange(m, slots, pieces) {
  pieces.forEach(([kind, serial, ...marks], place) => {
    [m[slots[place] + i.KIND], m[slots[place] + i.SERIAL]] = [kind, serial];
    m.set(marks, slots[place] + i.FIRST_MARK);
  });
}

/** By their kinds, and then by their marks. @param {number[]} one @param {number[]} other */
const compare = (one, other) => one.map((it, cell) => (cell === 1 ? 0 : it - other[cell])).find(Boolean) ?? 0;

/** @param {Float64Array} m @param {number} pile @param {number} kind @param {number} piece */
function locate(m, pile, kind, piece) {
  const slots = slotsOf(m, pile).reverse();
  const serial = slots.some((it) => m[it + i.SERIAL] === serialIn(piece)) ? serialIn(piece) : 0;
  /** @param {number} slot */
  const matches = (slot) => (serial ? m[slot + i.SERIAL] === serial : m[slot + i.KIND] === kind);
  let searched = 0;
  for (const slot of slots) {
    if (!m[slot + i.IS_UNSETTLED]) {
      if (matches(slot)) return slot;
    } else if (m[slot + i.BATCH] !== searched) {
      searched = m[slot + i.BATCH];
      const packet = packetOf(m, slot).filter((it) => it <= slot);
      const matching = packet.filter(matches);
      const isUnbroken = slot - packet[0] === (packet.length - 1) * widthOf(m, pile);
      if (matching.length) return isUnbroken && [1, packet.length].includes(matching.length) ? matching[0] : -slot;
    }
  }
  return 0;
}

/** @param {Float64Array} m @param {number} slot */
function firstAlike(m, slot) {
  const pile = m[slot + i.ITS_PILE];
  const piece = pieceIn(m, slot, widthOf(m, pile));
  return slotsOf(m, pile).reverse().find((it) => !compare(pieceIn(m, it, widthOf(m, pile)), piece)) ?? slot;
}

/** Returns who knows the place from which a piece is picked out. @param {Float64Array} m @param {number} slot @param {number} asking @param {number} witnesses */
function forget(m, slot, asking, witnesses) {
  const slots = slotsOf(m, m[slot + i.ITS_PILE]).reverse();
  const informed = slots.filter((it) => it >= slot).reduce((seats, it) => seats & m[it + i.KNOWN_BY], asking);
  let fromTheTop = witnesses | asking;
  for (const other of slots) {
    fromTheTop &= m[other + i.KNOWN_BY];
    m[other + i.KNOWN_BY] &= informed | fromTheTop;
    m[other + i.BATCH_KNOWN_BY] &= informed;
  }
  return informed;
}

/** @param {Float64Array} m @param {number[][]} log @param {number} piece @param {number[]} operands */
function lift(m, log, piece, [slot, destination, informed, how]) {
  const pile = m[slot + i.ITS_PILE];
  const [slots, width] = [slotsOf(m, pile), widthOf(m, pile)];
  const end = slots[0] + slots.length * width;
  const witnesses = m[pile + i.SEERS] | (destination ? m[destination + i.SEERS] : 0);
  let knowers = m[slot + i.KNOWN_BY] & informed;
  log.push([i.POINTED, m[pile + i.SEERS], 0, slot, 0, 0]);
  if (isOrdered(m, pile) && (how === i.BY_NAME || everyone(m) & ~informed)) knowers &= forget(m, slot, informed, witnesses);
  if (m[slot + i.BATCH_KNOWN_BY] & ~(witnesses | knowers) && how !== i.WITH_ITS_BATCH) {
    for (const other of slots) if (m[other + i.BATCH] === m[slot + i.BATCH]) m[other + i.BATCH_KNOWN_BY] &= witnesses | knowers;
  }
  m.copyWithin(piece, slot, slot + width);
  m[piece + i.KNOWN_BY] = (knowers | m[pile + i.SEERS]) & everyone(m);
  if (how !== i.WITH_ITS_BATCH) m[piece + i.BATCH] = m[piece + i.IS_UNSETTLED] = m[piece + i.BATCH_KNOWN_BY] = 0;
  m.copyWithin(slot, slot + width, end);
  m.fill(0, end - width, end);
  m[m[pile + i.ROW] + i.ROW_SIZE]--;
}

/** @param {Float64Array} m @param {number[][]} log @param {number} slot @param {number} seers */
function logMarks(m, log, slot, seers) {
  for (let mark = slot + i.FIRST_MARK; mark < slot + widthOf(m, m[slot + i.ITS_PILE]); mark++) {
    if (m[mark]) log.push([i.MARKED, seers, mark, m[slot + i.KIND], m[mark], i.NO_OPTION]);
  }
}

/** Returns whether there was room. @param {Float64Array} m @param {number[][]} log @param {number} piece @param {number} pile @param {number} below */
export function drop(m, log, piece, pile, below) {
  const [row, width] = [m[pile + i.ROW], widthOf(m, pile)];
  const first = row + i.FIRST_SLOT;
  const end = first + m[row + i.ROW_SIZE] * width;
  if (m[row + i.ROW_SIZE] === m[row + i.ROW_CAPACITY]) return false;
  m[piece + i.ITS_PILE] = pile;
  m[piece + i.KNOWN_BY] = (m[piece + i.KNOWN_BY] | m[pile + i.SEERS]) & everyone(m);
  if (!m[piece + i.SERIAL] && !m[piece + i.IS_UNSETTLED]) m[piece + i.SERIAL] = asSerial(++m[i.LAST_NUMBER]);
  let slot = first + below * width;
  if (!isOrdered(m, pile)) {
    m[piece + i.KNOWN_BY] = 0;
    slot = end;
    while (slot > first && compare(pieceIn(m, slot - width, width), pieceIn(m, piece, width)) <= 0) slot -= width;
  }
  m.copyWithin(slot + width, slot, end);
  m.copyWithin(slot, piece, piece + width);
  m[row + i.ROW_SIZE]++;
  logMarks(m, log, slot, m[pile + i.SEERS]);
  return true;
}

/** @param {Float64Array} m @param {number[]} slots @param {number} width @param {number} direction 1 for the least first */
function sortSlots(m, slots, width, direction) {
  arrange(m, slots, slots.map((it) => pieceIn(m, it, width)).sort((one, other) => direction * compare(one, other)));
}

/** @param {Float64Array} m @param {number[][]} log @param {number[]} operands */
function setMark(m, log, [slot, mark, value]) {
  const pile = m[slot + i.ITS_PILE];
  if (m[slot + mark] !== value) log.push([i.MARKED, m[pile + i.SEERS], slot + mark, m[slot + i.KIND], value, m[slot + mark]]);
  m[slot + mark] = value;
  if (!isOrdered(m, pile)) sortSlots(m, slotsOf(m, pile), widthOf(m, pile), -1);
}

/** @param {Float64Array} m @param {number[]} operands */
function shuffle(m, [pile, below, count]) {
  if (count < 2) return;
  const slots = slotsOf(m, pile).slice(below, below + count);
  const knowers = slots.reduce((seats, it) => seats & (m[it + i.KNOWN_BY] | m[it + i.BATCH_KNOWN_BY]), everyone(m));
  m[i.LAST_NUMBER]++;
  for (const slot of slots) {
    [m[slot + i.BATCH], m[slot + i.IS_UNSETTLED], m[slot + i.KNOWN_BY], m[slot + i.BATCH_KNOWN_BY]] = [m[i.LAST_NUMBER], 1, 0, knowers];
    if (widthOf(m, pile) === i.FIRST_MARK) m[slot + i.SERIAL] = 0;
  }
  sortSlots(m, slots, widthOf(m, pile), 1);
}

/** @param {Float64Array} m @param {number} runs @param {number} capacity @param {number} wanted */
function listPacket(m, runs, capacity, wanted) {
  const packet = packetOf(m, wanted);
  const hasMarks = widthOf(m, m[wanted + i.ITS_PILE]) > i.FIRST_MARK;
  let count = 0;
  packet.forEach((slot, place) => {
    if (!place || hasMarks || m[slot + i.KIND] !== m[packet[place - 1] + i.KIND]) m[runs + i.COUNTS + count++] = 0;
    m[runs + i.COUNTS + count - 1]++;
    m[runs + i.COUNTS + capacity + count - 1] = slot;
  });
  [m[runs + i.RUN_COUNT], m[runs + i.SIZE]] = [count, packet.length];
}

/** The pieces between them shift along, so that the packet stays sorted. @param {Float64Array} m @param {number[][]} log @param {number[]} operands */
function settle(m, log, [slot, chosen, seers]) {
  const packet = packetOf(m, slot);
  const pieces = packet.map((it) => pieceIn(m, it, widthOf(m, m[slot + i.ITS_PILE])));
  pieces.splice(packet.indexOf(slot), 0, ...pieces.splice(packet.indexOf(chosen), 1));
  arrange(m, packet, pieces);
  m[slot + i.IS_UNSETTLED] = 0;
  if (!m[slot + i.SERIAL]) m[slot + i.SERIAL] = asSerial(++m[i.LAST_NUMBER]);
  if (everyone(m) & ~seers) log.push([i.SETTLED, 0, 0, 0, 0, 0]);
}

/** @param {Float64Array} m @param {number[][]} log @param {number} slot @param {number} seers */
function show(m, log, slot, seers) {
  const pile = m[slot + i.ITS_PILE];
  if (isOrdered(m, pile)) {
    m[slot + i.KNOWN_BY] |= seers & everyone(m);
    log.push([i.PEEKED, seers, pile, slotsOf(m, pile).reverse().indexOf(slot) + 1, m[slot + i.KIND], 1]);
  }
  logMarks(m, log, slot, seers);
}

/** @param {Float64Array} m @param {number[]} piles */
function swapRows(m, piles) {
  const rows = piles.map((it) => m[it + i.ROW]);
  const sizes = rows.map((it) => m[it + i.ROW_SIZE]);
  const cells = rows.map((it) => m.slice(it + i.FIRST_SLOT, it + i.FIRST_SLOT + Math.max(...sizes) * widthOf(m, piles[0])));
  rows.forEach((row, place) => {
    m[row + i.ROW_SIZE] = sizes[1 - place];
    m.set(cells[1 - place], row + i.FIRST_SLOT);
    for (const slot of slotsOf(m, piles[place])) m[slot + i.ITS_PILE] = piles[place];
  });
}

/** @param {Float64Array} m @param {number} runs @param {number} capacity */
function sortRuns(m, runs, capacity) {
  /** @param {number[]} one @param {number[]} other */
  const order = ([, one], [, other]) => {
    const slots = [one, other].map((it) => findSlot(m, it, m[i.ROWS]));
    if (indexIn(one) !== indexIn(other)) return indexIn(one) - indexIn(other);
    if (slots.includes(0)) return slots[0] - slots[1];
    const width = Math.min(...slots.map((it) => widthOf(m, m[it + i.ITS_PILE])));
    return compare(pieceIn(m, slots[0], width), pieceIn(m, slots[1], width));
  };
  const counts = runs + i.COUNTS;
  range(m[runs + i.RUN_COUNT])
    .map((run) => [m[counts + run], m[counts + capacity + run]])
    .sort(order)
    .forEach((it, run) => ([m[counts + run], m[counts + capacity + run]] = it));
}

/** Any but DROP, which may meet a fault. @param {Float64Array} m @param {number[][]} log @param {number[]} instruction */
export function executeOnRows(m, log, [op, a, b, c, d, e]) {
  switch (op) {
    case i.TAG: m[a] = serialIn(m[c]) ? serialIn(m[c]) + 2 * m[b] : m[b]; break;
    case i.UNTAG: m[a] = indexIn(m[b]); break;
    case i.FIND_SLOT: m[a] = findSlot(m, m[b], c); break;
    case i.LOCATE: m[a] = locate(m, m[b], m[c], m[d]); break;
    case i.FIRST_ALIKE: m[a] = firstAlike(m, m[b]); break;
    case i.LIFT: lift(m, log, a, [m[b], m[c], m[d], m[e]]); break;
    case i.SET_MARK: setMark(m, log, [m[a], m[b], m[c]]); break;
    case i.SHUFFLE: shuffle(m, [m[a], m[b], m[c]]); break;
    case i.LIST_PACKET: listPacket(m, a, m[b], m[c]); break;
    case i.SETTLE: settle(m, log, [m[a], m[b], m[c]]); break;
    case i.SHOW_SLOT: show(m, log, m[a], m[b]); break;
    case i.SWAP_ROWS: swapRows(m, [m[a], m[b]]); break;
    case i.SORT_RUNS: sortRuns(m, a, m[b]); break;
    default: throw new Error(`the browser has no instruction ${op}`);
  }
}
