// Numbers and lists in words, as `core/words.py` writes them.

/** @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, place) => place);

/** @param {number} number */
export const amount = (number) => (number + 0).toLocaleString("en", { maximumFractionDigits: 2 }).replace("-", "−");

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} name */
export const spaced = (name) => name.replaceAll("_", " ").trim() || name;

/** @param {string[]} items */
export const series = (items) => (items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join(""));
