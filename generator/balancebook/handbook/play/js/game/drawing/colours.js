// The colours of cards, spaces and seats. A seat has a shape too, for those who cannot tell the colours apart.
import { svg } from "../../page/dom.js";

// After Okabe and Ito's palette, light enough for dark text.
const COLOURS = ["#56b4e9", "#f0a020", "#35c49a", "#dd8fbb", "#f0e442", "#f07f4f", "#b7a0e8", "#c9ccd2"];
const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M-.88-.88h1.76v1.76h-1.76z",
  "M0-1.15L1.15 .85h-2.3z",
  "M0-1.2L1.2 0L0 1.2L-1.2 0z",
  "M0-1.1L1.1-.3L.68 .95h-1.36L-1.1-.3z",
  "M0 1.15L1.15-.85h-2.3z",
  "M-.45-1h.9v.55h.55v.9h-.55v.55h-.9v-.55h-.55v-.9h.55z",
  "M-.55-.95h1.1L1.1 0L.55 .95h-1.1L-1.1 0z",
];

// The browser also takes these for colours, and a card may well be called Field or Window.
const NO_COLOURS = /^(currentcolor|transparent|inherit|initial|unset|revert|highlight|field|canvas|mark|menu|window|background|scrollbar)/;

/** Empty unless the browser knows it as a colour. @param {string | undefined} word */
export const colourOf = (word) => (word && !NO_COLOURS.test(word) && CSS.supports("color", word) ? word : "");

/** @param {import("../program.js").BoardMap} map @param {number} sort of space */
export const tintOf = (map, sort) => colourOf(map.key[sort][2]) || COLOURS[sort % COLOURS.length];

/** @param {number} seat from 1 */
export const seatColour = (seat) => COLOURS[seat - 1];

/** @param {number} seat from 1 @param {number} x @param {number} y @param {number} radius */
export const token = (seat, x, y, radius) => svg("path", { d: SHAPES[seat - 1], class: "bb-token", fill: seatColour(seat), transform: `translate(${x} ${y}) scale(${radius})` });

/** To stand beside a name. @param {number} seat from 1 */
export const badge = (seat) => svg("svg", { class: "bb-badge-of-seat", viewBox: "-1.3 -1.3 2.6 2.6", "aria-hidden": "true" }, token(seat, 0, 0, 1));
