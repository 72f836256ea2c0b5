// All that one drawing of a game needs: the position, who is looking, and what may be touched.
import { button } from "../../page/dom.js";
import { i } from "../instructions.js";
import { Naming } from "../naming.js";

/** @typedef {{ move: number, name: string, slot: number, text: string, isPass: boolean }} Option */

export class TableView {
  /** @param {import("../match.js").GameMatch} match @param {Scene} scene */
  constructor(match, scene) {
    const { m, extras } = match;
    this.match = match;
    this.scene = scene;
    this.m = m;
    this.naming = new Naming(match, scene.names, scene.eyes);
    this.faces = new Map(extras.faces);
    this.choice = scene.onMove ? this.naming.choice(match.site.name) : null;
    const items = this.choice && !match.site.group ? this.naming.items(m, match.site, match.values) : [];
    const { values } = match;
    /** @type {Option[]} */
    this.options = items.map((it, move) => ({ ...it, move, isPass: values[move] === i.PASS }));
    /** The events from here on are news to this screen. */
    this.since = scene.you >= 0 ? match.lastChose[scene.you] : match.lastChose[scene.focus] || Math.max(...match.lastChose);
  }

  /** The players' own piles are turned up at the end. @param {import("../program.js").Variable} pile */
  seesPile({ address, seat }) {
    return this.naming.sees(this.m[address + i.SEERS]) || (this.match.mover < 0 && seat > 0);
  }

  /** The option that touching this piece takes. @param {import("../program.js").Variable} pile @param {string} name @param {number} slot */
  optionFor(pile, name, slot) {
    const { choice, match } = this;
    if (slot && pile.marks.length) return this.options.find((it) => it.slot === slot);
    const isTheirs = choice?.is_own ? pile.seat === match.mover + 1 : !pile.seat;
    return choice?.piles.includes(pile.name) && isTheirs && !pile.item ? this.options.find((it) => it.name === name && !it.isPass) : undefined;
  }

  /** @param {{ move: number }} option @param {import("../../page/dom.js").Attributes} attributes @param {(Node | string)[]} children */
  control({ move }, attributes, ...children) {
    return button({ ...attributes, "data-move": move }, () => this.scene.onMove?.(move), ...children);
  }
}
