// The same SplitMix64 as `engines/jit/rng.py`, so that one seed gives one game in both.

const STEP = 0x9e3779b97f4a7c15n;

/** @param {bigint} number */
export const wrapped = (number) => BigInt.asUintN(64, number);

export class Random {
  /** @param {bigint} seed @param {number} draws how many to skip */
  constructor(seed, draws = 0) {
    this.state = wrapped(seed + BigInt(draws) * STEP);
  }

  bits() {
    this.state = wrapped(this.state + STEP);
    let mixed = wrapped((this.state ^ (this.state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = wrapped((mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return mixed ^ (mixed >> 31n);
  }

  /** @param {number} count */
  below(count) {
    return Number(((this.bits() >> 32n) * BigInt(count)) >> 32n);
  }

  float() {
    return Number(this.bits() >> 11n) / 2 ** 53;
  }

  /** @template T @param {T[]} items */
  oneOf(items) {
    return items[this.below(items.length)];
  }

  /** A place in the list, in proportion to its weight. @param {number[]} weights */
  weighted(weights) {
    const drawn = this.float();
    const total = weights.reduce((sum, it) => sum + it, 0);
    let running = 0;
    const place = weights.findIndex((it) => drawn < (running += it) / total);
    return place < 0 ? weights.length - 1 : place;
  }
}
