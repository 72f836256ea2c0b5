// Where each seat knows hidden pieces to be, from just the events that it saw. `bots/recall.py` explains notes and lots.
// Only the pieces that a pile is sure to hold are kept here, because the learner reads nothing else.
import { range } from "../words.js";
import { i } from "./instructions.js";

const SIZE = 0;
const COUNTS = 2;

/**
 * Writes every seat's notes into memory, from the address `first` on.
 * @param {import("./program.js").Program} program @param {Float64Array} m @param {number[][]} events @param {number} first
 */
export function recall(program, m, events, first) {
  const width = COUNTS + program.kinds.length;
  for (const seat of range(program.seats)) {
    const notes = program.piles.map(({ address }) => [program.memory[address], 0, ...program.memory.slice(address + 1, address + width - 1)]);
    takeIn(program, notes, events, seat);
    m.set(notes.flat(), first + 2 * seat * notes.length * width);
  }
}

/** @param {import("./program.js").Program} program @param {number[][]} notes @param {number[][]} events @param {number} seat */
function takeIn(program, notes, events, seat) {
  const places = new Map(program.piles.map((it, place) => [it.address, place]));
  let unseen = 0;
  const noticed = events.filter((it) => (it[0] === i.MOVED ? it[5] : (it[1] >> seat) & 1));
  noticed.forEach(([event, seers, a, b, kind, copies], at) => {
    const [source, destination] = [a, b].map((address) => notes[places.get(address) ?? -1]);
    const isSeen = (seers >> seat) & 1;
    if (event === i.PASSED) {
      const start = program.piles.findIndex((it) => it.name === program.labels[copies]);
      const players = range(program.seats).filter((it) => !((a >> it) & 1));
      const passed = players.map((it) => notes[start + it]);
      passed.forEach((it, place) => (notes[start + players[(place + b + players.length) % players.length]] = it));
    } else if ((event === i.SHOWN || event === i.PEEKED) && isSeen && kind >= 0) {
      source[COUNTS + kind] = Math.max(source[COUNTS + kind], copies);
    } else if (event === i.MOVED && a !== b && isSeen) {
      if (source) [source[SIZE], source[COUNTS + kind]] = [source[SIZE] - copies, Math.max(source[COUNTS + kind] - copies, 0)];
      if (destination) [destination[SIZE], destination[COUNTS + kind]] = [destination[SIZE] + copies, destination[COUNTS + kind] + copies];
    } else if (event === i.MOVED && a !== b) {
      // Unseen pieces are counted together, because their split into kinds is secret too.
      unseen += copies;
      const next = noticed[at + 1] ?? [];
      if (next[0] === event && next[2] === a && next[3] === b) return;
      movedUnseen(source, destination, unseen);
      unseen = 0;
    }
  });
}

/** @param {number[] | undefined} source @param {number[] | undefined} destination @param {number} copies */
function movedUnseen(source, destination, copies) {
  if (destination) destination[SIZE] += copies;
  if (!source) return;
  source[SIZE] -= copies;
  for (let at = COUNTS; at < source.length; at++) {
    if (destination) destination[at] += Math.max(source[at] - source[SIZE], 0);
    source[at] = Math.max(source[at] - copies, 0);
  }
}
