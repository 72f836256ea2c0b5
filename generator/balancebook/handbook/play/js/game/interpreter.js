// Runs instructions until play needs a decision. It is the twin of `machine/interpreter.py`, with the log always on.
// It goes through a pile's counts, and so keeps no index or tallies.
import { i, limits } from "./instructions.js";
import { rank } from "./ranking.js";
import { drop, executeOnRows, indexIn } from "./rows.js";
import { addRun, copyRuns, nextGroup } from "./runs.js";

export class Fault extends Error {
  /** @param {number} fault @param {number} detail */
  constructor(fault, detail = 0) {
    super(`fault ${fault}`);
    this.fault = fault;
    this.detail = detail;
  }
}

/** Every number below the limit is exact as a float. @param {number} number */
function fitting(number) {
  if (Math.abs(number) >= limits.NUMBER) throw new Fault(i.TOO_LARGE);
  return number;
}

/** The quotient, rounded down, and the remainder. @param {number} top @param {number} bottom */
function divided(top, bottom) {
  const rest = top % bottom;
  const borrow = Number(rest !== 0 && rest < 0 !== bottom < 0);
  return [(top - rest) / bottom - borrow, rest + borrow * bottom];
}

/** @param {number} one @param {number} other @returns {number} */
const gcd = (one, other) => (other ? gcd(other, one % other) : Math.abs(one));

/** `**` may round. @param {number} base @param {number} exponent */
function power(base, exponent) {
  let result = 1;
  for (let left = Math.abs(base) < 2 ? Math.min(exponent, 2 + (exponent % 2)) : exponent; left > 0; left--) result = fitting(result * base);
  return result;
}

/** @param {Float64Array} m @param {number} start @param {number} count @param {number} wanted */
function placeAmong(m, start, count, wanted) {
  let place = 0;
  while (place < count && m[start + place] !== wanted) place++;
  return place;
}

/** @param {Float64Array} m @param {number} statements */
function countStatements(m, statements) {
  if ((m[i.STATEMENTS] += statements) > limits.STATEMENTS) throw new Fault(i.ENDLESS);
}

/** @param {Float64Array} m @param {number[][]} log @param {number} source @param {number} destination @param {number} kind @param {number} copies */
function transfer(m, log, source, destination, kind, copies, alsoSeenBy = 0) {
  let seers = alsoSeenBy;
  for (const [pile, change] of [[source, -copies], [destination, copies]]) {
    if (!pile) continue;
    m[pile] = fitting(m[pile] + change);
    m[pile + 1 + kind] += change;
    seers |= m[pile + i.SEERS];
  }
  log.push([i.MOVED, seers, source, destination, kind, copies]);
}

/** @param {Float64Array} m @param {number} pile @param {number} weights */
function sum(m, pile, weights) {
  let total = 0;
  for (let kind = 0; kind < m[i.KINDS]; kind++) total = fitting(total + fitting(m[weights + kind] * m[pile + 1 + kind]));
  return total;
}

/** @param {Float64Array} m @param {number} total the address before the counts @param {Rng} chance */
function drawn(m, total, chance) {
  let outcome = 0;
  let ticket = Math.floor(chance.float() * m[total]);
  while (ticket >= m[total + 1 + outcome]) ticket -= m[total + 1 + outcome++];
  return outcome;
}

/** @param {Float64Array} m @param {number[]} instruction */
function noted(m, [, a, b, c, d, e]) {
  const isLabel = e !== i.NOWHERE && m[d] !== i.PASS;
  const seers = m[d] === i.PASS ? i.EVERYONE : m[b];
  return [m[a] % i.NAME_STEP, seers, m[c], isLabel ? m[e + indexIn(m[d])] : m[d], Number(isLabel), Math.floor(m[a] / i.NAME_STEP)];
}

/**
 * Returns why it stopped, with PC at that instruction. Throws a Fault at a mistake in the rules.
 * With no `chance`, it stops at a roll or a draw that has no ANSWER.
 * @param {number[][]} code @param {Float64Array} m @param {Rng | null} chance @param {number[][]} log
 * @param {(pc: number) => void} [onEnding] is told the instruction that led to the scoring
 */
export function run(code, m, chance, log, onEnding) {
  let pc = m[i.PC];
  for (;;) {
    if (pc === m[i.SCORING]) onEnding?.(m[i.PC]);
    const instruction = code[pc];
    const [op, a, b, c, d, e] = instruction;
    m[i.PC] = pc++;
    if (++m[i.WORK] > limits.OPERATIONS_IN_A_GAME) throw new Fault(i.TOO_LONG);
    switch (op) {
      case i.MOVE: m[a] = m[b]; break;
      case i.ADD: m[a] = fitting(m[b] + m[c]); break;
      case i.SUBTRACT: m[a] = fitting(m[b] - m[c]); break;
      case i.MULTIPLY: m[a] = fitting(m[b] * m[c]); break;
      case i.DIVIDE: m[a] = divided(m[b], m[c])[0]; break;
      case i.REMAINDER: m[a] = divided(m[b], m[c])[1]; break;
      case i.MIN: m[a] = Math.min(m[b], m[c]); break;
      case i.MAX: m[a] = Math.max(m[b], m[c]); break;
      case i.GCD: m[a] = gcd(m[b], m[c]); break;
      case i.POWER: m[a] = power(m[b], m[c]); break;
      case i.ROOT: {
        const root = Math.floor(Math.sqrt(m[b]));
        m[a] = root - Number(root * root > m[b]);
        break;
      }
      case i.LESS: m[a] = Number(m[b] < m[c]); break;
      case i.AT_MOST: m[a] = Number(m[b] <= m[c]); break;
      case i.EQUAL: m[a] = Number(m[b] === m[c]); break;
      case i.UNEQUAL: m[a] = Number(m[b] !== m[c]); break;
      case i.JUMP: pc = a; break;
      case i.JUMP_IF_LESS: if (m[b] < m[c]) pc = a; break;
      case i.JUMP_IF_AT_MOST: if (m[b] <= m[c]) pc = a; break;
      case i.JUMP_IF_EQUAL: if (m[b] === m[c]) pc = a; break;
      case i.JUMP_IF_UNEQUAL: if (m[b] !== m[c]) pc = a; break;
      case i.BRANCH: pc = code[pc + m[a]][1]; break;
      case i.LOOP: countStatements(m, m[b]); pc = a; break;
      case i.COUNT_UP: pc = ++m[a] >= m[b] ? c : d; break;
      case i.NEXT_KIND: {
        let kind = m[a] + 1;
        while (kind < m[i.KINDS] && !m[m[b] + 1 + kind]) kind++;
        m[a] = kind;
        if (kind < m[i.KINDS]) m[d] = m[m[b] + 1 + kind];
        pc = kind < m[i.KINDS] ? e : c;
        break;
      }
      case i.LOAD: m[a] = m[b + m[c]]; break;
      case i.PUT: m[a + m[b]] = m[c]; break;
      case i.SET:
        if (m[a + m[b]] !== m[c]) log.push([i.CHANGED, i.EVERYONE, a + m[b], m[c], m[a + m[b]], 0]);
        m[a + m[b]] = m[c];
        break;
      case i.COPY: m.copyWithin(a + m[b], c + m[d], c + m[d] + m[e]); break;
      case i.CLEAR: m.fill(0, a, a + m[b]); break;
      case i.FIND: m[a] = placeAmong(m, b, m[c], m[d]); break;
      case i.CHECK: if (m[a] < m[b] || m[a] > m[c]) throw new Fault(m[d], m[a]); break;
      case i.FAIL: if (m[a]) throw new Fault(m[a], m[b]); break;
      case i.EMPTY: m.fill(0, a, a + i.COUNTS); break;
      case i.COPY_RUNS: copyRuns(m, a + m[b], m[e], c + m[d], m[e]); break;
      case i.APPEND:
      case i.INSERT:
        if (!addRun(m, a, m[b], m[c], m[d], op === i.INSERT)) throw new Fault(i.TOO_MANY_RUNS, m[b]);
        fitting(m[a + i.SIZE]);
        break;
      case i.NEXT_GROUP: if (!nextGroup(m, a, b, m[c])) pc = d; break;
      case i.ROLL:
      case i.SAMPLE:
      case i.DRAW:
        if (chance) m[a] = op === i.ROLL ? chance.below(m[d]) : drawn(m, b + m[c], chance);
        else if (m[i.ANSWER] < 0) return i.AT_CHANCE;
        else [m[a], m[i.ANSWER]] = [m[i.ANSWER], -1];
        break;
      case i.TRANSFER:
        if (m[a] && m[m[a] + 1 + m[c]] < m[d]) throw new Fault(i.NOT_THERE, m[c]);
        transfer(m, log, m[a], m[b], m[c], m[d], m[e]);
        break;
      case i.TRANSFER_ALL:
        for (let kind = 0; kind < m[i.KINDS]; kind++) if (m[m[a] + 1 + kind]) transfer(m, log, m[a], m[b], kind, m[m[a] + 1 + kind]);
        break;
      case i.SUM: m[a] = sum(m, m[b], c); break;
      case i.SWAP: {
        const kept = m.slice(m[a], m[a] + 1 + m[i.KINDS]);
        m.copyWithin(m[a], m[b], m[b] + kept.length);
        m.set(kept, m[b]);
        break;
      }
      case i.SHOW:
        for (let kind = -1; kind < m[i.KINDS]; kind++) if (kind < 0 || m[m[a] + 1 + kind]) log.push([i.SHOWN, m[b], m[a], 0, kind, m[m[a] + 1 + kind]]);
        break;
      case i.NOTE: log.push(noted(m, instruction)); break;
      case i.NOTE_RUNS:
        for (let at = a + i.COUNTS; at < a + i.COUNTS + m[a + i.RUN_COUNT]; at++) {
          if (m[at]) log.push([i.MEMBER, m[b], m[at], d ? m[d + indexIn(m[at + m[c]])] : m[at + m[c]], Number(d !== i.NOWHERE), 0]);
        }
        break;
      case i.TURN:
        if (m[i.LOOKER] && m[a] >= 0) return i.AT_THE_HORIZON;
        m[i.LENGTH]++;
        if (m[a] >= 0) log.push([i.BEGAN_TURN, i.EVERYONE, m[a], 0, 0, 0]);
        break;
      case i.GUARD:
        if (m[i.LOOKER] && !(m[a] && (m[m[a] + i.SEERS] >> (m[i.LOOKER] - 1)) & 1)) return i.AT_THE_HORIZON;
        break;
      case i.BEGIN:
        if (m[i.LOOKER] && m[i.LOOKER] !== m[c]) return i.AT_THE_HORIZON;
        [m[i.OPTION_COUNT], m[m[i.OPTIONS]]] = [m[b], m[a]];
        break;
      case i.OFFER:
        if (m[b] && placeAmong(m, m[i.OPTIONS], m[i.OPTION_COUNT], m[a]) < m[i.OPTION_COUNT]) break;
        if (m[i.OPTION_COUNT] === limits.OPTIONS) throw new Fault(i.TOO_MANY_OPTIONS);
        m[m[i.OPTIONS] + m[i.OPTION_COUNT]++] = m[a];
        break;
      case i.CHOOSE: m[i.STATEMENTS] = 0; return i.AT_CHOICE;
      case i.FIND_OPTION: m[a] = placeAmong(m, m[i.OPTIONS], m[i.OPTION_COUNT], m[b]); break;
      case i.DECIDE: m[i.DETAIL] = m[a]; return i.DECIDED;
      case i.PUSH: m.copyWithin(m[i.STACK_TOP], a, a + m[b]); m[i.STACK_TOP] += m[b]; break;
      case i.POP: m[i.STACK_TOP] -= m[b]; m.copyWithin(a, m[i.STACK_TOP], m[i.STACK_TOP] + m[b]); break;
      case i.PUSH_RUNS: {
        const count = m[a + i.RUN_COUNT];
        copyRuns(m, m[i.STACK_TOP], count, a, m[b]);
        m[i.STACK_TOP] += i.COUNTS + 2 * count;
        m[m[i.STACK_TOP]++] = count;
        break;
      }
      case i.POP_RUNS: {
        const count = m[--m[i.STACK_TOP]];
        m[i.STACK_TOP] -= i.COUNTS + 2 * count;
        copyRuns(m, a, m[b], m[i.STACK_TOP], count);
        break;
      }
      case i.CALL:
        if (++m[i.DEPTH] >= limits.NESTED_RULES) throw new Fault(i.TOO_DEEP);
        countStatements(m, m[b]);
        m[m[i.STACK_TOP]++] = pc;
        pc = a;
        break;
      case i.RETURN: m[i.DEPTH]--; pc = m[a]; break;
      case i.RANK:
        rank(m);
        if (m[i.LOOKER]) return i.OVER;
        break;
      case i.HALT: return i.OVER;
      case i.DROP: if (!drop(m, log, a, m[b], m[c])) throw new Fault(i.PILE_IS_FULL, m[b]); break;
      default: executeOnRows(m, log, instruction);
    }
  }
}
