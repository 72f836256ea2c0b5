// Tells the events that one screen may know, with a line for each move. It is the twin of `story/storyteller.py`.
import { amount, capital, range, series, thirdPerson } from "../../words.js";
import { i } from "../instructions.js";
import { clause, clausesFor, sentence } from "./clauses.js";

const UNSEEN = "\0";
const MOST_SPELLED_OUT = 12;
const MOST_NAMED = 30;
const SEVERAL = -1;

/**
 * @typedef {import("./clauses.js").Clause} Clause
 * @typedef {{ at: number, events: number[][] }} Run Events that make one sentence, and the place of the first.
 * @typedef {ReturnType<typeof newMove>} Move
 */

/** @param {number} at @param {number} seat @param {number} turn */
function newMove(at, seat, turn) {
  return {
    at,
    seat,
    turn,
    drawer: 0,
    hasPassed: false,
    clauses: /** @type {Clause[]} */ ([]),
    changes: /** @type {Map<number, number[]>} */ (new Map()),
    numbers: /** @type {number[]} */ ([]),
    arrivals: /** @type {Set<string>} */ (new Set()),
  };
}

/** @param {Iterable<[string, number]>} pairs */
function totals(pairs) {
  /** @type {Map<string, number>} */
  const found = new Map();
  for (const [name, copies] of pairs) found.set(name, (found.get(name) ?? 0) + copies);
  return found;
}

/** Whether an event belongs in the sentence of the one before. @param {number[]} before @param {number[]} event */
function continues(before, event) {
  const shared = { [i.MOVED]: 4, [i.ROLLED]: 2, [i.PEEKED]: 3 }[event[0]];
  if (shared) return event.slice(0, shared).every((it, place) => it === before[place]);
  return event[0] === i.MEMBER || event[0] === i.QUOTED || (event[0] === i.SHOWN && event[4] >= 0);
}

/** @param {string} text @param {string} word */
const hasWord = (text, word) => new RegExp(`(^|[^A-Za-z0-9])${word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![A-Za-z0-9])`).test(text);

export class Storyteller {
  /** @param {import("../naming.js").Naming} naming @param {number} you the seat, from 1, that is told as "you" */
  constructor(naming, you) {
    this.naming = naming;
    this.program = naming.program;
    this.vocabulary = naming.vocabulary;
    this.you = you;
  }

  /** Each has the place of its first event, and the seat that moved. @param {number[][]} events @param {boolean} isOver */
  lines(events, isOver) {
    const moves = this.moves(events);
    const last = moves[moves.length - 1];
    return moves.flatMap((move) => {
      if (move.hasPassed && (isOver || move.turn < last.turn || move.seat !== last.seat)) {
        const same = moves.filter((it) => it.turn === move.turn && it.seat === move.seat);
        if (same[0] === move && same.every((it) => it.hasPassed)) move.clauses.unshift(clause(move.seat, "pass"));
      }
      const text = this.line(move);
      return text ? [{ at: move.at, seat: move.seat, text }] : [];
    });
  }

  /** Anything that is not noticed must not even split a sentence in two. @param {number[][]} events */
  runs(events) {
    const untold = [i.POINTED, i.SETTLED, i.DEALT, i.TURNED_UP, i.SCORED];
    /** @type {Run[]} */
    const runs = [];
    events.forEach((event, at) => {
      if (event[0] === i.MOVED ? !event[5] || event[1] === i.SET_UP : untold.includes(event[0]) || !this.naming.sees(event[1])) return;
      const last = runs.at(-1);
      if (last && continues(last.events[0], event)) last.events.push(event);
      else runs.push({ at, events: [event] });
    });
    return runs;
  }

  /** @param {number[][]} all */
  moves(all) {
    const { naming, vocabulary } = this;
    let move = newMove(-1, 0, 0);
    const moves = [move];
    let current = 0;
    let hasBegun = !Object.keys(this.program.sites).length;
    for (const { at, events } of this.runs(all)) {
      const [kind, , a, b, c, d] = events[0];
      /** @param {number} seat @param {boolean} opens */
      const chosenBy = (seat, opens) => {
        if (move.drawer === seat && !move.seat) move.seat = seat;
        else if (opens || move.seat !== seat || move.hasPassed) moves.push((move = newMove(at, seat, move.turn)));
        hasBegun = true;
      };
      /** Where no turn has begun, another player's draw is the start of their own move. @param {number} seat */
      const drawnBy = (seat) => {
        if (![0, seat].includes(move.seat)) moves.push((move = { ...newMove(at, 0, move.turn), drawer: seat }));
        else if (![0, seat].includes(move.drawer)) move.drawer = SEVERAL;
      };
      if (kind === i.BEGAN_TURN) {
        moves.push((move = newMove(at, 0, move.turn + 1)));
        current = a;
        hasBegun = true;
      } else if (kind === i.CHOSE) {
        const choice = naming.choice(this.program.labels[d]);
        if (b !== i.PASS && choice.is_pick) continue;
        chosenBy(a, choice.opens_a_move);
        this.chose(move, events);
      } else if (kind === i.MOVED) {
        let way = vocabulary.transfers.get(this.pair(a, b));
        const owners = [a, b].map((it) => this.pile(it)?.seat ?? 0).filter(Boolean);
        if (way?.is_shared && (move.seat || !owners.includes(current))) way = undefined;
        let actor = move.seat || current;
        if (way?.is_chosen) {
          actor = owners.includes(current) ? current : (owners[0] ?? actor);
          chosenBy(actor, way.opens_a_move);
        } else if (way?.verb === "draw" && this.pile(b)?.seat && !current) {
          drawnBy(this.pile(b)?.seat ?? 0);
        }
        if (hasBegun) move.clauses.push(...this.moved(move, events, actor, way));
      } else if (kind === i.CHANGED) {
        if (hasBegun || naming.term(naming.variableAt(a)).is_state) move.changes.set(a, [move.changes.get(a)?.[0] ?? c, b]);
      } else if (hasBegun || [i.SAID, i.ROLLED, i.SHOWN, i.PEEKED].includes(kind)) {
        // What has changed so far comes before it.
        if (kind === i.SAID) Object.assign(move, { clauses: this.inOrder(move), changes: new Map() });
        move.clauses.push(...this.other(events, move.seat || current));
      }
    }
    return moves;
  }

  /** @param {number[]} addresses */
  pair(...addresses) {
    return addresses.map((it) => (it ? this.naming.variableAt(it).name : "")).join(">");
  }

  /** One that is kept off the page is as good as the box. @param {number} address */
  pile(address) {
    const found = address ? this.naming.variableAt(address) : null;
    return found && !this.naming.term(found).is_hidden ? found : null;
  }

  /** @param {number} seat */
  name(seat) {
    return seat === this.you ? "you" : this.naming.names[seat - 1];
  }

  /** @param {import("../program.js").Variable} it */
  whose(it, subject = 0) {
    const noun = it.item ? `${this.naming.term(it).one} ${it.item}` : this.naming.term(it).noun;
    if (!it.seat) return it.item ? noun : `the ${noun}`;
    if (it.seat === this.you) return `your ${noun}`;
    return it.seat === subject ? `their ${noun}` : `${this.name(it.seat)}'s ${noun}`;
  }

  /** @param {number} value @param {number} isLabel */
  value(value, isLabel) {
    return isLabel ? this.program.labels[value] || "nothing" : amount(value);
  }

  /** @param {Map<string, number>} things */
  things(things) {
    const told = [...things].map(([name, copies]) => {
      if (name.startsWith(UNSEEN)) {
        const [noun, nouns] = this.naming.term({ name: name.slice(1) }).pieces;
        return copies === 1 ? `${/^[aeio]/.test(noun) ? "an" : "a"} ${noun}` : `${amount(copies)} ${nouns}`;
      }
      return copies === 1 ? name : `${name} ×${amount(copies)}`;
    });
    return series(told, MOST_NAMED);
  }

  /** @param {Move} move @param {number[][]} run */
  chose(move, [[, , seat, value, isLabel, name], ...members]) {
    const choice = this.naming.choice(this.program.labels[name]);
    const label = this.value(value, isLabel);
    const [verb, rest] = (choice.is_action && this.vocabulary.actions.get(label)) || ["", ""];
    if (value === i.PASS || verb === "pass") {
      move.hasPassed = !move.clauses.length && choice.opens_a_move;
      return;
    }
    const isSeat = choice.is_seat && !isLabel;
    let things = totals([[isSeat ? this.name(value) : label, 1]]);
    if (isSeat && value === seat) things = totals([[seat === this.you ? "yourself" : "themselves", 1]]);
    if (value === i.NO_OPTION) things = totals(members.length ? members.map((it) => [this.value(it[3], it[4]), it[2]]) : [["nothing", 1]]);
    else if (!isLabel) move.numbers.push(value);
    if (verb) {
      move.clauses.push({ ...clause(seat, verb, "", rest), isChoice: true });
    } else if (!choice.is_hidden) {
      const mentions = isSeat && value !== i.NO_OPTION ? [this.naming.names[value - 1]] : [...things.keys()];
      const isPlain = choice.verb === "choose" && !choice.is_action;
      move.clauses.push({ ...clause(seat, choice.verb, things, choice.role, mentions), isChoice: isPlain, isAnAct: !isPlain });
    }
  }

  /** @param {Move} move @param {number[][]} run @param {number} actor @param {import("../program.js").Transfer | undefined} way */
  moved(move, run, actor, way) {
    const { naming } = this;
    const [, seers, a, b] = run[0];
    const isSeen = naming.sees(seers);
    const [source, to] = [a, b].map((it) => this.pile(it));
    const things = totals(run.map((it) => [isSeen ? naming.kind(it[4]) : UNSEEN + naming.variableAt(b || a).name, it[5]]));
    const [giver, taker] = [source, to].map((it) => it?.seat ?? 0);
    const mentions = isSeen ? [...things.keys()] : [];
    /** @param {number} seat @param {string} verb */
    const told = (seat, verb, tail = "") => [clause(seat, verb, things, tail, mentions)];
    const isFollowing = isSeen && run.every((it) => move.arrivals.has(`${a} ${it[4]}`));
    if ((way && !way.verb) || (isFollowing && [0, actor].includes(taker) && !way?.is_chosen)) return [];
    if (way?.verb === "roll" && (taker || actor)) return told(taker || actor, "roll");
    if (way?.is_chosen && actor) {
      for (const it of isSeen ? run : []) move.arrivals.add(`${b} ${it[4]}`);
      if (![0, actor].includes(giver)) return told(actor, way.verb, `from ${this.name(giver)}`);
      return told(actor, way.verb, [0, actor].includes(taker) ? "" : `to ${this.name(taker)}`);
    }
    if (b && !to) return [];
    if (giver && taker && giver !== taker) return giver === actor ? told(giver, "give", `to ${this.name(taker)}`) : told(taker, "take", `from ${this.name(giver)}`);
    if (taker && (way || !giver)) return told(taker, way?.verb ?? (source ? "take" : "gain"));
    if (giver && (!to || naming.term(to).is_discard)) return told(giver, giver !== actor ? "lose" : to ? "discard" : "spend");
    const wasHidden = this.program.memory[a + i.SEERS] !== i.EVERYONE;
    if (giver && to) return isSeen && wasHidden && naming.term(to).is_state ? told(giver, "reveal") : told(giver, "put", `in ${this.whose(to, giver)}`);
    if (!to || !isSeen) return [];
    const isOne = run.length === 1 && run[0][5] === 1;
    return [sentence(`${this.things(things)} ${way ? `${isOne ? "is" : "are"} turned up` : `${isOne ? "goes" : "go"} to ${this.whose(to)}`}.`, ...mentions)];
  }

  /** @param {number[][]} run @param {number} actor @returns {Clause[]} */
  other(run, actor) {
    const { naming, program } = this;
    const [[kind, seers, a, b, c, d], ...rest] = run;
    switch (kind) {
      case i.SAID: return [{ ...sentence(this.said(this.vocabulary.said[b], rest)), isSaid: true, isAList: new Set(rest.map((it) => Math.floor(it[5] / i.FORMS))).size < rest.length }];
      case i.ROLLED: {
        const faces = run.map((it) => this.value(it[3], it[4]));
        const told = faces.length === 1 && /^\d+$/.test(faces[0]) ? `${["8", "11", "18"].includes(faces[0]) ? "an" : "a"} ${faces[0]}` : series(faces, MOST_NAMED);
        return [actor ? clause(actor, "roll", told, "", faces) : sentence(`The dice show ${told}.`, ...faces)];
      }
      case i.SHOWN:
      case i.PEEKED: {
        const things = totals((kind === i.SHOWN ? rest : run).map((it) => [naming.kind(it[4]), it[5]]));
        const pile = naming.variableAt(a);
        const seats = range(program.seats).filter((it) => (seers >> it) & 1 && it + 1 !== pile.seat);
        const who = seats.length < Math.max(program.seats, 2) ? series(seats.map((it) => this.name(it + 1))) : "everyone";
        const verb = who === "everyone" || (seats.length === 1 && who !== "you") ? "sees" : "see";
        return seats.length ? [sentence(`${capital(who)} ${verb} ${this.things(things) || "nothing"} in ${this.whose(pile)}.`, ...things.keys())] : [];
      }
      case i.PASSED: return [sentence(`Everyone passes their ${naming.term({ name: program.labels[d] }).noun} to the ${b > 0 ? "left" : "right"}.`)];
      case i.SHUFFLED: return this.pile(b) ? [sentence(`Shuffled: ${this.whose(naming.variableAt(b))}.`)] : [];
      case i.RESPONDED: return [sentence(`${a === this.you ? "Your" : `${this.name(a)}'s`} ${this.value(b, c)} takes effect.`, this.value(b, c))];
      case i.MARKED: return d === i.NO_OPTION ? [] : this.marked(a, naming.kind(b), d, c);
      case i.AT_BOTTOM: return [];
      default: throw new Error(`there are no words for event ${kind}`);
    }
  }

  /** @param {string[]} prose @param {number[][]} quoted */
  said(prose, quoted) {
    /** @param {number[]} event @returns {[string, number]} */
    const thing = ([, , size, value, isLabel, name]) => {
      if (name % i.FORMS === i.A_FRACTION) return [amount(value / size), 1];
      return [name % i.FORMS === i.A_SEAT ? (this.naming.names[value - 1] ?? "nobody") : this.value(value, isLabel), size];
    };
    /** @param {number} place */
    const filled = (place) => {
      const things = totals(quoted.filter((it) => it[2] && Math.floor(it[5] / i.FORMS) === place).map(thing));
      const isLong = [...things.values()].reduce((sum, it) => sum + it, 0) > MOST_SPELLED_OUT;
      return (isLong ? this.things(things) : series([...things].flatMap(([name, copies]) => range(copies).map(() => name)))) || "nothing";
    };
    return prose.map((it, place) => (place ? filled(place - 1) : "") + it).join("").replace(/[A-Za-z0-9]$/, "$&.");
  }

  /** @param {number} address @param {string} piece @param {number} old @param {number} now */
  marked(address, piece, old, now) {
    const mark = this.naming.markAt(address);
    const term = this.naming.term(mark);
    const held = this.naming.thing(now, mark);
    if (term.is_hidden || term.is_bookkeeping || (term.is_flag && !now)) return [];
    let told = `${piece} ${now > old ? "gains" : "loses"} ${amount(Math.abs(now - old))} ${Math.abs(now - old) === 1 ? term.one : term.noun}.`;
    if (term.place && now) told = `${piece} moves to ${held}.`;
    else if (term.is_state) told = `${piece} is ${term.noun}.`;
    else if (mark.labels || mark.holds_seats) told = `${piece}'s ${term.noun} is now ${held}.`;
    return [sentence(told, piece, held)];
  }

  /** With its changes. The mover's own go before any closing sentences about the table. @param {Move} move */
  inOrder(move) {
    const { naming } = this;
    const changed = [...move.changes].flatMap(([address, [old, now]]) => {
      const variable = naming.variableAt(address);
      const term = naming.term(variable);
      return old === now || term.is_hidden || term.is_bookkeeping ? [] : [{ variable, term, item: naming.itemsOf(variable)[address - variable.address] ?? "", old, now }];
    });
    const found = clausesFor(naming, changed, move.seat, move.numbers, (it) => this.name(it));
    const own = found.filter((it) => it.verb && it.seat === move.seat);
    const split = move.clauses.map((it) => Boolean(it.verb || it.isSaid)).lastIndexOf(true) + 1;
    return [...move.clauses.slice(0, split), ...own, ...move.clauses.slice(split), ...found.filter((it) => !own.includes(it))];
  }

  /** Less those that a `say` or a later clause makes needless, and with like neighbours joined. @param {Clause[]} clauses @param {string} said */
  pruned(clauses, said) {
    /** @type {Clause[]} */
    const kept = [];
    clauses.forEach((it, place) => {
      const isTold = said && (!it.seat || hasWord(said, this.naming.names[it.seat - 1]));
      if (isTold && it.mentions.length && it.mentions.every((word) => hasWord(said, word))) return;
      if (it.isChoice) {
        const later = clauses.slice(place + 1);
        // Two pieces may have one name. So a draw, or a second choice of it, does not tell this one.
        const again = later.flatMap((one) => (one.isAnAct ? one.mentions : []));
        const named = later.flatMap((one) => (one.isChoice || one.verb === "draw" ? [] : one.mentions)).filter((word) => !again.includes(word));
        if (it.mentions.length ? it.mentions.every((word) => named.includes(word)) : isTold || later.some((one) => one.verb === it.verb)) return;
      }
      const last = kept.at(-1);
      if (last && it.things.size && last.seat === it.seat && last.verb === it.verb && last.tail === it.tail) last.things = totals([...last.things, ...it.things]);
      else kept.push(it);
    });
    return kept;
  }

  /** @param {Move} move */
  line(move) {
    /** @type {Clause[][]} */
    const sentences = [];
    const said = move.clauses.filter((it) => it.isSaid && !it.isAList).map((it) => it.tail).join(" ");
    // A `say` uses the player's name, so the rest of its line does too.
    const you = this.you && hasWord(said, this.naming.names[this.you - 1]) ? 0 : this.you;
    for (const it of this.pruned(this.inOrder(move), said)) {
      const last = sentences.at(-1);
      if (last && it.verb && last[0].verb && last[0].seat === it.seat) last.push(it);
      else sentences.push([it]);
    }
    const told = sentences.map((own) => {
      const [{ seat, verb, tail }] = own;
      if (!verb) return tail;
      const phrases = own.map((it) => [seat === you ? it.verb : thirdPerson(it.verb), this.things(it.things), it.tail].filter(Boolean).join(" "));
      return `${seat === you ? "You" : this.naming.names[seat - 1]} ${[phrases.slice(0, -1).join(", "), phrases.at(-1)].filter(Boolean).join(", and ")}.`;
    });
    return told.join(" ");
  }
}
