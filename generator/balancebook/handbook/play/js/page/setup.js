// The form for who plays, and for the rules. The players can be edited during play, and the rules before the first move. A finished game is locked.
import { capital, range, spaced } from "../words.js";
import { element, field, select } from "./dom.js";
import { LONGEST_NAME } from "./link.js";

/**
 * @typedef {object} Listeners
 * @property {() => void} onPlayers
 * @property {(seat: number) => void} onWho
 * @property {() => void} onRules
 * @property {(chosen: Case, seats: number) => void} onSeats
 */

/** @param {Engine} engine @param {Case} chosen @param {Player[]} players @param {number} seat @param {Listeners} listeners */
function playerForm(engine, chosen, players, seat, { onPlayers, onWho }) {
  const player = players[seat];
  const name = element("input", { value: player.name, maxlength: LONGEST_NAME });
  const marker = engine.markerForm?.(chosen, players, seat, onPlayers);
  name.oninput = () => {
    const former = player.name;
    player.name = name.value;
    marker?.onRenamed(former);
    onPlayers();
  };
  const bots = engine.bots(chosen).map((it) => [`bot:${it}`, `${capital(spaced(it))} bot`]);
  const who = select([["here", "Someone here"], ["link", "Someone by link"], ...bots], player.who, (it) => {
    player.who = it;
    onWho(seat);
  });
  return element("fieldset", {}, element("legend", {}, `Seat ${seat + 1}`), field("Name", name), field("Played by", who), ...(marker?.fields ?? []));
}

/** @param {Engine} engine @param {Case[]} cases @param {import("./table.js").Table} table @param {Listeners} listeners */
export function setupForm(engine, cases, { chosen, play }, listeners) {
  const { onRules, onSeats } = listeners;
  const [fewest, most] = engine.seats(chosen);
  const counts = range(most + 1).slice(fewest).map((it) => [it, it]);
  const [shown, folded] = engine.rulesForm?.(chosen, play.changes, onRules) ?? [[], []];
  const sweep = select(cases.map((it, n) => [n, it.label]), cases.indexOf(chosen), (it) => onSeats(cases[Number(it)], 0));
  const rules = [
    ...(cases.length > 1 ? [field("Play with", sweep)] : []),
    ...(most > fewest ? [field("Players", select(counts, play.players.length, (it) => onSeats(chosen, Number(it))))] : []),
    ...folded,
  ];
  return {
    shown,
    rules: element("fieldset", rules.length ? {} : { hidden: "" }, element("legend", {}, "Rules, before the first move"), ...rules),
    players: play.players.map((_, seat) => playerForm(engine, chosen, play.players, seat, listeners)),
  };
}
