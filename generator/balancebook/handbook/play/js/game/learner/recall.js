// Where a seat knows hidden pieces to be, from just the events that it saw. `bots/recall.py` explains notes and lots.
import { range } from "../../words.js";
import { i } from "../instructions.js";

/** @typedef {{ size: number, sure: number[], lot: number[] }} Note */

/** The pile turns out to hold at least so many. @param {Note} note @param {number} kind @param {number} copies */
function found(note, kind, copies) {
  const more = Math.max(copies - note.sure[kind], 0);
  note.sure[kind] += more;
  note.lot[kind] = Math.max(note.lot[kind] - more, 0);
}

/** @param {Note[]} notes @param {Note | undefined} source @param {Note | undefined} destination @param {number} copies */
function movedUnseen(notes, source, destination, copies) {
  if (destination) destination.size += copies;
  if (!source) return;
  source.size -= copies;
  const { lot } = source;
  const other = destination?.lot ?? lot;
  if (other !== lot) {
    other.forEach((it, kind) => (lot[kind] += it));
    other.fill(0);
    for (const note of notes) if (note.lot === other) note.lot = lot;
  }
  source.sure.forEach((sure, kind) => {
    const [stayed, went] = [copies, source.size].map((it) => Math.max(sure - it, 0));
    source.sure[kind] = stayed;
    lot[kind] += sure - stayed - went;
    if (destination) destination.sure[kind] += went;
  });
}

/**
 * For each pile: its note, and the lot that began there.
 * @param {import("../program.js").Program} program @param {number[][]} events @param {number} seat from 0
 */
export function recalledNotes(program, events, seat) {
  const { memory, piles, kinds } = program;
  const lots = piles.map(() => kinds.map(() => 0));
  const notes = piles.map(({ address }, place) => ({ size: memory[address], sure: memory.slice(address + 1, address + 1 + kinds.length), lot: lots[place] }));
  const places = new Map(piles.map((it, place) => [it.address, place]));
  let unseen = 0;
  const noticed = events.filter((it) => (it[0] === i.MOVED ? it[5] : (it[1] >> seat) & 1));
  noticed.forEach(([event, seers, a, b, kind, copies], at) => {
    const [source, destination] = [a, b].map((address) => notes[places.get(address) ?? -1]);
    const isSeen = (seers >> seat) & 1;
    if (event === i.PASSED) {
      const start = piles.findIndex((it) => it.name === program.labels[copies]);
      const players = range(program.seats).filter((it) => !((a >> it) & 1));
      const passed = players.map((it) => notes[start + it]);
      passed.forEach((it, place) => (notes[start + players[(place + b + players.length) % players.length]] = it));
    } else if ((event === i.SHOWN || event === i.PEEKED) && kind >= 0) {
      found(source, kind, copies);
    } else if (event === i.MOVED && a !== b && isSeen) {
      if (source) found(source, kind, copies);
      for (const [note, more] of /** @type {[Note, number][]} */ ([[source, -copies], [destination, copies]])) {
        if (note) [note.size, note.sure[kind]] = [note.size + more, note.sure[kind] + more];
      }
    } else if (event === i.MOVED && a !== b) {
      // Unseen pieces are counted together, because their split into kinds is secret too.
      unseen += copies;
      const next = noticed[at + 1] ?? [];
      if (next[0] === event && next[2] === a && next[3] === b) return;
      movedUnseen(notes, source, destination, unseen);
      unseen = 0;
    }
  });
  return { notes, lots };
}

/**
 * For each pile, by kind: the pieces that the seat is sure of, and those of the lot that began there.
 * @param {import("../program.js").Program} program @param {number[][]} events @param {number} seat from 0
 */
export function recalled(program, events, seat) {
  const { notes, lots } = recalledNotes(program, events, seat);
  return notes.map(({ sure }, place) => sure.map((it, kind) => it + lots[place][kind]));
}
