// Keeps the address, the table and the drawing in step.
import { button, element } from "./dom.js";
import { fromHash } from "./link.js";
import { changedRules, linkToCopy, resultInWords, uncheckedRules } from "./prompts.js";
import { tablesFor } from "./replaying.js";
import { record, results } from "./results.js";
import { setupForm } from "./setup.js";
import { load, save } from "./storage.js";
import { Table, botOf, newSeed } from "./table.js";

const BOT_MOVES_AT_ONCE = 200;
const DAMAGED = "This link is damaged, so its game cannot be opened. Part of it may have been cut off: ask for it again.";
const WHICH_CASE = "This link is from an older handbook, and fits more than one way to play. Which was it?";
const TRUST = "Hidden pieces are covered between players. By link that rests on trust, because a link holds the whole game.";

export class Controller {
  /** @param {HTMLElement} root @param {HTMLElement} tally @param {PageData} data @param {Engine} engine */
  constructor(root, tally, data, engine) {
    this.tally = tally;
    this.data = data;
    this.engine = engine;
    this.status = element("p", { class: "bb-answer", role: "status", tabindex: -1 });
    this.caution = element("p", { class: "bb-caption bb-caution" });
    this.prompt = element("div", { class: "bb-prompt" });
    this.opening = element("div", { class: "bb-opening" });
    this.scene = element("div", { class: "bb-scene" });
    this.form = element("div", { class: "bb-setup" });
    this.fold = element("details", {}, element("summary", {}, "Players and rules"), this.form);
    this.footer = element("div", { class: "bb-prompt" });
    this.rules = element("fieldset");
    this.timer = 0;
    /** @type {Table | null} */
    this.table = null;
    root.replaceChildren(this.fold, this.opening, this.caution, this.status, this.prompt, this.scene, this.footer);
    addEventListener("hashchange", () => this.open());
    this.open();
  }

  open() {
    const isLink = location.hash.length > 1 && !document.getElementById(location.hash.slice(1));
    if (!isLink) return this.table ? this.show(this.table) : this.begin(this.data.cases[0]);
    try {
      const { play, position } = fromHash(location.hash);
      const { tables, isSure } = tablesFor(this.engine, this.data.cases, play, position);
      const caution = isSure ? [] : uncheckedRules(play.version, this.data);
      if (tables.length === 1) return this.resume(tables[0], caution);
      this.refuse(tables.length ? [WHICH_CASE] : changedRules(play.version, this.data));
      this.prompt.prepend(...tables.map((it) => button({}, () => this.resume(it, caution), it.chosen.label)));
    } catch {
      this.refuse([DAMAGED]);
    }
  }

  /** @param {Table} table @param {(Node | string)[]} caution */
  resume(table, caution) {
    // Only a browser that has played in this game knows its seat. Any other takes the next move.
    const known = table.isByLink ? load(`seat in ${table.play.seed}`, -1) : -1;
    table.viewer = history.state?.viewer ?? known;
    // Back and Forward must not uncover a hand.
    table.isCovered = Boolean(history.state && (this.table || history.state.isCovered));
    this.sitAt(table);
    this.caution.replaceChildren(...caution);
  }

  /** @param {(Node | string)[]} message */
  refuse(message) {
    clearTimeout(this.timer);
    this.table = null;
    this.fold.hidden = this.opening.hidden = true;
    this.status.removeAttribute("data-over");
    this.status.replaceChildren(...message);
    this.prompt.replaceChildren(button({}, () => this.begin(this.data.cases[0], [], {}, true), "Start a new game"));
    for (const it of [this.caution, this.scene, this.footer]) it.replaceChildren();
    this.tally.replaceChildren(...results(this.data, []));
  }

  /** @param {Case} chosen @param {Player[]} known who take the first seats @param {Changes} changes */
  begin(chosen, known = [], changes = {}, isNewEntry = false, seats = known.length || chosen.rules.seats) {
    const players = this.engine.players(chosen).slice(0, seats).map((it, seat) => ({ ...(known[seat] ?? it) }));
    const play = { rules: chosen.digest, version: this.data.version, seed: newSeed(), changes: { ...changes }, players, moves: [], hasBots: false };
    this.sitAt(this.afresh(chosen, play), isNewEntry);
  }

  /** @param {Case} chosen @param {Play} play whose moves are dropped */
  afresh(chosen, play, seat = this.table?.viewer ?? -1) {
    const table = new Table(this.engine, chosen, { ...play, moves: [], hasBots: false });
    table.stayAt(seat);
    return table;
  }

  /** Before the first move, the cards are dealt again, since the first hand has been seen. @param {Table} table @param {number} seat */
  changeSeat(table, seat) {
    if (table.match.hasSecrets && !table.play.moves.length) return this.show(this.afresh(table.chosen, { ...table.play, seed: newSeed() }, -1));
    if (seat === table.viewer) table.stayAt(-1);
    this.show(table);
  }

  /** @param {Table} table */
  sitAt(table, isNewEntry = false) {
    const { chosen, play } = table;
    const { shown, rules, players } = setupForm(this.engine, this.data.cases, table, {
      onPlayers: () => this.table && this.show(this.table),
      onWho: (seat) => this.table && this.changeSeat(this.table, seat),
      onRules: () => this.show(this.afresh(chosen, this.table?.play ?? play)),
      onSeats: (other, seats) => this.begin(other, play.players, other === chosen ? play.changes : {}, false, seats || other.rules.seats),
    });
    const hadFocus = [...this.rules.elements].findIndex((it) => it === document.activeElement);
    this.rules = rules;
    this.caution.replaceChildren();
    this.fold.hidden = false;
    this.opening.replaceChildren(...shown);
    this.form.replaceChildren(...players, rules);
    this.show(table, isNewEntry);
    /** @type {HTMLElement | undefined} */ (rules.elements[hadFocus])?.focus();
  }

  /** Lets the bots move, puts the play in the address, and draws it. @param {Table} table */
  show(table, isNewEntry = false) {
    clearTimeout(this.timer);
    this.table = table;
    const pace = matchMedia("(prefers-reduced-motion)").matches ? 0 : this.engine.pace;
    for (let left = pace ? 0 : BOT_MOVES_AT_ONCE; left && table.botToMove; left--) table.takeBotMove();
    if (table.botToMove) {
      this.timer = setTimeout(() => {
        table.takeBotMove();
        this.show(table);
      }, pace);
    } else if (table.match.mover >= 0 && !table.handover) {
      table.viewer = table.match.mover;
    }
    if (table.isByLink) save(`seat in ${table.play.seed}`, table.viewer);
    history[isNewEntry ? "pushState" : "replaceState"]({ viewer: table.viewer, isCovered: table.isCovered }, "", table.hash);
    this.draw(table);
  }

  /** @param {Table} table */
  draw(table) {
    const { match, play, names, handover } = table;
    const outcome = table.match.outcome();
    const hadFocus = [this.status, this.prompt, this.scene].some((it) => it.contains(document.activeElement));
    const scrolled = this.scene.querySelector("[data-scrolls]")?.scrollLeft ?? 0;
    // A bot in the first seat does not take away the chance to change the rules.
    const hasBegun = play.moves.length > Number(Boolean(botOf(play.players[0])));
    this.rules.disabled = this.opening.hidden = hasBegun;
    if (outcome && !outcome.isFaulty) record(this.data, table, outcome);

    const next = names[match.mover];
    const waiting = { send: `Send the link to ${next}.`, pass: `Pass the screen to ${next}.`, "": `${next} to move.` }[handover];
    this.status.textContent = outcome ? resultInWords(names, outcome) : waiting;
    this.status.toggleAttribute("data-over", Boolean(outcome));
    this.prompt.replaceChildren(...this.nextSteps(table));
    /** @param {number} move */
    const onMove = (move) => {
      table.take(move);
      this.show(table, true);
    };
    const mayMove = !outcome && !handover && !table.botToMove;
    this.scene.replaceChildren(...this.engine.draw(match, { names, players: play.players, eyes: table.eyes, onMove: mayMove ? onMove : null }));
    this.scene.querySelector("[data-scrolls]")?.scrollTo(scrolled, 0);
    this.footer.replaceChildren(
      handover === "send" ? "" : linkToCopy(location.href),
      button({}, () => this.begin(table.chosen, play.players, play.changes, true), "New game"),
      match.hasSecrets ? element("p", { class: "bb-caption" }, TRUST) : "",
    );
    this.tally.replaceChildren(...results(this.data, names));
    const control = mayMove ? this.scene.querySelector("[data-move]:not([tabindex='-1'])") : this.prompt.querySelector("button");
    // Focus goes to the result and not to the rematch, so that one key too many does not skip it.
    if (hadFocus) /** @type {HTMLElement} */ ((!outcome && control) || this.status).focus({ preventScroll: mayMove || Boolean(table.botToMove) });
  }

  /** @param {Table} table */
  nextSteps(table) {
    const { match, names, handover } = table;
    if (match.mover < 0) return [button({}, () => this.rematch(table), "Rematch")];
    const takeOver = () => {
      [table.viewer, table.isCovered] = [match.mover, false];
      this.show(table);
    };
    if (handover === "pass") return [button({}, takeOver, `I am ${names[match.mover]}: show my side`)];
    return handover ? [linkToCopy(location.href), button({ class: "bb-plain" }, takeOver, `${names[match.mover]} is here, and will play on this screen`)] : [];
  }

  /** The next seat starts. @param {Table} table */
  rematch({ chosen, play, viewer }) {
    const [first, ...others] = play.players.map((it, seat) => ({ ...it, name: it.name.trim() || `Player ${seat + 1}` }));
    const next = { ...play, version: this.data.version, seed: newSeed(), changes: { ...play.changes }, players: [...others, first] };
    this.sitAt(this.afresh(chosen, next, viewer ? viewer - 1 : others.length), true);
  }
}
