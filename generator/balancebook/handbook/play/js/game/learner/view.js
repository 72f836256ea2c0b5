// What one seat sees, as the learner's inputs. It is the twin of `bots/features/view.py`.
import { range } from "../../words.js";
import { i } from "../instructions.js";
import { indexIn, slotsOf, widthOf } from "../rows.js";
import { groupsOf } from "../runs.js";
import { recalled } from "./recall.js";

/** @typedef {import("./data.js").Fields} Fields @typedef {import("./network.js").Inputs} Inputs */

/** @param {Inputs} inputs @param {number} number @param {number} amount */
export function change(inputs, number, amount) {
  inputs.set(number, (inputs.get(number) ?? 0) + amount);
}

/** Without its serial. @param {number} value */
const held = (value) => (value > i.NO_OPTION ? indexIn(value) : value);

/** @param {number} number @param {number} size */
const wrapped = (number, size) => ((number % size) + size) % size;

export class View {
  /** @param {import("./data.js").Learner} learner @param {import("../program.js").Program} program @param {number} seat from 1 */
  constructor(learner, program, seat) {
    this.learner = learner;
    this.program = program;
    this.seat = seat;
  }

  /** @param {number} seers */
  isAmong(seers) {
    return Boolean((seers >> (this.seat - 1)) & 1);
  }

  /** @param {Float64Array} m */
  siteOf(m) {
    const { records, arrays, dimensions } = this.learner;
    return records.sites[(this.seat - 1) * dimensions.sites + arrays.site_at[m[i.PC]]];
  }

  /** @param {Float64Array} m */
  hidesTheStack(m) {
    return m[i.DEPTH] > 0 && Boolean(this.learner.dimensions.callers_hide_scratch);
  }

  /** A copy, with what the seat recalls in place of each hidden pile. @param {Float64Array} m @param {number[][]} events */
  seen(m, events) {
    const seen = m.slice();
    const counts = recalled(this.program, events, this.seat - 1);
    this.program.piles.forEach(({ address }, place) => {
      if (this.isAmong(m[address + i.SEERS])) return;
      seen.set(counts[place], address + 1);
      for (const slot of slotsOf(seen, address)) {
        for (const cell of [i.KNOWN_BY, i.BATCH_KNOWN_BY]) seen[slot + cell] &= 1 << (this.seat - 1);
        seen[slot + i.SERIAL] = seen[slot + i.IS_UNSETTLED] = 0;
        if (!seen[slot + i.BATCH_KNOWN_BY]) seen[slot + i.BATCH] = 0;
        if (!seen[slot + i.BATCH_KNOWN_BY] && !seen[slot + i.KNOWN_BY]) seen[slot + i.KIND] = 0;
        seen.fill(0, slot + i.FIRST_MARK, slot + widthOf(seen, address));
      }
    });
    return seen;
  }

  /** @param {Inputs} inputs @param {Fields} term @param {number} value @param {number} times */
  addTerm(inputs, term, value, times, kind = 0) {
    const { arrays, records } = this.learner;
    if (term.recoding) value = arrays.recodings[term.recoding + Math.max(Math.min(value, term.highest), -1)];
    if (term.is_amount) times *= value;
    const parts = term.parts + value * term.by_value + kind * term.by_kind;
    for (let place = arrays.parts_at[parts]; times && place < arrays.parts_at[parts + 1]; place++) {
      change(inputs, term.first + value * term.stride + records.parts[place].offset, records.parts[place].amount * times);
    }
  }

  /** @param {Inputs} inputs @param {Fields} row @param {Float64Array} m @param {number} times */
  addSlots(inputs, row, m, times) {
    const isOpen = this.isAmong(m[row.pile + i.SEERS]);
    let topBatch = 0;
    slotsOf(m, row.pile).reverse().forEach((slot, above) => {
      const isKnown = isOpen || this.isAmong(m[slot + i.KNOWN_BY]);
      const batch = !isKnown && this.isAmong(m[slot + i.BATCH_KNOWN_BY]) ? m[slot + i.BATCH] : 0;
      topBatch ||= batch;
      for (const term of this.learner.records.terms.slice(row.first_term, row.last_term)) {
        let value = isOpen ? m[slot + term.cell] : 0;
        if (term.cell === i.PLACE_IN_PILE) value = isKnown ? above + 1 : 0;
        if (term.cell === i.IN_THE_TOP_BATCH) value = Number(batch !== 0 && batch === topBatch);
        if (value) this.addTerm(inputs, term, value, times, m[slot + i.KIND]);
      }
    });
  }

  /** Of the declared names. @param {Inputs} inputs @param {Float64Array} before @param {Float64Array} after */
  addDifferences(inputs, before, after) {
    const { arrays, records, dimensions } = this.learner;
    const own = (this.seat - 1) * (dimensions.last_cell + 1);
    for (let cell = dimensions.first_cell; cell < dimensions.last_cell; cell++) {
      if (before[cell] === after[cell]) continue;
      const row = records.rows[arrays.row_at[own + cell] - 1];
      if (row) {
        this.addSlots(inputs, row, before, -1);
        this.addSlots(inputs, row, after, 1);
        cell = row.end - 1;
        continue;
      }
      for (const term of records.terms.slice(arrays.terms_at[own + cell], arrays.terms_at[own + cell + 1])) {
        this.addTerm(inputs, term, before[cell], -1);
        this.addTerm(inputs, term, after[cell], 1);
      }
    }
  }

  /** Those that the other seats made in the open. @param {Inputs} inputs @param {number[][]} events */
  addChoicesSeen(inputs, events) {
    const { records, dimensions } = this.learner;
    for (const [event, seers, seat, value, isLabel, choice] of events) {
      if (event !== i.CHOSE || seers !== i.EVERYONE || seat === this.seat) continue;
      const option = value === i.PASS ? i.A_PASS : isLabel ? value : i.A_NUMBER;
      const place = records.noted.findIndex((it) => it.choice === choice && it.option === option);
      const number = dimensions.first_choice_seen + wrapped(seat - this.seat - 1, this.program.seats) * records.noted.length + place;
      if (place >= 0) inputs.set(number, option === i.A_NUMBER ? value : (inputs.get(number) ?? 0) + 1);
    }
  }

  /** @param {Inputs} inputs @param {Fields} term @param {{ item: number, copies: number }[]} runs */
  addRuns(inputs, term, runs) {
    for (const { item, copies } of runs) this.addTerm(inputs, term, term.recoding ? item : indexIn(item), copies);
    change(inputs, term.sets, runs.filter((it) => it.copies).length);
    change(inputs, term.sets + 1, Math.max(0, ...runs.map((it) => it.copies)));
  }

  /** At a choice: what the seat sees besides the declared names. @param {Inputs} inputs @param {Float64Array} m */
  addScratch(inputs, m) {
    const site = this.siteOf(m);
    change(inputs, i.SEAT, this.seat);
    for (const term of this.learner.records.terms.slice(site.option + 1, site.end)) {
      const counts = term.cell + i.COUNTS;
      if (!term.capacity) this.addTerm(inputs, term, held(m[term.cell]), 1);
      else this.addRuns(inputs, term, range(m[term.cell + i.RUN_COUNT]).map((run) => ({ item: m[counts + term.capacity + run], copies: m[counts + run] })));
    }
    if (!site.is_in_plain_sight || this.hidesTheStack(m)) return;
    for (const cell of range(Math.min(m[i.STACK_TOP] - m[i.STACK], i.STACK_CELLS))) {
      change(inputs, i.FIRST_STACKED + cell, wrapped(held(m[m[i.STACK] + cell]), i.STACK_CODES));
    }
  }

  /** @param {Inputs} inputs @param {Float64Array} m @param {number} kind */
  addRelatives(inputs, m, kind) {
    const { arrays, dimensions } = this.learner;
    const words = 2 * Math.ceil(m[i.KINDS] / i.BLOCK);
    const count = arrays.counted_piles[0];
    const first = (this.seat - 1) * (1 + 2 * count) + 1;
    for (const relation of range(dimensions.relations)) {
      const mask = (kind * dimensions.relations + relation) * words;
      const kinds = range(m[i.KINDS]).filter((it) => (arrays.relatives[mask + (it >> 5)] >>> (it & 31)) & 1);
      for (let listed = first; listed < first + 2 * count; listed += 2) {
        const copies = kinds.reduce((sum, it) => sum + m[arrays.counted_piles[listed] + 1 + it], 0);
        change(inputs, arrays.counted_piles[listed + 1] + relation, copies);
      }
    }
  }

  /** @param {Inputs} inputs @param {Float64Array} m at its choice @param {number} value */
  addOption(inputs, m, value) {
    const site = this.siteOf(m);
    const term = this.learner.records.terms[site.option];
    change(inputs, i.CHOICE, site.choice);
    if (value === i.PASS) change(inputs, i.PASSES, 1);
    else if (site.pool) this.addRuns(inputs, term, groupsOf(m, [value], [site.pool, site.capacity, site.least])[0]);
    else if (!site.is_labelled) this.addTerm(inputs, term, value, 1);
    else {
      this.addTerm(inputs, term, indexIn(value), 1);
      const kind = this.learner.arrays.kinds[site.kinds_at + indexIn(value)];
      if (kind >= 0) this.addRelatives(inputs, m, kind);
    }
  }
}
