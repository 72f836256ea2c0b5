// The finished plays that this browser has seen: a board for each set of players, and a log to download.
import { range } from "../words.js";
import { button, element } from "./dom.js";
import { load, save } from "./storage.js";

/**
 * @typedef {object} Finished
 * @property {string} date
 * @property {string} version
 * @property {Record<string, string>} point
 * @property {string[]} names
 * @property {Outcome} outcome
 * @property {boolean} hasBots
 * @property {boolean} hasChangedRules
 */

/** The versions of one handbook share their plays. @param {PageData} data */
const keyOf = ({ address, version }) => `plays ${location.pathname.split(`/${address}`)[0].replace(version === "draft" ? "" : /[^/]*$/, "")} ${address}`;

/** By seed, so that a play that is opened again counts once. @param {PageData} data @returns {Record<string, Finished>} */
const finishedPlays = (data) => load(keyOf(data), {});

/** @param {PageData} data @param {import("./table.js").Table} table @param {Outcome} outcome */
export function record(data, { play, chosen, names, hasChangedRules }, outcome) {
  const plays = finishedPlays(data);
  const key = `seed ${play.seed}`;
  // A link from 0.2.0 may be opened under other rules, which must not rewrite its result.
  if (plays[key]) return;
  const date = new Date().toLocaleDateString("sv"); // Swedish dates are in the ISO order
  plays[key] = { date, version: data.version, point: chosen.point, names, outcome, hasBots: play.hasBots, hasChangedRules };
  save(keyOf(data), plays);
}

/** A spreadsheet would run text that starts like a formula. @param {string | number} value */
const cell = (value) => (typeof value === "number" ? value : `"${value.replace(/^\s*[=+\-@](?![\d.]+$)/, "'$&").replaceAll('"', '""')}"`);

/** @param {Finished[]} plays */
function csv(plays) {
  const seats = range(Math.max(...plays.map((it) => it.names.length)));
  const swept = [...new Set(plays.flatMap((it) => Object.keys(it.point)))];
  const yesOrNo = (/** @type {boolean} */ it) => (it ? "yes" : "no");
  const headings = ["Date", "Version", "First seat won", "Length", "With bots", "Changed rules", ...swept.map((it) => `Case ${it}`)];
  const rows = plays.map(({ date, version, point, names, outcome, hasBots, hasChangedRules }) => [
    ...[date, version, yesOrNo(outcome.results[0] === "win"), outcome.length, yesOrNo(hasBots), yesOrNo(hasChangedRules)],
    ...swept.map((it) => point[it] ?? ""),
    ...seats.flatMap((seat) => [names[seat] ?? "", outcome.results[seat] ?? "", outcome.scores[seat] ?? ""]),
  ]);
  const header = [...headings, ...seats.flatMap((seat) => ["Player", "Result", "Score"].map((it) => `${it} ${seat + 1}`))];
  return `\ufeff${[header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

/** @param {PageData} data @param {string[]} names */
export function results(data, names) {
  const plays = Object.values(finishedPlays(data));
  if (!plays.length) return [element("p", {}, "No game has been finished in this browser yet.")];
  const setOf = (/** @type {string[]} */ it) => JSON.stringify([...it].sort());
  const sets = [...new Set([setOf(names), ...plays.map((it) => setOf(it.names)).reverse()])];
  const boards = sets.map((set) => {
    const theirs = plays.filter((it) => setOf(it.names) === set);
    const rows = JSON.parse(set).map((/** @type {string} */ name) => {
      const counts = ["win", "lose", "draw"].map((result) => theirs.filter((it) => it.outcome.results[it.names.indexOf(name)] === result).length);
      return element("tr", {}, element("th", { scope: "row" }, name), ...counts.map((it) => element("td", {}, String(it))));
    });
    const header = element("tr", {}, ...["Player", "Won", "Lost", "Drawn"].map((it) => element("th", {}, it)));
    return theirs.length ? element("table", { class: "bb-tally" }, header, ...rows) : "";
  });
  const download = () => element("a", { href: `data:text/csv;charset=utf-8,${encodeURIComponent(csv(plays))}`, download: data.logFile }).click();
  return [...boards, button({}, download, "Download the playtest log")];
}
