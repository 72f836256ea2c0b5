// What one screen may see, and what things are called, as in `play/naming.py`, with the players' own names.
import { amount, series, spaced } from "../words.js";
import { i } from "./instructions.js";
import { findSlot, indexIn, isOrdered, slotsOf, widthOf } from "./rows.js";
import { groupsOf } from "./runs.js";

/** @typedef {import("./program.js").Variable} Variable */

/** @param {[string, number][]} pieces each name, and how many */
function piecesInWords(pieces) {
  const totals = new Map();
  for (const [name, copies] of pieces) if (copies) totals.set(name, (totals.get(name) ?? 0) + copies);
  return series([...totals].map(([name, copies]) => (copies === 1 ? name : `${name} ×${amount(copies)}`))) || "nothing";
}

/** It is there, since Python makes the tables from the same rules. @template T @param {Map<string, T>} table @param {string} name */
const entry = (table, name) => /** @type {T} */ (table.get(name));

export class Naming {
  /** @param {import("./match.js").GameMatch} match @param {string[]} names @param {Scene["eyes"]} eyes */
  constructor({ program, extras }, names, eyes) {
    const { piece, said, terms, choices, transfers, actions } = extras.vocabulary;
    this.program = program;
    this.vocabulary = { piece, said, terms: new Map(terms), choices: new Map(choices), transfers: new Map(transfers), actions: new Map(actions) };
    this.names = names;
    this.eyes = eyes;
    this.variables = [...program.numbers, ...program.piles].sort((one, other) => other.address - one.address);
  }

  /** @param {number} seers */
  sees(seers) {
    if (this.eyes === "all") return true;
    const needed = this.eyes === "nobody" ? 2 ** this.program.seats - 1 : 1 << this.eyes;
    return (seers & needed) === needed;
  }

  /** @param {{ name: string }} variable */
  term({ name }) {
    return entry(this.vocabulary.terms, name);
  }

  /** @param {string} name */
  choice(name) {
    return entry(this.vocabulary.choices, name);
  }

  /** One cell of a declared name, a scratch name or a mark. @param {number} code @param {Variable} variable */
  thing(code, { labels, holds_seats: holdsSeats }) {
    if (labels) return this.program.labels[labels[indexIn(code)]] || "(nothing)";
    return holdsSeats ? (this.names[code - 1] ?? "none") : amount(code);
  }

  /** What each of its cells is for, if it has several. @param {Variable} variable */
  itemsOf(variable) {
    return variable.items?.map((it) => this.program.labels[it]) ?? this.term(variable).items;
  }

  /** @param {number} kind */
  kind(kind) {
    return this.program.labels[this.program.kinds[kind]];
  }

  /** @param {number} address within a pile, its row or a number */
  variableAt(address) {
    return /** @type {Variable} */ (this.variables.find((it) => it.address <= address));
  }

  /** @param {number} address */
  markAt(address) {
    const { memory, marks } = this.program;
    const pile = this.variableAt(address).address;
    return marks[((address - memory[pile + i.ROW] - i.FIRST_SLOT) % widthOf(memory, pile)) - i.FIRST_MARK];
  }

  /** A pile's slots from the top down, with 0 for each that these eyes do not know. @param {Float64Array} m @param {number} pile */
  knownSlots(m, pile, seesPile = this.sees(m[pile + i.SEERS])) {
    /** @param {number} slot */
    const isKnown = (slot) => seesPile || (isOrdered(m, pile) && this.sees(m[slot + i.KNOWN_BY]));
    return slotsOf(m, pile).reverse().map((it) => (isKnown(it) && !m[it + i.IS_UNSETTLED] ? it : 0));
  }

  /**
   * Each has its piece's name, its slot if it has marks, and words that tell it from the others: by marks, and then by piles.
   * @param {Float64Array} m @param {import("./program.js").Site} site @param {number[]} codes
   */
  items(m, { labels, pieces, is_seat: isSeat, group }, codes) {
    const found = codes.map((code) => {
      if (code === i.PASS) return { name: "Pass", slot: 0 };
      if (!labels) return { name: isSeat && !group ? this.names[code - 1] : amount(code), slot: 0 };
      const slot = pieces && findSlot(m, m[pieces + Math.floor(code / i.GROUP_STEP)], m[i.ROWS]);
      return { name: this.program.labels[labels[indexIn(code)]] || "(nothing)", slot: slot && this.variableAt(slot).marks.length ? slot : 0 };
    });
    const piles = new Set(found.flatMap((it) => (it.slot ? [this.variableAt(it.slot)] : [])));
    return found.map(({ name, slot }) => {
      if (!slot) return { name, slot, text: name };
      const pile = this.variableAt(slot);
      const marks = pile.marks.map((it) => this.program.marks[it]).map((it) => `${spaced(it.name)} ${this.thing(m[slot + it.address], it)}`);
      const place = `${pile.seat ? `${this.names[pile.seat - 1]}'s ` : ""}${spaced(pile.name)}${pile.item ? ` at ${pile.item}` : ""}`;
      return { name, slot, text: `${name} (${marks.join(", ")})${piles.size > 1 ? ` in ${place}` : ""}` };
    });
  }

  /** With no marks, unless they tell two apart. @param {import("./match.js").GameMatch} match */
  plainOptions(match) {
    const names = match.site.group ? [] : this.items(match.m, match.site, match.values).map((it) => it.name);
    return this.options(match).map((text, place) => (names.filter((it) => it === names[place]).length === 1 ? names[place] : text));
  }

  /** @param {import("./match.js").GameMatch} match */
  options({ m, site, values }) {
    if (!site.group) return this.items(m, site, values).map((it) => it.text);
    const groups = groupsOf(m, values, site.group);
    const items = this.items(m, site, groups[0]?.map((it) => it.item) ?? []);
    return values.map((value, place) => (value === i.PASS ? "Pass" : piecesInWords(groups[place].map((it, run) => [items[run].text, it.copies]))));
  }
}
