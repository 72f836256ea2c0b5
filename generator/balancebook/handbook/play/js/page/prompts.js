// What the page says above the game: whose move it is, the result, and how to hand the game on.
import { amount, series } from "../words.js";
import { button, element } from "./dom.js";

/** @param {string[]} names @param {Outcome} outcome */
export function resultInWords(names, { results, sides, scores, remark, isFaulty }) {
  if (isFaulty) return remark;
  const [winners, level] = ["win", "draw"].map((result) => names.filter((_, seat) => results[seat] === result));
  const shared = level.length ? `${series(level)} share first place.` : "Nobody wins.";
  const verdict = remark || (winners.length ? `${series(winners)} ${winners.length > 1 ? "win" : "wins"}.` : shared);
  const scored = [...new Set(sides)].map((side) => {
    const mates = names.filter((_, seat) => sides[seat] === side);
    return `${mates.length > 1 ? "the team of " : ""}${series(mates)} scores ${amount(scores[sides.indexOf(side)])}`;
  });
  return scores.some(Boolean) || names.length === 1 ? `${verdict} ${series(scored).replace(/^the team/, "The team")}.` : verdict;
}

/** The address, for a browser that will not let the page copy it. @param {string} address */
export function linkToCopy(address) {
  const input = element("input", { readonly: "", value: address, "aria-label": "The link to this game" });
  const note = element("small", { role: "status" });
  input.onfocus = () => input.select();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(address);
      note.textContent = "Copied.";
    } catch {
      input.focus();
      note.textContent = "It is selected, for you to copy.";
    }
  };
  return element("div", { class: "bb-link" }, button({}, copy, "Copy the link"), input, note);
}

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
  const formerly = new Map(Object.entries(JSON.parse(document.getElementById("bb-formerly")?.textContent ?? "{}")));
  const address = formerly.get(version) ?? `${data.address}/`;
  return [`${said} `, element("a", { href: `${root}${version}/${address}${location.hash}` }, `Play it in version ${version}.`)];
}
