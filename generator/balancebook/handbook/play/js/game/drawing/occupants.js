// Finds what is on each space of a map.
import { amount, capital, range } from "../../words.js";
import { i } from "../instructions.js";

/**
 * @typedef {import("./view.js").TableView} View
 * @typedef {import("../program.js").BoardMap} BoardMap
 * @typedef {object} Occupant
 * @property {number} seat Whose token it is, or 0 for plain text.
 * @property {string} text On the board.
 * @property {string} said To a screen reader.
 * @property {boolean} isNew
 * @property {number} [slot]
 * @property {string} [piece] Its name.
 * @property {string} [noun] What a bare number counts.
 */

/** Such as `Foot1` for `West Foot 1`. @param {string} name */
function shortened(name) {
  const [, word = name, number = ""] = /(\p{L}+)\P{L}*?(\d*)$/u.exec(name) ?? [];
  return [...word].slice(0, number ? 4 : 5).join("") + number;
}

/** Whether a name is drawn on a map, in place of among the numbers and piles. @param {View} view @param {import("../program.js").Variable} variable */
export function mapOf({ naming, match }, variable) {
  const items = variable.item ? [variable.item] : (variable.items ?? []).map((it) => naming.program.labels[it]);
  const { board } = naming.term(variable);
  const hasAll = (/** @type {BoardMap} */ map) => items.length && items.every((item) => map.spots.some((it) => it.label === item && it.shape === "edge"));
  return match.extras.maps.find((it) => (board ? it.boards.includes(board) : hasAll(it)));
}

/** Each player has a grid of their own, if nothing of the table's and no token is on it. @param {View} view @param {BoardMap} map */
export function isPersonal(view, map) {
  const { naming } = view;
  const shown = [...naming.variables, ...naming.program.marks].filter((it) => !naming.term(it).is_hidden);
  const own = shown.filter((it) => mapOf(view, it) === map);
  return map.spots[0].shape !== "circle" && own.length > 0 && own.every((it) => it.seat) && !shown.some((it) => map.boards.includes(naming.term(it).place));
}

/** By each space's name. @param {View} view @param {BoardMap} map @param {number} owner the seat whose own board it is, or 0 */
export function occupantsOf(view, map, owner) {
  const { naming, m, match } = view;
  const { program, names } = naming;
  const news = match.events.slice(view.since).filter((it) => naming.sees(it[1]));
  const changed = new Set(view.since ? news.filter((it) => it[0] === i.CHANGED).map((it) => it[2]) : []);
  /** @type {Map<string, Occupant[]>} */
  const found = new Map();
  /** @param {string} space @param {Occupant} it */
  const add = (space, it) => found.set(space, [...(found.get(space) ?? []), it]);
  const shown = (/** @type {import("../program.js").Variable} */ it) => !naming.term(it).is_hidden && (!owner || it.seat === owner);

  for (const variable of program.numbers.filter(shown)) {
    const { noun, is_flag: isFlag, place } = naming.term(variable);
    const seat = owner ? 0 : variable.seat;
    const whose = seat ? `${names[seat - 1]}'s ` : "";
    const items = naming.itemsOf(variable);
    const isOnIt = mapOf(view, variable) === map;
    for (const cell of range(variable.length ?? 1).filter((it) => m[variable.address + it])) {
      const code = m[variable.address + cell];
      const held = naming.thing(code, variable);
      const isNew = changed.has(variable.address + cell);
      if (isOnIt && variable.holds_seats) add(items[cell], { seat: code, text: "", said: `${held}'s ${noun}`, isNew });
      else if (isOnIt && isFlag) add(items[cell], { seat: variable.seat, text: variable.seat ? "" : capital(noun), said: `${whose}${noun}`, isNew });
      else if (isOnIt) add(items[cell], { seat, text: held, said: `${whose}${noun} ${held}`, isNew, ...(variable.labels ? { piece: held } : { noun }) });
      else if (map.boards.includes(place)) add(held, { seat, text: items[cell] ? shortened(items[cell]) : seat ? "" : capital(noun), said: items[cell] ? `${whose}${items[cell]}` : (names[seat - 1] ?? noun), isNew });
    }
  }
  for (const pile of program.piles.filter((it) => shown(it) && m[it.address])) {
    const seat = owner ? 0 : pile.seat;
    const whose = seat ? `${names[seat - 1]}'s ` : "";
    const isSeen = view.seesPile(pile);
    if (mapOf(view, pile) === map) {
      const held = isSeen ? range(program.kinds.length).filter((it) => m[pile.address + 1 + it]) : [];
      const size = m[pile.address];
      const said = held.map((it) => naming.kind(it)).join(", ") || `${amount(size)} ${naming.term(pile).pieces[Number(size > 1)]}`;
      add(pile.item, { seat, text: size === 1 && isSeen ? shortened(said) : `×${amount(size)}`, said: `${whose}${said}`, isNew: false });
    }
    const places = pile.marks.map((it) => program.marks[it]).filter((it) => isSeen && !naming.term(it).is_hidden && map.boards.includes(naming.term(it).place));
    for (const mark of places) {
      for (const slot of naming.knownSlots(m, pile.address, true).filter((it) => it && m[it + mark.address])) {
        const piece = naming.kind(m[slot + i.KIND]);
        const isNew = news.some((it) => it[0] === i.MARKED && it[5] !== i.NO_OPTION && it[3] === m[slot + i.KIND] && it[4] === m[slot + mark.address] && naming.markAt(it[2]) === mark);
        add(naming.thing(m[slot + mark.address], mark), { seat, text: shortened(piece), said: `${whose}${piece}`, isNew, slot, piece });
      }
    }
  }
  return found;
}
