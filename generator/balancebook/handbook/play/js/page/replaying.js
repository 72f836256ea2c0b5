// Finds the rules that a link was played under, and replays it.
import { range } from "../words.js";
import { keyOf } from "./cases.js";
import { checksum, checksumBefore } from "./link.js";
import { Table } from "./table.js";

/**
 * The cases that a link may be of. It is none if the rules have changed.
 *
 * In 0.2.0 a whole game's digest covered its compiled code, so a mismatch proves nothing.
 * @param {Case[]} cases @param {Play} play
 */
export function casesFor(cases, play) {
  const same = cases.filter((it) => it.digest === play.rules);
  if (same.length) return [same.find((it) => keyOf(it) === play.key) ?? same[0]];
  // Dots and Squares is not compiled, so its digest has always been of its data.
  const [{ digest, dataDigest }] = cases;
  if (digest === dataDigest || play.rules.length !== dataDigest.length) return [];
  const alike = cases.find((it) => it.dataDigest === play.rules);
  return alike ? [alike] : cases.filter((it) => !it.variant);
}

/**
 * The tables that a link may stand for. One from 0.2.0 fits each case in which its moves are legal and lead to its position.
 * @param {Engine} engine @param {Case[]} cases from `casesFor` @param {Play} play @param {string} position
 */
export function tablesFor(engine, cases, play, position) {
  if (cases[0]?.digest === play.rules) {
    const table = new Table(engine, cases[0], play);
    return { tables: table.position === position ? [table] : [], isSure: true };
  }
  const tables = cases.flatMap((it) => replayed(engine, it, play));
  return { tables: tables.filter((it) => hadPosition(it, position)), isSure: cases[0]?.dataDigest === play.rules };
}

/** @param {Engine} engine @param {Case} chosen @param {Play} play */
function replayed(engine, chosen, play) {
  try {
    return [new Table(engine, chosen, { ...play, rules: chosen.digest, key: keyOf(chosen) })];
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
}

/** The place in the old code is not known, so any likely one will do. @param {Table} table @param {string} position */
function hadPosition({ match, chosen }, position) {
  if (!match.formerPositions) return false;
  const places = new Set(range(4 * chosen.rules.code.length).map((it) => checksum(String(it))));
  return match.formerPositions().some((cells) => places.has(checksumBefore(position, ["", ...cells].join())));
}
