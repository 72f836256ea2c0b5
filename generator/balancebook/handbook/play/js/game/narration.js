// Events and options in words, as in `machine/narration.py`, with the players' own names.
import { amount, capital, counted, series, spaced } from "../words.js";
import { i } from "./instructions.js";
import { groupsOf } from "./runs.js";

/** @param {[string, number][]} pieces each name, and how many */
function piecesInWords(pieces) {
  const totals = new Map();
  for (const [name, copies] of pieces) if (copies) totals.set(name, (totals.get(name) ?? 0) + copies);
  return series([...totals].map(([name, copies]) => (copies === 1 ? name : `${name} ×${amount(copies)}`))) || "nothing";
}

/** Whether an event belongs in the sentence of the one before. @param {number[]} before @param {number[]} event */
function continues(before, event) {
  const shared = { [i.MOVED]: 4, [i.ROLLED]: 2 }[event[0]];
  if (shared) return event.slice(0, shared).every((it, place) => it === before[place]);
  return event[0] === i.MEMBER || (event[0] === i.SHOWN && event[4] >= 0);
}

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

  /** @param {number} value @param {number[] | null} labels */
  thing(value, labels) {
    return this.value(labels ? labels[value] : value, Number(Boolean(labels)));
  }

  /** @param {number} value @param {number} isLabel */
  value(value, isLabel) {
    return isLabel ? this.program.labels[value] || "(nothing)" : amount(value);
  }

  /** @param {import("./match.js").GameMatch} match */
  options({ m, site, values }) {
    const groups = site.group && groupsOf(m, values, site.group);
    return values.map((value, place) => {
      if (value === i.PASS) return "Pass";
      if (groups) return piecesInWords(groups[place].map((it) => [this.thing(it.item, site.labels), it.copies]));
      return site.is_seat && !site.labels ? this.names[value - 1] : this.thing(value, site.labels);
    });
  }

  /** Anything else must not even split a sentence in two. @param {number[]} event */
  notices(event) {
    return event[0] === i.MOVED ? event[5] > 0 : this.sees(event[1]);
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

  /** @param {number} address within a pile or a number */
  named(address) {
    const all = [...this.program.numbers, ...this.program.piles];
    const { name, seat, length, address: first } = all.find((it) => it.address <= address && address < it.address + (it.length ?? 1)) ?? all[0];
    const owned = seat ? `${this.names[seat - 1]}'s ${spaced(name)}` : spaced(name);
    return length === null ? owned : `${owned} ${address - first + 1}`;
  }

  /** @param {number[][]} events */
  pieces(events) {
    return piecesInWords(events.map((it) => [this.program.labels[this.program.kinds[it[4]]], it[5]]));
  }

  /** @param {number[][]} run */
  sentence(run) {
    const [[kind, seers, a, b, c, d], ...rest] = run;
    switch (kind) {
      case i.BEGAN_TURN: return a ? `${this.names[a - 1]}'s turn.` : "Everyone chooses at once.";
      case i.CHOSE: return this.chose(run);
      case i.ROLLED: return `Rolled ${series(run.map((it) => this.value(it[3], it[4])))}.`;
      case i.PASSED: return `Everyone passes their ${spaced(this.program.labels[d])} ${b > 0 ? "left" : "right"}.`;
      case i.CHANGED: return capital(`${this.named(a)}: ${amount(c)} → ${amount(b)}.`);
      default: return `${series(this.names.filter((_, seat) => (seers >> seat) & 1)) || "Nobody"} can see ${this.named(a)}: ${this.pieces(rest)}.`;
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
