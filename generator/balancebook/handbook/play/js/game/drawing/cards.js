// Draws a card, in full or as a chip, and a pile of them.
import { element } from "../../page/dom.js";
import { amount, capital } from "../../words.js";
import { i } from "../instructions.js";
import { recalledNotes } from "../learner/recall.js";
import { isOrdered } from "../rows.js";
import { colourOf, tintOf } from "./colours.js";

const MOST_IN_FULL = 16;
const MOST_UNFOLDED = 20;

/** @typedef {import("./view.js").TableView} View @typedef {import("../program.js").Variable} Variable */

/** @param {string | undefined} word */
export const pip = (word) => (colourOf(word) ? element("span", { class: "bb-pip", style: `background:${word}` }) : "");

/** @param {View} view @param {number} slot */
function marksOf({ naming, m }, slot) {
  const marks = naming.variableAt(slot).marks.map((it) => naming.program.marks[it]);
  return marks.flatMap((mark) => {
    const term = naming.term(mark);
    const code = m[slot + mark.address];
    if (term.is_hidden || (!code && (term.is_flag || mark.labels || mark.holds_seats))) return [];
    return [element("mark", {}, term.is_flag ? capital(term.noun) : `${capital(term.noun)} ${naming.thing(code, mark)}`)];
  });
}

/** A chip has just the name and the marks, and opens at a touch. @param {View} view @param {string} name @param {{ slot?: number, copies?: number, isFull?: boolean, showsCost?: boolean, option?: { move: number } }} how */
export function card(view, name, { slot = 0, copies = 1, isFull = true, showsCost = false, option }) {
  const face = view.faces.get(name);
  isFull ||= /^Piece \d+$/.test(name); // it has no name of its own
  const replaced = slot ? view.naming.variableAt(slot).marks.map((it) => view.naming.term(view.naming.program.marks[it]).starts_as) : [];
  const picture = face && isFull && view.scene.pictures[face.picture];
  const stats = face?.stats.filter(([noun]) => !replaced.includes(noun)).map(([noun, value, colour]) => element("span", {}, pip(colour), `${noun} `, element("b", {}, value))) ?? [];
  const head = element(
    "span",
    { class: "bb-card-name" },
    element("b", {}, name),
    copies > 1 ? element("i", {}, ` ×${amount(copies)}`) : "",
  );
  const parts = [
    face?.cost && (isFull || showsCost) ? element("span", { class: "bb-cost" }, "Cost ", element("b", {}, face.cost)) : "",
    head,
    picture ? element("img", { src: picture, alt: "" }) : "",
    face && isFull ? element("small", { class: "bb-stats" }, ...face.tags.map((it) => element("em", {}, it)), ...stats) : "",
    face?.text && isFull ? element("small", {}, face.text) : "",
    slot ? element("small", { class: "bb-stats" }, ...marksOf(view, slot)) : "",
  ];
  // A card that names a space has that space's colour.
  const [ofASpace] = view.match.extras.maps.flatMap((map) => map.spots.filter((it) => it.label === name && it.sort >= 0).map((it) => tintOf(map, it.sort)));
  const tint = colourOf(face?.colour) || ofASpace;
  const hasFace = Boolean(face && (face.cost || face.text || face.stats.length || picture));
  const attributes = {
    class: `bb-card${isFull && hasFace ? "" : " bb-chip"}`,
    ...(tint && { style: `--tint:${tint}`, "data-tinted": "" }),
    ...(!isFull && face?.text && { title: face.text }),
  };
  if (option) return view.control(option, attributes, ...parts);
  const made = element("div", { ...attributes, ...(hasFace && !isFull && { "data-opens": "" }) }, ...parts);
  if (!isFull) made.addEventListener("click", () => made.closest("button") || made.replaceWith(card(view, name, { slot, copies })));
  return made;
}

/** @param {View} view @param {Variable} pile @param {number} count */
function back({ naming }, pile, count) {
  const [one, many] = naming.term(pile).pieces;
  return element("div", { class: "bb-card bb-chip bb-back" }, `${amount(count)} ${count === 1 ? one : many} face down`);
}

/** What one player knows of another's hand. @param {View} view @param {Variable} pile */
function known(view, pile) {
  const { naming, match, m } = view;
  const { eyes, program } = naming;
  const isAHand = pile.seat && m[pile.address + i.SEERS];
  const sure = typeof eyes === "number" && isAHand ? recalledNotes(program, match.events, eyes).notes[program.piles.indexOf(pile)].sure : [];
  const cards = sure.flatMap((copies, kind) => (copies > 0 ? [card(view, naming.kind(kind), { copies, isFull: false })] : []));
  const unseen = m[pile.address] - sure.reduce((sum, it) => sum + Math.max(it, 0), 0);
  return [...(unseen ? [back(view, pile, unseen)] : []), ...(cards.length ? [element("small", {}, "You know of:"), ...cards] : [])];
}

/** An ordered pile goes from the top down, with unseen neighbours as one. @param {View} view @param {Variable} pile @param {boolean} isFull */
export function cardsIn(view, pile, isFull) {
  const { naming, m } = view;
  const isSeen = view.seesPile(pile);
  if (isOrdered(m, pile.address) || (pile.marks.length && isSeen)) {
    const slots = naming.knownSlots(m, pile.address, isSeen);
    return slots.flatMap((slot, place) => {
      if (!slot) return place && !slots[place - 1] ? [] : [back(view, pile, [...slots, 1].slice(place).findIndex(Boolean))];
      const name = naming.kind(m[slot + i.KIND]);
      return [card(view, name, { slot: isSeen && pile.marks.length ? slot : 0, isFull: isFull && slots.length <= MOST_IN_FULL, option: isSeen ? view.optionFor(pile, name, slot) : undefined })];
    });
  }
  if (!isSeen) return known(view, pile);
  const held = naming.program.kinds.flatMap((_, kind) => (m[pile.address + 1 + kind] ? [kind] : []));
  return held.map((kind) => {
    const name = naming.kind(kind);
    return card(view, name, { copies: m[pile.address + 1 + kind], isFull: isFull && held.length <= MOST_IN_FULL, showsCost: pile.name === "hand", option: view.optionFor(pile, name, 0) });
  });
}

/** @param {View} view @param {Variable} pile @param {boolean} isFull */
export function pileOf(view, pile, isFull, owner = "") {
  const { naming, m } = view;
  const cards = cardsIn(view, pile, isFull);
  const order = isOrdered(m, pile.address) && cards.length > 1 ? ", top first" : "";
  const title = `${capital(`${owner}${naming.term(pile)[pile.item ? "one" : "noun"]}`)}${pile.item ? ` ${pile.item}` : ""}${order}`;
  if (cards.length > MOST_UNFOLDED) {
    return element("details", { class: "bb-pile" }, element("summary", {}, `${title}: ${amount(m[pile.address])} ${naming.term(pile).pieces[1]}`), element("div", { class: "bb-cards" }, ...cards));
  }
  const isRow = cards.some((it) => !it.classList.contains("bb-chip"));
  return element("div", { class: `bb-pile${isRow ? " bb-wide" : ""}` }, element("p", {}, cards.length ? title : `${title}: empty`), element("div", { class: "bb-cards" }, ...cards));
}
