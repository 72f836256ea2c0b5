// How to play: the designer's words, or else what the rules tell of how to win.
import { element } from "./dom.js";

/** @param {HTMLElement} root @param {Engine} engine @param {import("./table.js").Table} table @param {Scene} scene */
export function showHelp(root, engine, { chosen, match }, scene) {
  const written = document.querySelectorAll(".bb-how-to-play")[chosen.howToPlay]?.cloneNode(true).childNodes;
  const aims = engine.howToWin(match).map((it) => element("li", {}, it));
  const summary = element("p", {}, document.getElementById("bb-play-summary")?.textContent ?? "");
  const close = element("form", { method: "dialog" }, element("b", {}, "How to play"), element("button", { class: "bb-action" }, "Close"));
  const body = written ? [...written] : [summary, element("ul", {}, ...aims)];
  const dialog = element("dialog", { class: "bb-help", "aria-label": "How to play" }, close, ...body, ...engine.reference(match, scene));
  dialog.onclose = () => dialog.remove();
  dialog.setAttribute("closedby", "any");
  root.append(dialog);
  dialog.showModal();
}
