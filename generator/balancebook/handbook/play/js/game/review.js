// Replays a finished game, and asks the learner what each move did to its player's prospects.
import { range } from "../words.js";
import { i } from "./instructions.js";
import { outlooks } from "./learner/rating.js";
import { GameMatch } from "./match.js";
import { Naming } from "./naming.js";

/**
 * One side's new estimate, with the others' chances scaled to share the rest.
 * @param {number[]} chances @param {number[]} sides @param {number} seat @param {number} own
 */
function shared(chances, sides, seat, own) {
  const rivals = range(sides.length).filter((it) => sides[it] !== sides[seat] && sides.indexOf(sides[it]) === it);
  const rest = rivals.reduce((sum, it) => sum + chances[it], 0);
  return chances.map((it, other) => (sides[other] === sides[seat] ? own : (1 - own) * (rest ? it / rest : 1 / rivals.length)));
}

/** It pauses after each move, so that the page can go on drawing. @param {Case} chosen @param {Play} play @param {string[]} names @returns {Generator<number, Review>} */
export function* review({ rules, extras }, play, names) {
  const match = new GameMatch(rules, extras, BigInt(play.seed));
  const naming = new Naming(match, names, "all");
  const isForWins = extras.aim === "win" && extras.has_verdict;
  const head = isForWins ? i.WIN : 1;
  /** @type {(Review["moves"][number] & { estimate: number })[]} */
  const moves = [];
  const skipForced = () => {
    while (match.legalMoves().length === 1) match.play(0);
  };
  for (const move of play.moves) {
    skipForced();
    const { heads, utilities, stride } = outlooks(extras.learner, match.plain);
    const best = utilities.indexOf(Math.max(...utilities));
    const taken = heads[move / stride] ?? heads[best];
    const options = naming.plainOptions(match);
    const estimate = isForWins ? Math.min(Math.max(taken[head], 0), 1) : taken[head];
    moves.push({ seat: match.mover, estimate, prompt: naming.choice(match.site.name).prompt, taken: options[move], better: options[best * stride], cost: heads[best][head] - taken[head] });
    match.play(move);
    yield moves.length / play.moves.length;
  }
  skipForced();
  const { sides, results, scores } = /** @type {Outcome} */ (match.outcome());
  const firsts = new Set(sides.filter((_, seat) => results[seat] !== "lose")).size;
  const isOneSide = new Set(sides).size === 1;
  const isForAScore = Boolean(extras.learner.dimensions.is_for_a_score);
  let now = sides.map((_, seat) => (isForWins && !isOneSide ? 1 / new Set(sides).size : ((moves.find((it) => it.seat === seat) ?? moves[0])?.estimate ?? 0)));
  const course = [now];
  for (const { seat, estimate } of moves) {
    const last = now;
    if (!isForWins) now = last.map((it, other) => (sides[other] === sides[seat] ? estimate : !isForAScore && sides.length === 2 ? -estimate : it));
    else now = shared(last, sides, seat, estimate);
    course.push(now);
  }
  const lead = (/** @type {number} */ seat) => scores[seat] - Math.max(...scores.filter((_, other) => sides[other] !== sides[seat]));
  course.push(results.map((it, seat) => (isForWins ? Number(it !== "lose") / (firsts || 1) : isForAScore || isOneSide ? scores[seat] : lead(seat))));
  return { measure: isForWins ? "chance" : isForAScore || isOneSide ? "score" : "lead", course, moves };
}
