// Draws a whole game: the options, the piles and numbers, and what has happened.
import { button, element, story } from "../page/dom.js";
import { amount, capital, counted, range, spaced } from "../words.js";
import { weighOptions } from "./learner/rating.js";
import { GameMatch } from "./match.js";
import { i } from "./instructions.js";
import { Narrator } from "./narration.js";
import { isOrdered } from "./rows.js";

const MOST_WITHOUT_SEARCH = 60;
const MOST_SHOWN = 500;
const MOST_LINES = 1_000;

/** @param {GameMatch} match @param {string} name */
function face({ program, extras }, name) {
  const fields = extras.faces[program.kinds.findIndex((it) => program.labels[it] === name)] ?? [];
  return [element("b", {}, name), ...fields.map(([field, value]) => element("small", {}, `${capital(spaced(field))}: ${value}`))];
}

/** @param {GameMatch} match @param {Narrator} narrator @param {(move: number) => void} onMove */
function choice(match, narrator, onMove) {
  const options = narrator.options(match);
  const list = element("div", { class: "bb-options" });
  const note = element("p", { role: "status" });
  const show = (wanted = "") => {
    const moves = range(options.length).filter((it) => options[it].toLowerCase().includes(wanted.toLowerCase()));
    const buttons = moves.slice(0, MOST_SHOWN).map((it) => button({ class: "bb-card", "data-move": it }, () => onMove(it), ...face(match, options[it])));
    list.replaceChildren(...buttons);
    note.textContent = moves.length > MOST_SHOWN ? `There are ${amount(moves.length - MOST_SHOWN)} more. Search to find them.` : "";
  };
  show();
  const search = element("input", { type: "search", "aria-label": "Search the options", placeholder: "Search the options" });
  search.oninput = () => show(search.value);

  const { learner } = match.extras;
  const hint = () => {
    const weights = learner ? weighOptions(learner, match) : [];
    const best = weights.reduce((most, it, place) => (it > weights[most] ? place : most), 0);
    const isSure = weights[best] > 0.8 * weights.reduce((sum, it) => sum + it);
    note.textContent = isSure ? `The learner would choose ${options[best]}.` : `The learner varies its choice here. Its likeliest is ${options[best]}.`;
    list.querySelector(`[data-move="${best}"]`)?.classList.add("bb-hinted");
  };
  const scratch = match.site.scratch.map((it) => `${capital(spaced(it.name))}: ${narrator.thing(match.m[it.address], it)}`);
  return element(
    "div",
    { class: "bb-choice" },
    element("p", {}, element("b", {}, `Choose: ${spaced(match.site.name)}`), ...scratch.map((it) => element("span", { class: "bb-number" }, it))),
    options.length > MOST_WITHOUT_SEARCH ? search : "",
    list,
    learner ? button({ class: "bb-plain" }, hint, "Ask the learner for a hint") : "",
    note,
  );
}

/** @param {number} count */
const back = (count) => element("div", { class: "bb-card bb-back" }, counted(count, "unseen piece"));

/** From the top down, with unseen neighbours as one. @param {GameMatch} match @param {Narrator} narrator @param {import("./program.js").Variable} pile */
function rowOf(match, narrator, pile) {
  const { m } = match;
  const slots = narrator.knownSlots(m, pile.address);
  return slots.flatMap((slot, place) => {
    if (!slot) return place && !slots[place - 1] ? [] : [back([...slots, 1].slice(place).findIndex(Boolean))];
    const marks = narrator.sees(m[pile.address + i.SEERS]) ? narrator.marks(m, pile, slot) : [];
    return [element("div", { class: "bb-card" }, ...face(match, narrator.kind(m[slot + i.KIND])), ...marks.map((it) => element("small", {}, element("b", {}, capital(it)))))];
  });
}

/** @param {GameMatch} match @param {Narrator} narrator @param {import("./program.js").Variable} pile */
function pileOf(match, narrator, pile) {
  const { m, program } = match;
  const { name, address, item } = pile;
  if (item && !m[address]) return "";
  const cards = program.kinds.flatMap((label, kind) => {
    const copies = m[address + 1 + kind];
    const count = copies > 1 ? element("i", {}, `×${amount(copies)}`) : "";
    return copies ? [element("div", { class: "bb-card" }, count, ...face(match, program.labels[label]))] : [];
  });
  const plain = m[address] && !narrator.sees(m[address + i.SEERS]) ? [back(m[address])] : cards;
  const shown = isOrdered(m, address) || pile.marks.length ? rowOf(match, narrator, pile) : plain;
  const order = isOrdered(m, address) && shown.length > 1 ? ", top first" : "";
  const title = `${capital(spaced(name))}${item ? ` at ${item}` : ""}: ${m[address] ? amount(m[address]) : "empty"}${order}`;
  return element("div", { class: "bb-pile" }, element("p", {}, title), ...shown);
}

/** @param {GameMatch} match @param {Narrator} narrator @param {number} seat from 1, or 0 for the table */
function area(match, narrator, seat) {
  const [numbers, piles] = [match.program.numbers, match.program.piles].map((all) => all.filter((it) => it.seat === seat));
  if (!numbers.length && !piles.length) return "";
  const shown = numbers.map((it) => element("span", { class: "bb-number" }, `${capital(spaced(it.name))}: `, element("b", {}, narrator.number(match.m, it))));
  return element(
    "div",
    { class: `bb-area${seat && seat === match.mover + 1 ? " bb-to-move" : ""}${piles.length ? " bb-wide" : ""}` },
    element("p", {}, element("b", {}, narrator.names[seat - 1] ?? "Table"), ...shown),
    ...piles.map((it) => pileOf(match, narrator, it)),
  );
}

/** @param {GameMatch} match @param {Scene} scene */
function draw(match, { names, eyes, onMove }) {
  const narrator = new Narrator(match.program, names, eyes);
  const since = typeof eyes === "number" && match.hasSecrets ? match.lastChose[eyes] : Math.max(...match.lastChose);
  // Lines are cut, and not events, because the number of events is a secret.
  const [earlier, lately] = [match.events.slice(0, since), match.events.slice(since)].map((it) => narrator.lines(it).slice(-MOST_LINES));
  const order = range(names.length).map((step) => (((typeof eyes === "number" && match.hasSecrets ? eyes : 0) + step) % names.length) + 1);
  return [
    ...(onMove ? [choice(match, narrator, onMove)] : []),
    story(earlier, lately),
    element("div", { class: "bb-areas" }, ...[0, ...order].map((seat) => area(match, narrator, seat))),
  ];
}

/** @type {Engine} */
export const game = {
  seats: ({ rules }) => [rules.seats, rules.seats],
  players: ({ rules }) => range(rules.seats).map((seat) => ({ name: `Player ${seat + 1}`, who: "here", colour: seat, sign: "" })),
  bots: ({ extras }) => ["random", ...extras.strategies, ...(extras.learner ? ["learner"] : [])],
  start: ({ rules, extras }, { seed }) => new GameMatch(rules, extras, BigInt(seed)),
  draw,
  pace: 0,
  skipsForcedMoves: true,
};
