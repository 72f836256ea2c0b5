// A play as the end of an address, and back. Anyone can write a link, so nothing in one is trusted.

export const LONGEST_NAME = 40;
export const LONGEST_SIGN = 16;
export const COLOURS = 16;

/** FNV-1a. @param {string} text */
export function checksum(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** The checksum of a text's start, given the whole text's and how it ends. @param {string} sum @param {string} end */
export function checksumBefore(sum, end) {
  const inverse = 0x359c449b; // of the multiplier above
  let hash = parseInt(sum, 36);
  for (let at = end.length - 1; at >= 0; at--) hash = Math.imul(hash, inverse) ^ end.charCodeAt(at);
  return (hash >>> 0).toString(36);
}

/** It ends in a letter or digit, which messaging apps keep as part of a link. @param {Play} play @param {string} position its checksum */
export function toHash({ rules, key, version, seed, changes, players, moves, forced, hasBots }, position) {
  const seats = players.map((it) => [it.name, it.who, it.colour, it.sign]);
  const bytes = new TextEncoder().encode(JSON.stringify([version, seed, changes, seats, hasBots, forced, key]));
  const setting = btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const text = [rules, setting, moves.map((it) => it.toString(36)).join("-"), position].join(".");
  return `#${text}.${checksum(text)}`;
}

/** @param {unknown} text @param {number} longest */
const isText = (text, longest) => typeof text === "string" && text.length <= longest;

/** @param {Player} player */
const isPlayer = ({ name, who, colour, sign }) =>
  isText(name, LONGEST_NAME) && isText(who, 999) && /^(here$|link$|bot:)/.test(who) && isText(sign, LONGEST_SIGN) && Number.isInteger(colour) && colour >= 0 && colour < COLOURS;

/** Throws if it is damaged. @param {string} hash */
export function fromHash(hash) {
  const [rules, setting, moves, position, sum] = hash.slice(1).split(".");
  if (sum !== checksum([rules, setting, moves, position].join("."))) throw new RangeError("the checksum differs");
  const bytes = Uint8Array.from(atob(setting.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  // A link from 0.2.0 has made every forced move, and does not name its case.
  const [version, seed, changes, seats, hasBots, forced = Infinity, key = ""] = JSON.parse(new TextDecoder().decode(bytes));
  const players = seats.map((/** @type {any[]} */ [name, who, colour, sign]) => ({ name, who, colour, sign }));
  const areNumbers = Object.values(changes).every(Number.isFinite) && Number.isSafeInteger(seed);
  if (!isText(version, 64) || !isText(key, 999) || typeof forced !== "number" || !areNumbers || !players.every(isPlayer)) throw new RangeError("a part is of the wrong sort");
  /** @type {Play} */
  const play = { rules, key, forced, version, seed, changes: { ...changes }, players, moves: moves ? moves.split("-").map((it) => parseInt(it, 36)) : [], hasBots: Boolean(hasBots) };
  return { play, position };
}
