// What the page and the two engines share. Seats count from 0, except inside a game's memory.

type Rng = import("./random.js").Random;

/** One game in progress. It knows nothing of the page. */
interface Match {
  /** The seat to move, or -1 once play has stopped. */
  readonly mover: number;
  readonly hasSecrets: boolean;
  /** Whether a forced move needs no confirming. */
  readonly isFormality?: boolean;
  readonly isRetractable?: boolean;
  hasSecretNews?(seat: number): boolean;
  legalMoves(): number[];
  play(move: number): void;
  botMove(bot: string, choiceRng: Rng): number;
  outcome(): Outcome | null;
  /** Numbers that differ if the position does. */
  position(): number[];
  /** What `position` may have been in 0.2.0, after its first number, which was a place in the compiled code. */
  formerPositions?(): number[][];
}

interface Outcome {
  /** Empty in a game that has only a score. */
  results: ("win" | "draw" | "lose" | "")[];
  /** Equal for team-mates, who share a score. */
  sides: number[];
  scores: number[];
  length: number;
  /** Why it stopped early, if it did. */
  remark: string;
  isFaulty: boolean;
  /** What decided it, if the scores do not show that. */
  why?: string;
}

interface Player {
  name: string;
  /** "here", "link", or "bot:" and the bot's name. */
  who: string;
  colour: number;
  sign: string;
}

/** All that a link holds. */
interface Play {
  rules: string;
  /** Its case, among those with the same rules. */
  key: string;
  version: string;
  seed: number;
  changes: Changes;
  players: Player[];
  /** Those that had more than one option. */
  moves: number[];
  /** How many forced moves have been made since the last of those. */
  forced: number;
  hasBots: boolean;
}

/** To the rules of Dots and Squares. One that is as designed is left out. */
type Changes = Record<string, number>;

/** An analysis, or one point of its sweep, in the design or a variant. */
interface Case {
  label: string;
  point: Record<string, string>;
  digest: string;
  /** Of `rules` as they are here. Links from 0.2.0 have this one. */
  dataDigest: string;
  variant: string;
  /** A place among the page's texts, or -1. */
  howToPlay: number;
  /** Places in the page's `pictures`. */
  pictures: number[];
  /** It has the two below, for any case but the first. */
  script: string;
  rules: any;
  extras: any;
}

interface PageData {
  engine: "game" | "territory";
  version: string;
  address: string;
  logFile: string;
  cases: Case[];
  pictures: string[];
}

/** What an engine's drawing needs from the page. */
interface Scene {
  names: string[];
  players: Player[];
  /** Whose secrets may be shown: every seat's, one seat's, or nobody's. */
  eyes: "all" | "nobody" | number;
  /** The seat of the one person who is looking, or -1. */
  you: number;
  /** The seat whose hand and numbers stay in view, or -1. */
  focus: number;
  pictures: string[];
  /** Null unless the person at the screen is to move. */
  onMove: ((move: number) => void) | null;
}

interface Drawing {
  table: (Node | string)[];
  story: { text: string; badge: Node | string; isNew: boolean }[];
  /** The choice, and what it depends on. */
  controls: (Node | string)[];
}

interface Review {
  measure: "chance" | "score" | "lead";
  /** Each seat's, at the start, after each move, and at the end. */
  course: number[][];
  moves: { seat: number; prompt: string; taken: string; better: string; cost: number }[];
}

interface Engine {
  /** The fewest and the most. */
  seats(chosen: Case): [number, number];
  players(chosen: Case): Player[];
  bots(chosen: Case): string[];
  /** Throws if the changes are not ones that the form could have made. */
  start(chosen: Case, play: Play): Match;
  draw(match: any, scene: Scene): Drawing;
  howToWin(match: any): string[];
  /** What the pieces are, for the help. */
  reference(match: any, scene: Scene): Node[];
  /** It gives the share that is done, and then the review. */
  review?(chosen: Case, play: Play, names: string[]): Generator<number, Review> | null;
  /** The controls for the rules: those that are always shown, and those in the fold. */
  rulesForm?(chosen: Case, changes: Changes, onChange: () => void): [Node[], Node[]];
  markerForm?(chosen: Case, players: Player[], seat: number, onChange: () => void): { fields: Node[]; onRenamed(former: string): void };
  /** Milliseconds before each move of a bot. */
  pace: number;
  /** Whether a choice with one option is made without asking. */
  skipsForcedMoves: boolean;
}

/** From `assets/signs.js`. */
declare function bbStandIns(named: { name: string; sign: string }[]): (sign: string) => string;
