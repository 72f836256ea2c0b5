// Who won, from each seat's team and scores, as in `machine/ranking.py`.
import { range } from "../words.js";
import { i, limits } from "./instructions.js";

/** Fills in the ending. A side's captain is its best player. @param {Float64Array} m */
export function rank(m) {
  const standings = range(m[i.SEATS]).map((seat) => m[i.STANDINGS] + seat * (i.KEYS + 2 * m[i.LEVELS]));
  /** @param {number} one @param {number} other */
  const isHigher = (one, other) => {
    const scores = range(m[i.LEVELS]).map((level) => [one, other].map((it) => m[it + i.KEYS + 2 * level] / m[it + i.KEYS + 2 * level + 1]));
    const [own, theirs] = scores.find(([a, b]) => a !== b) ?? [0, 0];
    return own > theirs;
  };
  /** @param {number[]} among */
  const bestOf = (among) => among.reduce((best, it) => (isHigher(it, best) ? it : best), among[0]);
  const captains = standings.map((own) => bestOf(standings.filter((it) => m[it + i.TEAM] === m[own + i.TEAM])));
  const sides = standings.filter((it) => captains.includes(it));
  const victor = captains[m[i.VERDICT] - 1];
  /** How long a side stayed in the game. @param {number} captain */
  const stay = (captain) => Math.max(...standings.filter((_, seat) => captains[seat] === captain).map((it) => m[it + i.WENT_OUT] || limits.NUMBER));
  /** @param {number} one @param {number} other */
  const isAhead = (one, other) => (stay(one) === stay(other) ? isHigher(one, other) : stay(one) > stay(other));
  /** @param {number} own */
  const placeOf = (own) => sides.filter((it) => it !== own && own !== victor && (it === victor || isAhead(it, own))).length;
  const winners = m[i.VERDICT] === i.ALL_LOSE ? 0 : sides.filter((it) => !placeOf(it)).length;

  captains.forEach((own, seat) => {
    const cells = i.ENDING + i.SEAT_CELLS + seat * i.SEAT_WIDTH;
    const rival = bestOf(sides.filter((it) => it !== own));
    const [top, bottom] = m.subarray(own + i.KEYS);
    const [less, under] = rival === undefined ? [0, 1] : m.subarray(rival + i.KEYS);
    const lead = [top * under - less * bottom, bottom * under];
    const place = m[i.VERDICT] === i.ALL_LOSE ? 1 : placeOf(own);
    m[standings[seat] + i.CAPTAIN] = own;
    m.set([place, Number(winners === 1 && !place), top, bottom, ...lead], cells);
    if (!placeOf(own)) m.set(lead, i.ENDING + i.MARGIN);
  });
  m.set([winners, sides.length], i.ENDING + i.WINNERS);
}
