// Keeps the address, the table and the drawing in step.
import { series } from "../words.js";
import { writeAddress } from "./address.js";
import { keyOf, withRules } from "./cases.js";
import { button, element } from "./dom.js";
import { showHelp } from "./help.js";
import { fromHash } from "./link.js";
import { changedRules, codeToOpen, linkToCopy, statusInWords, uncheckedRules } from "./prompts.js";
import { casesFor, tablesFor } from "./replaying.js";
import { howWasIt, isRecorded, record, results } from "./results.js";
import { showReview } from "./review.js";
import { setupForm } from "./setup.js";
import { Stage } from "./stage.js";
import { load, save } from "./storage.js";
import { Table, newSeed } from "./table.js";

const BOT_MOVES_AT_ONCE = 200;
const DAMAGED = "This link is damaged, so its game cannot be opened. Part of it may have been cut off: ask for it again.";
const UNFETCHED = "Those rules could not be fetched. Check your connection, and reload the page.";
const WHICH_CASE = "This link is from an older handbook, and fits more than one way to play. Which was it?";
const TRUST = "Hidden pieces are covered between players. By link that rests on trust, because a link holds the whole game.";
const REPLAYED = "This deal was finished before, and that first result is the one that counts.";

export class Controller {
  /** @param {HTMLElement} root @param {HTMLElement} tally @param {PageData} data @param {Engine} engine */
  constructor(root, tally, data, engine) {
    this.tally = tally;
    this.data = data;
    this.engine = engine;
    this.stage = new Stage(() => this.table && showHelp(root, engine, this.table, this.sceneOf(this.table)));
    this.caution = element("p", { class: "bb-caption bb-caution" });
    this.opening = element("div", { class: "bb-opening" });
    this.form = element("div", { class: "bb-setup" });
    this.fold = element("details", {}, element("summary", {}, "Players and rules"), this.form);
    this.solo = button({}, () => this.playAlone(), "Play the computer");
    this.footer = element("div", { class: "bb-prompt" });
    this.rules = element("fieldset");
    /** @type {HTMLFieldSetElement[]} */
    this.players = [];
    this.timer = 0;
    /** @type {Table | null} */
    this.table = null;
    root.replaceChildren(element("div", { class: "bb-top" }, this.solo, this.fold), this.opening, this.caution, this.stage.root, this.footer);
    addEventListener("hashchange", () => this.open());
    this.open();
  }

  open() {
    const { data, engine } = this;
    const isLink = location.hash.length > 1 && !document.getElementById(location.hash.slice(1));
    if (!isLink) return this.table ? writeAddress(this.table.hash, false) : this.begin(data.cases[0]);
    // The last game must not stay on the screen while the next one's rules are fetched.
    this.refuse([]);
    const { hash } = location;
    /** @param {() => void} step */
    const guarded = (step) => {
      try {
        if (hash === location.hash) step();
      } catch {
        this.refuse([DAMAGED]);
      }
    };
    guarded(() => {
      const { play, position } = fromHash(hash);
      const cases = casesFor(data.cases, play);
      const replay = () => {
        const { tables, isSure } = tablesFor(engine, cases, play, position);
        const caution = isSure ? [] : uncheckedRules(play.version, data);
        if (tables.length === 1) return this.resume(tables[0], caution);
        // With no move made and nobody waiting, nothing is lost by dealing again.
        if (!tables.length && !play.moves.length && play.players.every((it) => it.who !== "link")) return this.begin(data.cases[0]);
        const buttons = tables.map((it) => button({}, () => this.resume(it, caution), it.chosen.label));
        this.refuse(tables.length ? [WHICH_CASE] : changedRules(play.version, data), buttons);
      };
      withRules(cases, () => guarded(replay), () => this.refuse([UNFETCHED]));
    });
  }

  /** A shared screen starts covered, so Back and a reload uncover no hand. @param {Table} table @param {(Node | string)[]} caution */
  resume(table, caution) {
    const { seed } = table.play;
    table.claimed = [load(`seat in ${seed}`, /** @type {number[]} */ ([]))].flat();
    table.isHost = load(`host of ${seed}`, false);
    this.sitAt(table);
    this.caution.replaceChildren(...caution);
    this.stage.bringIntoView();
  }

  /** @param {(Node | string)[]} message @param {Node[]} buttons */
  refuse(message, buttons = []) {
    clearTimeout(this.timer);
    this.table = null;
    this.fold.hidden = this.opening.hidden = this.solo.hidden = true;
    this.stage.show(message, [...buttons, button({}, () => this.begin(this.data.cases[0], [], {}, true), "Start a new game")], null, false);
    for (const it of [this.caution, this.footer]) it.replaceChildren();
    this.tally.replaceChildren(...results(this.data, []));
  }

  /** @param {Case} chosen @param {Player[]} known who take the first seats @param {Changes} changes */
  begin(chosen, known = [], changes = {}, isNewEntry = false, seats = known.length || chosen.rules.seats) {
    const players = this.engine.players(chosen).slice(0, seats).map((it, seat) => ({ ...(known[seat] ?? it) }));
    this.sitAt(this.deal(chosen, { seed: newSeed(), changes: { ...changes }, players }, known.length ? this.table?.local : []), isNewEntry);
  }

  /** @param {Case} chosen @param {Pick<Play, "seed" | "changes" | "players">} setting @param {number[]} claimed by default, the seats that are "here" */
  deal(chosen, { seed, changes, players }, claimed = []) {
    const play = { rules: chosen.digest, key: keyOf(chosen), version: this.data.version, seed, changes, players, moves: [], forced: 0, hasBots: false };
    const table = new Table(this.engine, chosen, play);
    table.claimed = claimed.filter((it) => table.people.includes(it));
    if (!table.claimed.length || !this.table?.isByLink) table.claimed = table.seatsOf("here");
    table.isHost = true;
    return table;
  }

  /** @param {Table} table */
  takeBack({ chosen, play, claimed, isHost, viewer }) {
    const earlier = new Table(this.engine, chosen, { ...play, moves: play.moves.slice(0, -1), forced: Infinity });
    this.goOn(Object.assign(earlier, { claimed, isHost, viewer }));
  }

  playAlone() {
    if (!this.table) return;
    const { chosen, play } = this.table;
    const who = `bot:${this.engine.bots(chosen).at(-1)}`;
    const players = play.players.map((it, seat) => (seat ? { ...it, who } : it));
    this.sitAt(this.deal(chosen, { ...play, seed: newSeed(), players }));
    this.stage.bringIntoView();
    this.stage.takeFocus(false);
  }

  /** Before the first move, the cards are dealt again, since a hand may have been seen. @param {Table} table @param {number} seat */
  changeSeat(table, seat) {
    const { chosen, play, match } = table;
    if (!table.hasBegun) return this.show(this.deal(chosen, { ...play, seed: match.hasSecrets || isRecorded(this.data, play) ? newSeed() : play.seed }));
    const wasByLink = table.claimed.length && table.seatsOf("link").some((it) => it !== seat);
    const others = wasByLink ? table.claimed.filter((it) => it !== seat) : table.seatsOf("here");
    table.claimed = play.players[seat].who === "here" ? [...others, seat] : others;
    table.viewer = -1;
    this.show(table);
  }

  /** @param {Table} table */
  sitAt(table, isNewEntry = false) {
    const { chosen, play } = table;
    const { shown, rules, players } = setupForm(this.engine, this.data.cases, table, {
      onPlayers: () => this.table && this.show(this.table),
      onWho: (seat) => this.table && this.changeSeat(this.table, seat),
      onRules: () => this.show(this.deal(chosen, { ...play, seed: isRecorded(this.data, play) ? newSeed() : play.seed }, this.table?.local)),
      onSeats: (other, seats) => {
        const begin = () => this.begin(other, play.players, other === chosen ? play.changes : {}, false, seats || other.rules.seats);
        withRules([other], begin, () => this.refuse([UNFETCHED]));
      },
    });
    const hadFocus = [...this.rules.elements].findIndex((it) => it === document.activeElement);
    this.rules = rules;
    this.players = players;
    this.caution.replaceChildren(chosen === this.data.cases[0] ? "" : `You are playing: ${chosen.label}.`);
    this.caution.normalize();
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
    table.takeForcedMoves();
    for (let left = pace ? 0 : BOT_MOVES_AT_ONCE; left && table.botToMove; left--) table.takeBotMove();
    if (table.botToMove) {
      this.timer = setTimeout(() => {
        table.takeBotMove();
        this.show(table);
      }, pace);
    }
    if (table.handover === "pass") table.viewer = -1;
    if (table.isByLink && table.claimed.length) save(`seat in ${table.play.seed}`, table.claimed);
    if (table.isByLink && table.isHost) save(`host of ${table.play.seed}`, true);
    // Bots move the same way again after a reload, so their moves need not each be written.
    if (isNewEntry || !table.botToMove || !table.play.hasBots) writeAddress(table.hash, isNewEntry);
    this.draw(table);
  }

  /** After something that a player did. @param {Table} table */
  goOn(table, isNewEntry = false) {
    this.show(table, isNewEntry);
    this.stage.bringIntoView();
  }

  /** @param {Table} table @returns {Scene} */
  sceneOf(table) {
    const { match, play, names, you, eyes, chosen } = table;
    const mayMove = match.mover >= 0 && !table.handover && !table.botToMove;
    /** @param {number} move */
    const onMove = (move) => {
      table.take(move);
      this.goOn(table, true);
    };
    const pictures = chosen.pictures.map((it) => this.data.pictures[it]);
    return { names, players: play.players, eyes, you, focus: mayMove ? match.mover : you, pictures, onMove: mayMove ? onMove : null };
  }

  /** @param {Table} table */
  draw(table) {
    const { match, play, names, handover, hasBegun } = table;
    const outcome = match.outcome();
    const { hasFocus } = this.stage;
    const mayTakeBack = !outcome && !handover && !table.botToMove && match.isRetractable;
    this.stage.back.hidden = !mayTakeBack;
    this.stage.back.onclick = () => this.takeBack(table);
    document.getElementById("bb-play-summary")?.toggleAttribute("hidden", hasBegun);
    this.rules.disabled = this.opening.hidden = hasBegun;
    this.solo.hidden = hasBegun || names.length < 2 || table.seatsOf("here").length < names.length;
    for (const it of this.players) it.disabled = Boolean(outcome) && table.isReal;
    const isCounted = Boolean(outcome && !outcome.isFaulty && table.isReal && record(this.data, table, outcome));
    const prompt = outcome ? this.afterward(table, outcome, isCounted) : this.nextSteps(table);
    this.stage.show([statusInWords(table, outcome)], prompt, this.engine.draw(match, this.sceneOf(table)), Boolean(outcome));
    const newGame = () => {
      this.begin(table.chosen, play.players, play.changes, true);
      this.stage.bringIntoView();
    };
    this.footer.replaceChildren(
      button({}, newGame, "New game"),
      this.stage.prompt.querySelector(".bb-link") ? "" : linkToCopy(table.hash),
      location.protocol === "file:" ? codeToOpen() : "",
      match.hasSecrets && (table.isByLink || handover) ? element("p", { class: "bb-caption" }, TRUST) : "",
    );
    this.tally.replaceChildren(...results(this.data, names));
    if (hasFocus) this.stage.takeFocus(Boolean(outcome));
  }

  /** @param {Table} table */
  nextSteps(table) {
    const { match, names } = table;
    /** @param {string} text @param {() => void} change */
    const step = (text, change, look = "bb-action") => {
      const onClick = () => {
        change();
        this.goOn(table);
      };
      return button({ class: look }, onClick, text);
    };
    const next = names[match.mover];
    const join = step(`${next} is here, and will play on this screen`, () => {
      table.claimed.push(match.mover);
      table.viewer = -1;
    }, "bb-plain");
    switch (table.handover) {
      case "ask": return table.people.map((seat) => step(`I am ${names[seat]}`, () => table.claim(seat)));
      case "look": return [step("I have seen it: cover my side", () => (table.viewer = -1))];
      case "pass": return [step(`I am ${next}: show my side`, () => (table.viewer = match.mover))];
      case "send": return [linkToCopy(table.hash), join];
      default: return [];
    }
  }

  /** @param {Table} table @param {Outcome} outcome @param {boolean} isCounted */
  afterward(table, outcome, isCounted) {
    const { engine, data } = this;
    const { chosen, play, names, people, local } = table;
    const rematch = button({}, () => this.rematch(table), "Rematch");
    if (outcome.isFaulty) return [linkToCopy(table.hash), rematch];
    const away = people.filter((it) => !local.includes(it)).map((it) => names[it]);
    const mustSend = away.length > 0 && local.includes(table.lastPerson);
    const steps = table.isReal && engine.review?.(chosen, play, names);
    const box = element("div", { class: "bb-review" });
    const review = button({}, () => {
      review.remove();
      if (steps) showReview(box, steps, names, people.length ? people : [...names.keys()]);
    }, "Review the game");
    return [
      ...(mustSend ? [element("p", {}, element("b", {}, `Send this last link to ${series(away)}, so that they see how it ended.`)), linkToCopy(table.hash)] : []),
      rematch,
      steps ? review : "",
      box,
      isCounted ? howWasIt(data, play, () => this.tally.replaceChildren(...results(data, names))) : element("p", { class: "bb-caption" }, table.isReal ? REPLAYED : "Nobody made a move, so this is not counted."),
    ];
  }

  /** The next seat starts. @param {Table} table */
  rematch({ chosen, play, local }) {
    const [first, ...others] = play.players.map((it, seat) => ({ ...it, name: it.name.trim() || `Player ${seat + 1}` }));
    const setting = { seed: newSeed(), changes: { ...play.changes }, players: [...others, first] };
    this.sitAt(this.deal(chosen, setting, local.map((it) => (it ? it - 1 : others.length))), true);
    this.stage.bringIntoView();
  }
}
