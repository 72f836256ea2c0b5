// The learner's chance of taking each option, as in `afterstates.py`, `rating.py` and `mixing.py` of `bots/learner/`.
import { range } from "../../words.js";
import { i } from "../instructions.js";
import { Fault, run } from "../interpreter.js";
import { learnerOf } from "./data.js";
import { hashOf, predictions } from "./network.js";
import { View, change } from "./view.js";

/** @typedef {import("./network.js").Inputs} Inputs */

class LookAhead {
  /** @param {import("./data.js").Learner} learner @param {import("../match.js").GameMatch} match */
  constructor(learner, { program, m, events, mover }) {
    this.learner = learner;
    this.code = program.code;
    this.seat = mover + 1;
    this.view = new View(learner, program, this.seat);
    const seen = this.view.seen(m, events);
    [seen[i.LOOKER], seen[i.ANSWER], seen[i.WORK]] = [this.seat, -1, 0];
    this.worlds = range(i.DEEPEST_CHOICE + 1).map(() => seen.slice());
    /** @type {Inputs} */
    this.inputs = new Map();
    this.view.addDifferences(this.inputs, new Float64Array(learner.dimensions.last_cell), seen);
    this.view.addChoicesSeen(this.inputs, events);
    this.rated = 0;
  }

  /** Returns why it stopped. @param {Float64Array} world */
  run(world) {
    try {
      return run(this.code, world, null, []);
    } catch (error) {
      if (error instanceof Fault) return i.FAULTED;
      throw error;
    }
  }

  /** @param {Float64Array} m */
  mayGoOn(m) {
    return Boolean(this.view.siteOf(m).allows_look_ahead) && !this.view.hidesTheStack(m);
  }

  /** @param {Float64Array} world @param {number} value */
  take(world, value) {
    world[this.code[world[i.PC]][1]] = value;
    world[i.PC] += 1 + world[i.STRATEGIES];
  }

  /** If so, it is answered. @param {Float64Array} world */
  isSureDraw(world) {
    const [op, , base, offset] = this.code[world[i.PC]];
    const pile = base + world[offset];
    world[i.ANSWER] = op === i.DRAW ? world.subarray(pile + 1, pile + 1 + world[i.KINDS]).indexOf(world[pile]) : -1;
    return world[i.ANSWER] >= 0;
  }

  /** It goes on through whatever has just one outcome. @param {Float64Array} world @param {number} value */
  step(world, value) {
    this.take(world, value);
    let status = this.run(world);
    for (let forced = 0; forced < i.MOST_FORCED; forced++) {
      if (status === i.AT_CHOICE && world[i.OPTION_COUNT] === 1 && this.mayGoOn(world)) this.take(world, world[world[i.OPTIONS]]);
      else if (status !== i.AT_CHANCE || !this.isSureDraw(world)) break;
      status = this.run(world);
    }
    return status;
  }

  /** @param {Inputs} inputs @param {Float64Array} world @param {number} status */
  addStop(inputs, world, status) {
    const [op, a, , c] = this.code[world[i.PC]];
    change(inputs, i.STOP, this.learner.arrays.stop_at[world[i.PC]]);
    if (status === i.AT_CHOICE) change(inputs, i.NEXT_OPTIONS, world[i.OPTION_COUNT]);
    const following = op === i.TURN ? world[a] : op === i.BEGIN ? world[c] : 0;
    if (following) change(inputs, i.NEXT_SEAT, ((following - this.seat + world[i.SEATS]) % world[i.SEATS]) + 1);
  }

  /** @param {Inputs} inputs @param {Float64Array} world */
  addMeasures(inputs, world) {
    const seats = world[i.SEATS];
    this.learner.records.measures.forEach((measure, number) => {
      const first = i.MEASURES + number * (seats + 1);
      let [own, rival] = [0, -Infinity];
      for (const distance of range(measure.seats)) {
        [world[i.PC], world[i.DETAIL]] = [measure.instruction, ((this.seat + distance - 1) % seats) + 1];
        if (this.run(world) !== i.DECIDED) continue;
        change(inputs, first + distance, world[i.DETAIL]);
        if (distance) rival = Math.max(rival, world[i.DETAIL]);
        else own = world[i.DETAIL];
      }
      if (rival > -Infinity) change(inputs, first + seats, own - rival);
    });
  }

  /** For each head, of a game that is over. @param {Float64Array} world */
  results(world) {
    const { dimensions } = this.learner;
    const own = world.subarray(i.ENDING + i.SEAT_CELLS + (this.seat - 1) * i.SEAT_WIDTH);
    const [score, lead] = [i.SCORE, i.LEAD].map((it) => own[it] / own[it + 1]);
    const turnsLeft = world[i.LENGTH] - this.worlds[0][i.LENGTH];
    return [own[i.PLACE] ? 0 : 1 / world[i.ENDING + i.WINNERS], dimensions.is_for_a_score ? score : lead, dimensions.is_one_side ? turnsLeft : score];
  }

  /** @param {number[]} heads */
  utilityOf(heads) {
    const { header, policy } = this.learner;
    return heads.reduce((sum, it, head) => sum + (policy.mixture[head] * (it - header.centres[head])) / header.scales[head], 0);
  }

  /** What each head predicts after this option. @param {number} depth @param {Inputs} before @param {number} value @returns {number[]} */
  rate(depth, before, value) {
    const [m, world] = this.worlds.slice(depth);
    const mayLookThrough = depth + 1 < i.DEEPEST_CHOICE && this.rated < i.MOST_AFTERSTATES;
    this.rated++;
    world.set(m.subarray(0, m[i.STACK_TOP]));
    /** @type {Inputs} */
    const inputs = new Map();
    let status = -1;
    if (this.mayGoOn(m)) {
      status = this.step(world, value);
      const isCertain = !this.view.siteOf(m).is_together;
      if (status === i.OVER && isCertain) return this.results(world);
      if (status !== i.FAULTED) this.view.addDifferences(inputs, this.worlds[0], world);
      const isAMenu = status === i.AT_CHOICE && isCertain && mayLookThrough && !inputs.size && this.mayGoOn(world);
      if (isAMenu) {
        const { heads, utilities } = this.rateOptions(depth + 1);
        return heads[utilities.indexOf(Math.max(...utilities))];
      }
      this.addStop(inputs, world, status);
    }
    this.view.addOption(inputs, m, value);
    if (status !== i.FAULTED) this.addMeasures(inputs, world);
    for (const [number, amount] of before) change(inputs, number, amount);
    return predictions(this.learner, inputs);
  }

  /** Of every so many options, if there are too many. @param {number} depth */
  rateOptions(depth) {
    const m = this.worlds[depth];
    const inputs = new Map(this.inputs);
    this.view.addScratch(inputs, m);
    const stride = Math.ceil(m[i.OPTION_COUNT] / i.MOST_OPTIONS);
    const heads = range(Math.ceil(m[i.OPTION_COUNT] / stride)).map((it) => this.rate(depth, inputs, m[m[i.OPTIONS] + it * stride]));
    return { heads, utilities: heads.map((it) => this.utilityOf(it)), stride, hashed: hashOf(this.learner, inputs) };
  }

  /** @param {number[]} chances @param {number} hashed */
  withAverage(chances, hashed) {
    const situation = hashed + Math.imul(this.view.siteOf(this.worlds[0]).choice, i.CHOICE_SALT);
    const entries = chances.map((_, place) => this.learner.table.get((situation + Math.imul(place + 1, i.OPTION_SALT)) >>> 0) ?? [0, 0]);
    const [visits, total] = [0, 1].map((column) => entries.reduce((sum, it) => sum + it[column], 0));
    const trust = visits / (visits + i.FAMILIAR);
    return total ? chances.map((it, place) => it + trust * (entries[place][1] / total - it)) : chances;
  }
}

/** What it predicts after every `stride`th option. @param {import("./data.js").PackedLearner} packed @param {import("../match.js").GameMatch} match */
export const outlooks = (packed, match) => new LookAhead(learnerOf(packed), match).rateOptions(0);

/** Each option's chance. @param {import("./data.js").PackedLearner} packed @param {import("../match.js").GameMatch} match */
export function weighOptions(packed, match) {
  const count = match.m[i.OPTION_COUNT];
  if (count === 1) return [1];
  const lookAhead = new LookAhead(learnerOf(packed), match);
  const { utilities, stride, hashed } = lookAhead.rateOptions(0);
  const best = Math.max(...utilities);
  const weights = utilities.map((it) => Math.exp((it - best) / packed.policy.temperature));
  const total = weights.reduce((sum, it) => sum + it);
  const latest = weights.map((it) => it / total);
  const chances = packed.policy.plays_average ? lookAhead.withAverage(latest, hashed) : latest;
  return range(count).map((option) => chances[option / stride] ?? 0);
}
