// A play in progress: its match, who sits where, and who is looking at this screen.
import { Random } from "../random.js";
import { capital, spaced } from "../words.js";
import { checksum, toHash } from "./link.js";

export const newSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

/** The bot's name, or nothing for a person. @param {Player} player */
export const botOf = ({ who }) => (who.startsWith("bot:") ? who.slice(4) : "");

export class Table {
  /** Replays the moves, and throws if one is not legal. @param {Engine} engine @param {Case} chosen @param {Play} play */
  constructor(engine, chosen, play) {
    const [fewest, most] = engine.seats(chosen);
    if (play.players.length < fewest || play.players.length > most) throw new RangeError("the game is not for that many");
    this.chosen = chosen;
    /** @type {Play} */
    this.play = { ...play, moves: [] };
    this.match = engine.start(chosen, play);
    this.skipsForcedMoves = engine.skipsForcedMoves;
    this.takeForcedMoves();
    for (const move of play.moves) this.take(move);
    /** The seat of the person at this screen, or -1 until there is one. */
    this.viewer = -1;
    /** Whether anyone may have come to the screen since the viewer last showed their side. */
    this.isCovered = false;
  }

  takeForcedMoves() {
    while (this.skipsForcedMoves && this.match.legalMoves().length === 1) this.match.play(this.match.legalMoves()[0]);
  }

  /** @param {number} move */
  take(move) {
    if (!this.match.legalMoves().includes(move)) throw new RangeError("the move is not legal");
    this.play.moves.push(move);
    this.match.play(move);
    this.takeForcedMoves();
  }

  get botToMove() {
    return this.match.mover < 0 ? "" : botOf(this.play.players[this.match.mover]);
  }

  /** The same link always gets the same move. */
  takeBotMove() {
    const choiceRng = new Random(new Random(BigInt(this.play.seed) << 32n, this.play.moves.length).bits());
    this.take(this.match.botMove(this.botToMove, choiceRng));
    this.play.hasBots = true;
  }

  /** What must happen before the next person can move: nothing, passing the screen over, or sending the link. */
  get handover() {
    const { mover, hasSecrets } = this.match;
    const { players } = this.play;
    if (mover < 0 || this.botToMove || this.viewer < 0) return "";
    if (players[mover].who === "link" || players[this.viewer].who === "link") return this.viewer === mover ? "" : "send";
    const isShared = players.filter((it) => it.who === "here").length > 1;
    return hasSecrets && isShared && (this.viewer !== mover || this.isCovered) ? "pass" : "";
  }

  get isByLink() {
    return this.play.players.some((it) => it.who === "link");
  }

  /** In a game by link, keeps this screen to one seat: the one given, or else the first that is here. @param {number} seat */
  stayAt(seat) {
    const { players } = this.play;
    if (this.isByLink) this.viewer = players[seat] && !botOf(players[seat]) ? seat : players.findIndex((it) => it.who === "here");
  }

  /** @returns {Scene["eyes"]} */
  get eyes() {
    const people = this.play.players.filter((it) => !botOf(it));
    if (people.length < 2) return people.length ? this.play.players.indexOf(people[0]) : "all";
    return this.viewer < 0 || this.handover === "pass" ? "nobody" : this.viewer;
  }

  /** Each is different. */
  get names() {
    const names = this.play.players.map((it, seat) => (botOf(it) ? `${capital(spaced(botOf(it)))} bot` : it.name.trim() || `Player ${seat + 1}`));
    return names.map((it, seat) => (names.indexOf(it) === seat ? it : `${it} ${names.slice(0, seat + 1).filter((other) => other === it).length}`));
  }

  get hasChangedRules() {
    return Object.keys(this.play.changes).length > 0 || this.play.players.length !== this.chosen.rules.seats;
  }

  get position() {
    return checksum(this.match.position().join());
  }

  get hash() {
    return toHash(this.play, this.position);
  }
}
