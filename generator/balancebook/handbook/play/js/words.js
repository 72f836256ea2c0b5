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

/** It is cut short past the most. @param {string[]} items */
export function series(items, most = Infinity) {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${amount(items.length - most + 1)} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

/** @param {string} verb */
export function thirdPerson(verb) {
  if (verb === "are") return "is";
  return /[^aeiou]y$/.test(verb) ? `${verb.slice(0, -1)}ies` : `${verb}${/(s|x|ch|sh|o)$/.test(verb) ? "es" : "s"}`;
}
