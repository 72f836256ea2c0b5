// Draws what lies on the table and in front of each player.
import { element } from "../../page/dom.js";
import { amount, capital } from "../../words.js";
import { i } from "../instructions.js";
import { boardOf } from "./boards.js";
import { card, pileOf, pip } from "./cards.js";
import { isPersonal, mapOf } from "./occupants.js";
import { badge } from "./colours.js";

/** @typedef {import("./view.js").TableView} View @typedef {import("../program.js").Variable} Variable */

/** @param {(Node | string)[]} parts */
export const chip = (...parts) => element("span", { class: "bb-number" }, ...parts);

/** A flag that is down, and an empty `one_of`, show nothing. @param {View} view @param {Variable} variable */
function numberOf(view, variable) {
  const { naming, m } = view;
  const term = naming.term(variable);
  const title = capital(term.noun);
  const isThing = Boolean(variable.labels || variable.holds_seats);
  const items = naming.itemsOf(variable);
  if (!items.length) {
    const code = m[variable.address];
    const held = naming.thing(code, variable);
    if (term.is_flag) return code ? [chip(element("b", {}, title))] : [];
    if (isThing && !code) return [];
    const text = term.place ? "" : view.faces.get(held)?.text;
    return [chip(`${title} `, element("b", {}, held), variable.labels && text ? `: ${text}` : "")];
  }
  const cells = items.flatMap((item, cell) => {
    const code = m[variable.address + cell];
    if (!code && (isThing || term.is_flag || (variable.items && (variable.seat || items.length > 8)))) return [];
    return [element("span", {}, pip(view.faces.get(item)?.colour), item, term.is_flag ? "" : element("b", {}, ` ${naming.thing(code, variable)}`))];
  });
  return [element("span", { class: "bb-number bb-list" }, `${title}:`, ...(cells.length ? cells : [element("span", {}, "none")]))];
}

/** @param {View} view @param {number} seat from 1, or 0 for the table @param {Variable[]} variables */
function shownOf(view, seat, variables) {
  return variables.filter((it) => it.seat === seat && !view.naming.term(it).is_hidden);
}

/** @param {View} view @param {number} seat from 1, or 0 for the table */
export function numbersOf(view, seat) {
  const { score_seen_by: seers } = view.match.extras;
  const isSeen = seat && (seers === "everyone" || (seers === "owner" && view.naming.sees(1 << (seat - 1))));
  const score = isSeen ? view.match.scoresSoFar()?.[seat - 1] : undefined;
  const numbers = shownOf(view, seat, view.naming.program.numbers).filter((it) => !mapOf(view, it));
  return [...(score === undefined ? [] : [chip("Score ", element("b", {}, amount(score)))]), ...numbers.flatMap((it) => numberOf(view, it))];
}

/** What decides the game, for each of the others. @param {View} view @param {number} seat from 1 */
export function rivalsOf(view, seat) {
  const { naming, match } = view;
  const { score_name: name, score_seen_by: seers } = match.extras;
  const scores = seers === "everyone" ? match.scoresSoFar() : null;
  return naming.names.flatMap((rival, place) => {
    const variable = shownOf(view, place + 1, naming.program.numbers).find((it) => it.name === name);
    const score = variable ? view.m[variable.address] : scores?.[place];
    if (place + 1 === seat || score === undefined) return [];
    return [element("span", { class: "bb-quiet", title: rival }, badge(place + 1), `${variable ? capital(naming.term(variable).noun) : "Score"} ${amount(score)}`)];
  });
}

/** The piles that stay beside the choice: a hand, and those that the choice is from. @param {View} view @param {number} seat */
export function inHand(view, seat) {
  const { naming, m, choice } = view;
  const playedFrom = [...naming.vocabulary.choices.values()].flatMap((it) => (it.is_own ? it.piles : []));
  const isHand = (/** @type {Variable} */ it) => it.name === "hand" || (playedFrom.includes(it.name) && m[it.address + i.SEERS] !== i.EVERYONE);
  const isChosenFrom = (/** @type {Variable} */ it) => choice?.is_own && choice.piles.includes(it.name);
  return shownOf(view, seat, naming.program.piles).filter((it) => seat && m[it.address] && view.seesPile(it) && !it.item && (isHand(it) || isChosenFrom(it)));
}

/** @param {View} view @param {number} seat from 1, or 0 for the table @param {Variable[]} elsewhere */
export function area(view, seat, elsewhere) {
  const { naming, m, match, scene } = view;
  const chosenFrom = [...naming.vocabulary.choices.values()].flatMap((it) => it.piles);
  const all = shownOf(view, seat, naming.program.piles).filter((it) => !elsewhere.includes(it));
  const piles = all.filter((it) => m[it.address] || (!seat && !it.item && chosenFrom.includes(it.name))).filter((it) => !mapOf(view, it) || m[it.address] > 1 || it.marks.length);
  const isKeptSecret = (/** @type {Variable} */ it) => seat > 0 && m[it.address + i.SEERS] !== i.EVERYONE && it.name !== "deck";
  const isFull = (/** @type {Variable} */ it) => Boolean(it.marks.length) || isKeptSecret(it) || (chosenFrom.includes(it.name) && !naming.term(it).is_discard);
  const boards = match.extras.maps.filter((it) => isPersonal(view, it) === Boolean(seat)).map((it) => boardOf(view, it, seat));
  const numbers = numbersOf(view, seat);
  if (!seat && !numbers.length && !piles.length && !boards.length) return "";
  const name = seat ? element("b", {}, badge(seat), naming.names[seat - 1], seat === scene.you + 1 ? " (you)" : "") : "";
  const heading = element("p", { class: "bb-numbers" }, name, ...numbers);
  return element(
    "div",
    { class: `bb-area${seat && seat === match.mover + 1 ? " bb-to-move" : ""}${piles.length || boards.length || !seat ? " bb-wide" : ""}` },
    ...(seat ? [heading, ...boards] : [...boards, heading]),
    element("div", { class: "bb-piles" }, ...piles.map((it) => pileOf(view, it, isFull(it)))),
  );
}

/** Every card that has something to say, for the help. @param {View} view */
export function allCards(view) {
  const { naming, match } = view;
  const spaces = new Set(match.extras.maps.flatMap((it) => it.spots.map((one) => one.label)));
  const names = [...view.faces].filter(([name, it]) => it.text || ((it.cost || it.stats.length) && !spaces.has(name))).map(([name]) => name);
  const title = element("summary", {}, `All the ${naming.vocabulary.piece}s`);
  return names.length ? [element("details", {}, title, element("div", { class: "bb-cards" }, ...names.map((it) => card(view, it, {}))))] : [];
}
