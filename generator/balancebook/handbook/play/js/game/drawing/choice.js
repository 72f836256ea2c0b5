// Draws the choice at hand, with the hand and the numbers that it depends on.
import { button, element } from "../../page/dom.js";
import { amount, capital, range } from "../../words.js";
import { i } from "../instructions.js";
import { weighOptions } from "../learner/rating.js";
import { groupsOf } from "../runs.js";
import { chip, numbersOf, rivalsOf } from "./areas.js";
import { optionsOn } from "./boards.js";
import { card, cardsIn, pileOf } from "./cards.js";

const MOST_WITHOUT_SEARCH = 60;
const MOST_SHOWN = 500;
const MOST_GROUPS_LISTED = 6;
const MOST_NAMED_IN_FULL = 4;
const MOST_BESIDE_A_CHOICE = 2;
const WIDE_SCREEN = 960;

/** @typedef {import("./view.js").TableView} View @typedef {import("../program.js").Variable} Variable */

/** The scratch names that the player sees. @param {View} view */
function scratchOf(view) {
  const { naming, m, match } = view;
  const isShown = (/** @type {Variable} */ it) => !naming.term(it).is_hidden && !naming.vocabulary.choices.get(it.name)?.is_action;
  /** @param {Variable} it @param {string} held */
  const named = (it, held) => chip(`${capital(naming.term(it).noun)} `, element("b", {}, held));
  const singles = match.site.scratch.filter(isShown).map((it) => {
    const held = naming.thing(m[it.address], { ...it, holds_seats: it.holds_seats || Boolean(naming.vocabulary.choices.get(it.name)?.is_seat) });
    const isACard = it.labels && view.faces.get(held)?.stats.length && !match.extras.maps.some((map) => map.spots.some((spot) => spot.label === held));
    return isACard ? card(view, held, {}) : named(it, held);
  });
  const pools = match.site.pools.filter(isShown).map((it) => {
    const counts = it.address + i.COUNTS;
    const runs = range(m[it.address + i.RUN_COUNT]).map((run) => ({ held: naming.thing(m[counts + (it.length ?? 0) + run], it), copies: m[counts + run] }));
    return named(it, runs.flatMap(({ held, copies }) => (copies > 6 ? [`${held} ×${amount(copies)}`] : range(copies).map(() => held))).join(", ") || "none");
  });
  return [...singles, ...pools];
}

/** @param {View} view @param {import("./view.js").Option} option @param {number} count how many there are */
function optionOf(view, option, count) {
  const { naming, choice, match } = view;
  const pile = naming.program.piles.find((it) => it.name === choice?.indexes && it.item === option.name && [0, match.mover + 1].includes(it.seat));
  if (pile) {
    const cards = element("span", { class: "bb-cards" }, ...cardsIn(view, pile, false));
    return view.control(option, { class: "bb-card" }, element("b", {}, `${capital(naming.term(pile).one)} ${option.name}`), cards);
  }
  if (option.isPass || choice?.is_action || !match.site.labels) return view.control(option, { class: "bb-card bb-chip" }, element("b", {}, option.name));
  const made = card(view, option.name, { slot: option.slot, option, isFull: Boolean(choice?.piles.length) || count <= MOST_NAMED_IN_FULL });
  const owner = option.slot ? naming.variableAt(option.slot).seat : 0;
  if (owner && !choice?.is_own) made.append(element("small", {}, `${naming.names[owner - 1]}'s`));
  return made;
}

/** Pieces are picked out one by one, until they make a group that is allowed. @param {View} view @param {number[]} group as a site has it */
function groupPicker(view, group) {
  const { naming, match, m } = view;
  const { values } = match;
  const texts = naming.options(match);
  const listed = (/** @type {number} */ move) => view.control({ move }, { class: "bb-card bb-chip" }, element("b", {}, capital(texts[move])));
  if (values.length <= MOST_GROUPS_LISTED) return [element("div", { class: "bb-options" }, ...range(values.length).map(listed))];
  const groups = groupsOf(m, values, group);
  const moves = range(values.length).filter((it) => values[it] !== i.PASS);
  const items = naming.items(m, match.site, groups[0].map((it) => it.item));
  const picked = items.map(() => 0);
  const toggles = items.flatMap(({ name, slot }, run) =>
    range(moves.reduce((most, it) => Math.max(most, groups[it][run].copies), 0)).map(() => {
      const face = card(view, name, { slot });
      const toggle = button({ class: face.className, "aria-pressed": "false" }, () => {
        const isOn = toggle.ariaPressed !== "true";
        toggle.ariaPressed = String(isOn);
        picked[run] += isOn ? 1 : -1;
        update();
      }, ...face.childNodes);
      return { toggle, run };
    }),
  );
  const confirm = element("div", { class: "bb-options" });
  const update = () => {
    const open = moves.filter((move) => picked.every((it, run) => it <= groups[move][run].copies));
    for (const { toggle, run } of toggles) toggle.disabled = toggle.ariaPressed !== "true" && !open.some((it) => groups[it][run].copies > picked[run]);
    const move = open.find((it) => picked.every((copies, run) => copies === groups[it][run].copies));
    const ready = move === undefined ? element("small", {}, "Touch each one that you want.") : view.control({ move }, { class: "bb-card bb-chip" }, element("b", {}, picked.some(Boolean) ? `Confirm: ${texts[move]}` : "None of them"));
    confirm.replaceChildren(ready, ...range(values.length).filter((it) => values[it] === i.PASS).map(listed));
  };
  update();
  return [element("div", { class: "bb-options", "data-may-overflow": "" }, ...toggles.map((it) => it.toggle)), confirm];
}

/** @param {View} view @param {import("./view.js").Option[]} options */
function listOf(view, options) {
  const list = element("div", { class: "bb-options", "data-may-overflow": "" });
  const show = (wanted = "") => {
    const found = options.filter((it) => it.text.toLowerCase().includes(wanted.toLowerCase()));
    const more = found.length > MOST_SHOWN ? element("small", {}, `There are ${amount(found.length - MOST_SHOWN)} more. Search to find them.`) : "";
    list.replaceChildren(...found.slice(0, MOST_SHOWN).map((it) => optionOf(view, it, options.length)), more);
  };
  show();
  const search = element("input", { type: "search", "aria-label": "Search the options", placeholder: "Search the options" });
  search.oninput = () => show(search.value);
  return options.length > MOST_WITHOUT_SEARCH ? [search, list] : options.length ? [list] : [];
}

/** @param {View} view @param {HTMLElement} note */
function hintButton({ match, naming }, note) {
  const { learner } = match.extras;
  if (!learner || match.legalMoves().length < 2) return "";
  const hint = () => {
    const weights = weighOptions(learner, match.plain);
    const best = weights.reduce((most, it, place) => (it > weights[most] ? place : most), 0);
    const isSure = weights[best] > 0.8 * weights.reduce((sum, it) => sum + it);
    const option = naming.plainOptions(match)[best];
    note.textContent = isSure ? `The computer would choose ${option}.` : `The computer varies its choice here. Its likeliest is ${option}.`;
    for (const it of document.querySelectorAll(`#bb-play [data-move="${best}"]`)) it.classList.add("bb-hinted");
  };
  return button({ class: "bb-plain" }, hint, "Hint");
}

/** @param {View} view @param {Variable[]} hand */
export function controls(view, hand) {
  const { choice, match, naming, scene } = view;
  const owner = scene.focus === scene.you ? "your " : `${naming.names[scene.focus]}'s `;
  const isPlayedFrom = (/** @type {Variable} */ it) => Boolean(choice?.is_own && choice.piles.includes(it.name));
  // A hand that is not being played from is shown small, if it would take much room from the table.
  const isRoomy = (/** @type {Variable} */ it) => !choice?.piles.length && (view.m[it.address] <= MOST_BESIDE_A_CHOICE || innerWidth >= WIDE_SCREEN);
  const piles = hand.map((it) => pileOf(view, it, isPlayedFrom(it) || isRoomy(it), owner));
  const held = element("div", { class: "bb-hand", "data-may-overflow": "" }, ...piles);
  const numbers = element("p", { class: "bb-numbers" }, ...(choice ? scratchOf(view) : []), ...(scene.focus >= 0 ? [...numbersOf(view, scene.focus + 1), ...rivalsOf(view, scene.focus + 1)] : []));
  if (!choice) return scene.focus >= 0 ? [numbers, held] : [];

  // Routes may lie too close together to touch, so they are listed too.
  const onBoards = match.extras.maps.flatMap((map) => optionsOn(view, map).filter((it) => !it.option.slot && !(map.links.length && it.spot.shape === "edge"))).map((it) => it.option);
  const isInHand = (/** @type {import("./view.js").Option} */ it) => held.querySelector(`[data-move="${it.move}"]:not(details *)`);
  const others = view.options.filter((it) => !onBoards.includes(it) && !isInHand(it));
  const note = element("p", { role: "status" });
  const how = onBoards.length ? " Touch a marked place on the board." : match.legalMoves().length === 1 ? " You have just one option." : "";
  const prompt = element("span", {}, element("b", {}, /[.?!:]$/.test(choice.prompt) ? choice.prompt : `${choice.prompt}.`), how);
  const heading = element("div", { class: "bb-choice" }, prompt, hintButton(view, note));
  const isAHandOfOptions = Boolean(match.site.group && choice.is_own && match.legalMoves().length > MOST_GROUPS_LISTED);
  return [heading, note, ...(match.site.group ? groupPicker(view, match.site.group) : listOf(view, others)), isAHandOfOptions ? "" : held, numbers];
}
