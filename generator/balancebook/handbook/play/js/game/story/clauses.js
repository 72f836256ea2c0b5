// The parts of a line of the story, and those for the numbers that a move changed. It is the twin of `story/clauses.py`.
import { amount, capital } from "../../words.js";

/**
 * @typedef {object} Clause With no verb, `tail` is a whole sentence.
 * @property {number} seat
 * @property {string} verb
 * @property {Map<string, number>} things
 * @property {string} tail
 * @property {string[]} mentions
 * @property {boolean} [isChoice]
 * @property {boolean} [isAnAct]
 * @property {boolean} [isSaid]
 * @property {boolean} [isAList]
 * @typedef {object} Change
 * @property {import("../program.js").Variable} variable
 * @property {import("../program.js").Term} term
 * @property {string} item
 * @property {number} old
 * @property {number} now
 */

/** @param {number} seat @param {string} verb @param {string | Map<string, number>} things @param {string[]} mentions @returns {Clause} */
export function clause(seat, verb, things = "", tail = "", mentions = []) {
  return { seat, verb, things: new Map(typeof things !== "string" ? things : things ? [[things, 1]] : []), tail, mentions };
}

/** @param {string} text @param {string[]} mentions */
export const sentence = (text, ...mentions) => clause(0, "", "", text, mentions);

/** A seat that owns a space, or holds a title. @param {Change} change @param {Change[]} others @param {(seat: number) => string} name */
function ofASeat({ variable, term, item, old, now }, others, name) {
  const same = others.filter((it) => it.variable === variable && it.item);
  const left = same.filter((it) => !it.now && it.old === (now || old)).map((it) => it.item);
  const isAStep = left.length === 1 && same.filter((it) => it.now === (now || old)).length === 1;
  const thing = item || `the ${term.noun}`;
  if (!now) return isAStep ? [] : [clause(old, "lose", thing, "", [thing])];
  if (isAStep) return [clause(now, "move", "", `from ${left[0]} to ${item}${old ? `, capturing from ${name(old)}` : ""}`, [left[0], item])];
  return [clause(now, "take", thing, old ? `from ${name(old)}` : "", [thing])];
}

/** @param {Change} change @param {string} held @param {number} mover */
function ofAThing({ variable: { seat }, term, item, now }, held, mover) {
  if (item && term.board && now && (seat || mover)) return clause(seat || mover, "put", `${held} on ${item}`, "", [held, item]);
  if (seat && term.place && now && !item) return clause(seat, "move", "", `to ${held}`, [held]);
  if (seat && term.is_state && now && !item) return clause(seat, "are", held, "", [held]);
  if (seat && !item) return now ? clause(seat, "get", held, `as the ${term.noun}`, [held]) : clause(seat, "lose", "", `the ${term.noun}`);
  return sentence(`${item ? `${item}'s` : "The"} ${term.noun} ${term.place && now ? "moves to" : "is now"} ${held}.`, held);
}

/** @param {Change} change */
function ofAFlag({ variable: { seat }, term, item, now }) {
  const state = now ? term.noun : `no longer ${term.noun}`;
  if (item && seat && term.board) return clause(seat, now ? "mark" : "clear", item, "", [item]);
  if (item && seat && term.is_state) return clause(seat, "mark", item, `as ${state}`, [item]);
  if (item) return sentence(term.is_state ? `${item} is ${state}.` : `${item} ${now ? "gains" : "loses"} the ${term.noun}.`, item);
  if (!seat) return sentence(`${capital(term.noun)}: ${now ? "yes" : "no"}.`);
  return term.is_state ? clause(seat, "are", "", state, [term.noun]) : clause(seat, now ? "gain" : "lose", "", `the ${term.noun}`, [term.noun]);
}

/** @param {Change} change */
function ofANumber({ variable: { seat }, term, item, old, now }) {
  const size = amount(Math.abs(now - old));
  const noun = Math.abs(now - old) === 1 ? term.one : term.noun;
  if (seat) {
    let thing = `${size} ${noun}`;
    if (item) thing = term.board ? `${thing} on ${item}` : term.is_container ? `${size} ${item}` : `${size} ${item} ${noun}`;
    if (item && !term.board && !term.is_container && term.noun === term.one) thing = `${size} for ${item} (${noun})`;
    if (!item && ["points", "score"].includes(term.noun) && now > old) return clause(seat, "score", size, "", [size]);
    return clause(seat, now > old ? "gain" : "lose", thing, "", item ? [size, item] : [size]);
  }
  if (term.board) return sentence(`${item} ${now > old ? "gains" : "loses"} ${size} ${noun}.`, item);
  const verb = (now > old ? "rise" : "fall") + (term.noun === term.one ? "s" : "");
  return sentence(`${item ? `${item}'${item.endsWith("s") ? "" : "s"}` : "The"} ${term.noun} ${verb} to ${amount(now)}.`, amount(now));
}

/**
 * @param {import("../naming.js").Naming} naming @param {Change[]} changes @param {number} mover
 * @param {number[]} chosen the numbers that the move chose, which need no telling twice @param {(seat: number) => string} name
 */
export function clausesFor(naming, changes, mover, chosen, name) {
  return changes.flatMap((it) => {
    const { variable, term, item, old, now } = it;
    if (term.is_flag) return Boolean(old) === Boolean(now) ? [] : [ofAFlag(it)];
    if (variable.holds_seats && !variable.seat) return ofASeat(it, changes, name);
    if (variable.holds_seats || variable.labels) return [ofAThing(it, variable.holds_seats && now ? name(now) : naming.thing(now, variable), mover)];
    if (variable.seat) return item || variable.seat !== mover || !chosen.includes(now) || term.noun === "points" ? [ofANumber(it)] : [];
    // What the bank pays out is told by who gets it.
    const isPaidOut = item && !term.board && changes.some((one) => one.variable.seat && one.item === item && one.now - one.old === old - now);
    return isPaidOut ? [] : [ofANumber(it)];
  });
}
