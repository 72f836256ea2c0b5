// The finished plays that this browser has seen: a board for each set of players, and a log to download.
import { range } from "../words.js";
import { button, element } from "./dom.js";
import { checksum } from "./link.js";
import { formerAddresses } from "./prompts.js";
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
 * @property {string} [rules] These four are not in results from 0.2.0.
 * @property {string} [variant]
 * @property {string} [course] A checksum of its moves.
 * @property {string} [comment]
 */

const ANSWERS = ["Great", "Good", "So-so", "Dull", "Confusing"];
const LONGEST_COMMENT = 500;
const KEEPING = "Send the log to the designer soon. The results stay in this browser alone, and Safari forgets them after a week without a visit.";

/** The versions of one handbook share their plays. @param {PageData} data @param {string} page its address */
function keyOf({ address, version }, page = address) {
  const root = location.pathname.split(`/${address}`)[0].replace(version === "draft" ? "" : /[^/]*$/, "");
  return `plays ${root} ${page}`;
}

/** By seed, so that a play that is opened again counts once. A renamed page keeps its plays. @param {PageData} data @returns {Record<string, Finished>} */
function finishedPlays(data) {
  const former = [...formerAddresses().values()].map((it) => it.replace(/\/$/, ""));
  return Object.assign({}, ...[...former, data.address].map((it) => load(keyOf(data, it), {})));
}

/** @param {PageData} data @param {Play} play */
export const isRecorded = (data, { seed }) => `seed ${seed}` in finishedPlays(data);

/** @param {PageData} data @param {Play} play @param {Finished} finished */
const store = (data, { seed }, finished) => save(keyOf(data), { ...load(keyOf(data), {}), [`seed ${seed}`]: finished });

/**
 * A finished play is never rewritten. Returns whether this is the play that the log has.
 * @param {PageData} data @param {import("./table.js").Table} table @param {Outcome} outcome
 */
export function record(data, { play, chosen, names, hasChangedRules }, outcome) {
  const course = checksum(play.moves.join());
  const first = finishedPlays(data)[`seed ${play.seed}`];
  if (first) return (first.course ?? course) === course;
  const date = new Date().toLocaleDateString("sv"); // Swedish dates are in the ISO order
  const { point, variant, digest: rules } = chosen;
  store(data, play, { date, version: data.version, point, variant, rules, course, names, outcome, hasBots: play.hasBots, hasChangedRules });
  return true;
}

/** @param {PageData} data @param {Play} play which is recorded @param {() => void} onChange */
export function howWasIt(data, play, onChange) {
  const finished = finishedPlays(data)[`seed ${play.seed}`];
  const input = element("input", { value: finished.comment ?? "", maxlength: LONGEST_COMMENT, "aria-label": "How was it?", placeholder: "Or in your own words" });
  const note = element("small", { role: "status" });
  const keep = () => {
    store(data, play, { ...finished, comment: input.value.trim() });
    note.textContent = "Thank you. That is in the playtest log.";
    onChange();
  };
  input.oninput = keep;
  const answers = ANSWERS.map((it) => button({}, () => {
    input.value = it;
    keep();
  }, it));
  return element("fieldset", { class: "bb-how-was-it" }, element("legend", {}, element("b", {}, "How was it?"), " (optional)"), ...answers, input, note);
}

/** A spreadsheet would run text that starts like a formula. @param {string | number} value */
const cell = (value) => (typeof value === "number" ? value : `"${value.replace(/^\s*[=+\-@](?![\d.]+$)/, "'$&").replaceAll('"', '""')}"`);

/** @param {Finished[]} plays */
function csv(plays) {
  const seats = range(Math.max(...plays.map((it) => it.names.length)));
  const swept = [...new Set(plays.flatMap((it) => Object.keys(it.point)))];
  const yesOrNo = (/** @type {boolean} */ it) => (it ? "yes" : "no");
  const headings = ["Date", "Version", "First seat won", "Length", "With bots", "Changed rules", ...swept.map((it) => `Case ${it}`)];
  const hasCodes = plays.some((it) => it.rules);
  const rows = plays.map(({ date, version, point, names, outcome, hasBots, hasChangedRules, variant, rules, comment }) => [
    ...[date, version, yesOrNo(outcome.results[0] === "win"), outcome.length, yesOrNo(hasBots), yesOrNo(hasChangedRules)],
    ...swept.map((it) => point[it] ?? ""),
    ...seats.flatMap((seat) => [names[seat] ?? "", outcome.results[seat] ?? "", outcome.scores[seat] ?? ""]),
    // The word stops a spreadsheet from reading a code as a number.
    ...(hasCodes ? [variant ?? "", rules ? `rules ${rules}` : "", comment ?? ""] : []),
  ]);
  const header = [...headings, ...seats.flatMap((seat) => ["Player", "Result", "Score"].map((it) => `${it} ${seat + 1}`))];
  header.push(...(hasCodes ? ["Variant", "Rules code", "How was it"] : []));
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
  return [...boards, button({}, download, "Download the playtest log"), element("p", { class: "bb-caption" }, KEEPING)];
}
