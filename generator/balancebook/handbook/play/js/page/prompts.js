// What the page says above the game: whose move it is, the result, and how to hand the game on.
import { amount, series } from "../words.js";
import { linkTo } from "./address.js";
import { button, element } from "./dom.js";

/** @param {string[]} names @param {Outcome} outcome */
function resultInWords(names, { results, sides, scores, remark, isFaulty, why = "" }) {
  if (isFaulty) return remark;
  const [winners, level] = ["win", "draw"].map((result) => names.filter((_, seat) => results[seat] === result));
  const noWinner = new Set(sides).size > 1 ? "Nobody wins." : "The game is lost.";
  const shared = level.length ? `${series(level)} share first place.` : noWinner;
  const verdict = remark || (winners.length ? `${series(winners)} ${winners.length > 1 ? "win" : "wins"}.` : shared);
  const scored = [...new Set(sides)].map((side) => {
    const mates = names.filter((_, seat) => sides[seat] === side);
    return `${mates.length > 1 ? "the team of " : ""}${series(mates)} scores ${amount(scores[sides.indexOf(side)])}`;
  });
  const tally = scores.some(Boolean) || names.length === 1 ? `${series(scored).replace(/^the team/, "The team")}.` : "";
  return [verdict, tally, why].filter(Boolean).join(" ");
}

/** @param {import("./table.js").Table} table @param {Outcome | null} outcome */
export function statusInWords({ names, match, handover, you, lastPerson }, outcome) {
  if (outcome) return resultInWords(names, outcome);
  const next = names[match.mover];
  return {
    ask: "This game is played by link. Who are you?",
    send: `Send the link to ${next}.`,
    wait: `Waiting for ${next} to move. A new link will come when it is your turn.`,
    look: `Read what you were shown, before ${next} looks.`,
    pass: lastPerson < 0 ? `${next} starts. Everyone else should look away.` : `Pass the screen to ${next}.`,
    "": you === match.mover ? `Your move, ${next}.` : `${next} to move.`,
  }[handover];
}

/** An offline copy's address is of no use on another computer, so it offers just the game's code. @param {string} hash */
export function linkToCopy(hash) {
  const isOffline = location.protocol === "file:";
  const text = isOffline ? hash.slice(1) : linkTo(hash);
  const input = element("input", { readonly: "", value: text, "aria-label": isOffline ? "The code of this game" : "The link to this game" });
  const note = element("small", { role: "status" }, isOffline ? "Your friend pastes it into their own copy of this page." : "");
  input.onfocus = () => input.select();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      note.textContent = "Copied.";
    } catch {
      input.focus();
      note.textContent = "It is selected, for you to copy.";
    }
  };
  return element("div", { class: "bb-link" }, button({}, copy, isOffline ? "Copy the code" : "Copy the link"), input, note);
}

export function codeToOpen() {
  const input = element("input", { "aria-label": "A code from a friend", placeholder: "A code from a friend" });
  return element("div", { class: "bb-link" }, button({}, () => (location.hash = input.value.trim().replace(/^.*#/, "")), "Open a code"), input);
}

/** This page's address in each earlier version where it was different. @returns {Map<string, string>} */
export const formerAddresses = () => new Map(Object.entries(JSON.parse(document.getElementById("bb-formerly")?.textContent ?? "{}")));

/** @param {string} version that the link was made in @param {PageData} data */
export function changedRules(version, data) {
  return withWayBack("The rules have changed since this link was made, so its game cannot be played here.", version, data);
}

/** @param {string} version that the link was made in @param {PageData} data */
export function uncheckedRules(version, data) {
  return withWayBack("This link is from an older handbook. Its moves lead to the same position, and play goes on under today's rules.", version, data);
}

/** @param {string} said @param {string} version @param {PageData} data */
function withWayBack(said, version, data) {
  if (data.version === "draft" || version === data.version || version === "draft" || !/^\w[\w.+-]*$/.test(version)) return [said];
  const root = new URL("../".repeat(data.address.split("/").length + 1), location.href);
  const address = formerAddresses().get(version) ?? `${data.address}/`;
  return [`${said} `, element("a", { href: `${root}${version}/${address}${location.hash}` }, `Play it in version ${version}.`)];
}
