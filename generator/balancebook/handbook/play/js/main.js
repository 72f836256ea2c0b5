// Starts the game on a play page. Every page of the handbook loads this.
import { game } from "./game/engine.js";
import { Controller } from "./page/controller.js";
import { territory } from "./territory/drawing.js";

const [root, tally, script] = ["bb-play", "bb-results", "bb-play-data"].map((it) => document.getElementById(it));
if (root && tally && script) {
  /** @type {PageData} */
  const data = { ...JSON.parse(script.textContent), version: root.dataset.version };
  new Controller(root, tally, data, { game, territory }[data.engine]);
}
