// A play in progress: its match, who sits where, and who is looking at this screen.
import { Random } from "../random.js";
import { capital, range, spaced } from "../words.js";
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
    this.play = { ...play, moves: [], forced: 0 };
    this.match = engine.start(chosen, play);
    this.skipsForcedMoves = engine.skipsForcedMoves;
    /** The seat of the last person who moved, or -1. */
    this.lastPerson = -1;
    this.hasBegun = false;
    for (const move of play.moves) {
      while (this.isForced) this.take(0);
      this.take(move);
    }
    while (this.isForced && this.play.forced < play.forced) this.take(0);
    /** In a game by link, the seats that are played at this screen. @type {number[]} */
    this.claimed = [];
    /** Whether this screen dealt the game. */
    this.isHost = false;
    /** Of those who share this screen, the seat of the one who has uncovered it, or -1. */
    this.viewer = -1;
  }

  get isForced() {
    return this.skipsForcedMoves && this.match.legalMoves().length === 1;
  }

  /** @param {number} move */
  take(move) {
    const { match, play, isForced } = this;
    if (!match.legalMoves().includes(move)) throw new RangeError("the move is not legal");
    if (!this.botToMove && (!isForced || match.hasSecrets)) this.lastPerson = match.mover;
    this.hasBegun ||= !this.botToMove && !isForced;
    play.forced = isForced ? play.forced + 1 : 0;
    if (!isForced) play.moves.push(move);
    match.play(move);
  }

  /** A person's forced move could give a card away, so it waits for them. It is then made only if it is a formality. */
  takeForcedMoves() {
    const { match } = this;
    while (this.isForced && (!match.hasSecrets || this.botToMove || (!this.handover && match.isFormality))) this.take(0);
  }

  get botToMove() {
    return this.match.mover < 0 ? "" : botOf(this.play.players[this.match.mover]);
  }

  /** The same link always gets the same move. */
  takeBotMove() {
    const choiceRng = new Random(new Random(BigInt(this.play.seed) << 32n, this.play.moves.length).bits());
    this.take(this.match.botMove(this.botToMove, choiceRng));
    this.play.hasBots = true;
    this.takeForcedMoves();
  }

  /** @param {string} who */
  seatsOf(who) {
    return range(this.play.players.length).filter((it) => this.play.players[it].who === who);
  }

  get people() {
    return range(this.play.players.length).filter((it) => !botOf(this.play.players[it]));
  }

  get isByLink() {
    return this.seatsOf("link").length > 0;
  }

  /** The seats that are played at this screen. */
  get local() {
    return this.people.filter((it) => !this.isByLink || this.claimed.includes(it));
  }

  /** Those who sit "here" share a screen. @param {number} seat */
  claim(seat) {
    this.claimed = this.seatsOf("here").includes(seat) ? this.seatsOf("here") : [seat];
    this.viewer = seat;
  }

  /**
   * What must happen before the next person can move. They may have to say who they are, send the link or wait for one,
   * look at what they were shown, or pass the screen.
   */
  get handover() {
    const { match, local, viewer } = this;
    if (this.isByLink && !local.length && match.mover >= 0) return "ask";
    if (match.mover < 0 || this.botToMove) return "";
    if (!local.includes(match.mover)) return (this.lastPerson < 0 ? this.isHost : local.includes(this.lastPerson)) ? "send" : "wait";
    if (!match.hasSecrets || local.length === 1 || viewer === match.mover) return "";
    return viewer >= 0 && match.hasSecretNews?.(viewer) ? "look" : "pass";
  }

  /** The one person who is looking, if that is known. */
  get you() {
    const { local, match } = this;
    if (local.length === 1) return local[0];
    return match.hasSecrets && match.mover >= 0 && this.handover !== "pass" && local.includes(this.viewer) ? this.viewer : -1;
  }

  /** @returns {Scene["eyes"]} */
  get eyes() {
    if (this.you >= 0) return this.you;
    return this.people.length ? "nobody" : "all";
  }

  /** Each is different. */
  get names() {
    const names = this.play.players.map((it, seat) => (botOf(it) ? `${capital(spaced(botOf(it)))} bot` : it.name.trim() || `Player ${seat + 1}`));
    return names.map((it, seat) => (names.indexOf(it) === seat ? it : `${it} ${names.slice(0, seat + 1).filter((other) => other === it).length}`));
  }

  get hasChangedRules() {
    const { play, chosen } = this;
    return Object.keys(play.changes).length > 0 || play.players.length !== chosen.rules.seats || Boolean(chosen.variant);
  }

  /** A deal that ends by itself is no game. */
  get isReal() {
    return this.play.moves.length > 0 || this.lastPerson >= 0;
  }

  get position() {
    return checksum(this.match.position().join());
  }

  get hash() {
    return toHash(this.play, this.position);
  }
}
