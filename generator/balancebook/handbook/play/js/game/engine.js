// A whole game, as the page runs and draws it.
import { element } from "../page/dom.js";
import { range } from "../words.js";
import { allCards, area, inHand } from "./drawing/areas.js";
import { controls } from "./drawing/choice.js";
import { badge } from "./drawing/colours.js";
import { TableView } from "./drawing/view.js";
import { GameMatch } from "./match.js";
import { review } from "./review.js";
import { Storyteller } from "./story/storyteller.js";

/** @param {GameMatch} match @param {Scene} scene @returns {Drawing} */
function draw(match, scene) {
  const view = new TableView(match, scene);
  const isOver = match.mover < 0;
  const lines = new Storyteller(view.naming, scene.you + 1).lines(match.events, isOver);
  // The news starts with this screen's own last move, whose result it may not have seen.
  const first = Math.max(0, lines.filter((it) => it.at <= view.since).length - 1);
  const seats = scene.names.length;
  const order = range(seats).map((step) => ((Math.max(scene.you, 0) + step) % seats) + 1);
  const hand = isOver ? [] : inHand(view, scene.focus + 1);
  return {
    table: [element("div", { class: "bb-areas" }, ...[0, ...order].map((seat) => area(view, seat, hand)))],
    story: lines.map(({ seat, text }, place) => ({ text, badge: seat ? badge(seat) : "", isNew: place >= first })),
    controls: isOver ? [] : controls(view, hand),
  };
}

/** @type {Engine} */
export const game = {
  seats: ({ rules }) => [rules.seats, rules.seats],
  players: ({ rules }) => range(rules.seats).map((seat) => ({ name: `Player ${seat + 1}`, who: "here", colour: seat, sign: "" })),
  bots: ({ extras }) => ["random", ...extras.strategies, ...(extras.learner ? ["learner"] : [])],
  start: ({ rules, extras }, { seed }) => new GameMatch(rules, extras, BigInt(seed)),
  draw,
  howToWin: (match) => match.extras.how_to_win,
  reference: (match, scene) => allCards(new TableView(match, { ...scene, onMove: null })),
  review: (chosen, play, names) => (chosen.extras.learner ? review(chosen, play, names) : null),
  pace: 0,
  skipsForcedMoves: true,
};
