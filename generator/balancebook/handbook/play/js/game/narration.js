// Events and options in words, as in `play/narration.py` and `play/naming.py`, with the players' own names.
import { amount, capital, counted, series, spaced } from "../words.js";
import { i } from "./instructions.js";
import { findSlot, indexIn, isOrdered, slotsOf, widthOf } from "./rows.js";
import { groupsOf } from "./runs.js";

/** @param {[string, number][]} pieces each name, and how many */
function piecesInWords(pieces) {
  const totals = new Map();
  for (const [name, copies] of pieces) if (copies) totals.set(name, (totals.get(name) ?? 0) + copies);
  return series([...totals].map(([name, copies]) => (copies === 1 ? name : `${name} ×${amount(copies)}`))) || "nothing";
}

/** Whether an event belongs in the sentence of the one before. @param {number[]} before @param {number[]} event */
function continues(before, event) {
  const shared = { [i.MOVED]: 4, [i.ROLLED]: 2, [i.PEEKED]: 3 }[event[0]];
  if (shared) return event.slice(0, shared).every((it, place) => it === before[place]);
  return event[0] === i.MEMBER || (event[0] === i.SHOWN && event[4] >= 0);
}

/** @typedef {import("./program.js").Variable} Variable */

export class Narrator {
  /** @param {import("./program.js").Program} program @param {string[]} names @param {Scene["eyes"]} eyes */
  constructor(program, names, eyes) {
    this.program = program;
    this.names = names;
    this.eyes = eyes;
  }

  /** @param {number} seers */
  sees(seers) {
    if (this.eyes === "all") return true;
    const needed = this.eyes === "nobody" ? 2 ** this.program.seats - 1 : 1 << this.eyes;
    return (seers & needed) === needed;
  }

  /** One cell of a declared name, a scratch name or a mark. @param {number} code @param {Variable} variable */
  thing(code, { labels, holds_seats: holdsSeats }) {
    if (labels) return this.value(labels[indexIn(code)], 1);
    return holdsSeats ? (this.names[code - 1] ?? "none") : amount(code);
  }

  /** With `per`, the pieces that have 0 or none are left out. @param {Float64Array} m @param {Variable} variable */
  number(m, variable) {
    const codes = [...m.subarray(variable.address, variable.address + (variable.length ?? 1))];
    if (!variable.items) return codes.map((it) => this.thing(it, variable)).join(", ");
    const items = variable.items.map((it) => this.program.labels[it]);
    if (!variable.labels && !variable.holds_seats) return codes.flatMap((it, place) => (it ? [`${items[place]} ${amount(it)}`] : [])).join(", ") || "all 0";
    const held = [...new Set(codes)].filter(Boolean).sort((a, b) => a - b);
    return held.map((code) => `${this.thing(code, variable)} at ${items.filter((_, place) => codes[place] === code).join(", ")}`).join("; ") || "none";
  }

  /** @param {number} kind */
  kind(kind) {
    return this.program.labels[this.program.kinds[kind]];
  }

  /** @param {Float64Array} m @param {Variable} pile @param {number} slot */
  marks(m, pile, slot) {
    return pile.marks.map((it) => this.program.marks[it]).map((it) => `${spaced(it.name)} ${this.thing(m[slot + it.address], it)}`);
  }

  /** A pile's slots from the top down, with 0 for each that these eyes do not know. @param {Float64Array} m @param {number} pile */
  knownSlots(m, pile) {
    /** @param {number} slot */
    const isKnown = (slot) => this.sees(m[pile + i.SEERS]) || (isOrdered(m, pile) && this.sees(m[slot + i.KNOWN_BY]));
    return slotsOf(m, pile).reverse().map((it) => (isKnown(it) && !m[it + i.IS_UNSETTLED] ? it : 0));
  }

  /** Marks tell pieces apart, and then piles. @param {Float64Array} m @param {import("./program.js").Site} site @param {number[]} codes */
  items(m, { labels, pieces, is_seat: isSeat, group }, codes) {
    const found = codes.map((code) => {
      if (code === i.PASS) return ["Pass"];
      if (!labels) return [isSeat && !group ? this.names[code - 1] : amount(code)];
      const slot = pieces && findSlot(m, m[pieces + Math.floor(code / i.GROUP_STEP)], m[i.ROWS]);
      const pile = this.program.piles.find((it) => slot && it.marks.length && it.address === m[slot + i.ITS_PILE]);
      const name = this.value(labels[indexIn(code)], 1);
      return pile ? [`${name} (${this.marks(m, pile, slot).join(", ")})`, this.named(pile.address)] : [name];
    });
    const piles = new Set(found.map(([, pile]) => pile).filter(Boolean));
    return found.map(([name, pile]) => (pile && piles.size > 1 ? `${name} in ${pile}` : name));
  }

  /** @param {number} value @param {number} isLabel */
  value(value, isLabel) {
    return isLabel ? this.program.labels[value] || "(nothing)" : amount(value);
  }

  /** @param {import("./match.js").GameMatch} match */
  options({ m, site, values }) {
    if (!site.group) return this.items(m, site, values);
    const groups = groupsOf(m, values, site.group);
    const names = this.items(m, site, groups[0]?.map((it) => it.item) ?? []);
    return values.map((value, place) => (value === i.PASS ? "Pass" : piecesInWords(groups[place].map((it, run) => [names[run], it.copies]))));
  }

  /** Anything else must not even split a sentence in two. @param {number[]} event */
  notices(event) {
    if (event[0] === i.MOVED) return event[5] > 0 && event[1] !== i.SET_UP;
    return ![i.POINTED, i.SETTLED, i.DEALT, i.TURNED_UP, i.SCORED].includes(event[0]) && this.sees(event[1]);
  }

  /** @param {number[][]} events */
  lines(events) {
    /** @type {number[][][]} */
    const runs = [];
    for (const event of events.filter((it) => this.notices(it))) {
      const last = runs.at(-1);
      if (last && continues(last[0], event)) last.push(event);
      else runs.push([event]);
    }
    return runs.map((run) => (run[0][0] === i.MOVED ? this.moved(run) : this.sentence(run)));
  }

  /** @param {number} address within a pile, its row or a number */
  variableAt(address) {
    const before = [...this.program.numbers, ...this.program.piles].filter((it) => it.address <= address);
    return before.reduce((last, it) => (it.address > last.address ? it : last));
  }

  /** @param {number} address within a pile, its row or a number */
  named(address) {
    const { name, seat, length, items, item, address: first } = this.variableAt(address);
    const owned = seat ? `${this.names[seat - 1]}'s ${spaced(name)}` : spaced(name);
    if (items || item) return `${owned} at ${items ? this.program.labels[items[address - first]] : item}`;
    return length === null ? owned : `${owned} ${address - first + 1}`;
  }

  /** @param {number[]} event */
  marked([, , address, kind, value, old]) {
    const { memory, marks } = this.program;
    const pile = this.variableAt(address).address;
    const mark = marks[((address - memory[pile + i.ROW] - i.FIRST_SLOT) % widthOf(memory, pile)) - i.FIRST_MARK];
    const before = old === i.NO_OPTION ? "" : `${this.thing(old, mark)} → `;
    return `${this.kind(kind)} in ${this.named(pile)}: ${spaced(mark.name)} ${before}${this.thing(value, mark)}.`;
  }

  /** @param {number[][]} events */
  pieces(events) {
    return piecesInWords(events.map((it) => [this.kind(it[4]), it[5]]));
  }

  /** @param {number[][]} run */
  sentence(run) {
    const [[kind, seers, a, b, c, d], ...rest] = run;
    switch (kind) {
      case i.BEGAN_TURN: return a ? `${this.names[a - 1]}'s turn.` : "Everyone chooses at once.";
      case i.CHOSE: return this.chose(run);
      case i.ROLLED: return `Rolled ${series(run.map((it) => this.value(it[3], it[4])))}.`;
      case i.PASSED: return `Everyone passes their ${spaced(this.program.labels[d])} ${b > 0 ? "left" : "right"}.`;
      case i.CHANGED: return capital(`${this.named(a)}: ${[c, b].map((it) => this.thing(it, this.variableAt(a))).join(" → ")}.`);
      case i.MARKED: return this.marked(run[0]);
      case i.SHUFFLED: return `Shuffled ${this.named(b)}.`;
      case i.AT_BOTTOM: return `At the bottom of ${this.named(b)}:`;
      case i.RESPONDED: return `${this.value(b, c)} acts for ${this.names[a - 1]} (${spaced(this.program.labels[d])}).`;
      case i.SHOWN:
      case i.PEEKED: {
        const held = kind === i.SHOWN ? this.pieces(rest) : series(run.map((it) => `${this.kind(it[4])} at place ${amount(it[3])}`));
        return `${series(this.names.filter((_, seat) => (seers >> seat) & 1)) || "Nobody"} can see ${this.named(a)}: ${held}.`;
      }
      default: throw new Error(`there are no words for event ${kind}`);
    }
  }

  /** @param {number[][]} run */
  chose([[, , seat, value, isLabel, label], ...members]) {
    const who = this.names[seat - 1];
    const name = this.program.labels[label];
    if (value === i.PASS) return `${who} passes (${spaced(name)}).`;
    const isSeat = !isLabel && Object.values(this.program.sites).some((it) => it.name === name && it.is_seat);
    const single = isSeat ? this.names[value - 1] : this.value(value, isLabel);
    const chosen = value === i.NO_OPTION ? piecesInWords(members.map((it) => [this.value(it[3], it[4]), it[2]])) : single;
    return `${who} chooses ${chosen} (${spaced(name)}).`;
  }

  /** @param {number[][]} run */
  moved(run) {
    const [, seers, source, destination] = run[0];
    const total = run.reduce((sum, it) => sum + it[5], 0);
    const what = this.sees(seers) ? this.pieces(run) : counted(total, "unseen piece");
    if (!source) return `Added to ${this.named(destination)}: ${what}.`;
    return destination ? `From ${this.named(source)} to ${this.named(destination)}: ${what}.` : `Removed from ${this.named(source)}: ${what}.`;
  }
}
