// The data that a page is given for a game.

/**
 * @typedef {object} Variable
 * @property {string} name
 * @property {number} address
 * @property {number} seat
 * @property {number | null} length
 * @property {number[] | null} labels
 * @property {boolean} holds_seats
 * @property {number[] | null} items
 * @property {string} item
 * @property {number[]} marks
 * @typedef {{ name: string, labels: number[] | null, is_seat: boolean, scratch: Variable[], pools: Variable[], group: number[] | null, pieces: number }} Site
 * @typedef {object} Program As `program/program.py` has it.
 * @property {number} seats
 * @property {number[][]} code
 * @property {number[]} memory
 * @property {Record<number, Site>} sites
 * @property {string[]} labels
 * @property {number[]} kinds
 * @property {Variable[]} numbers
 * @property {Variable[]} piles
 * @property {Variable[]} marks
 * @property {number[]} declared
 * @property {number} move_cap
 * @typedef {object} Extras What a link is not tied to.
 * @property {string[]} strategies
 * @property {string[]} faults
 * @property {Program | null} plain The program with no `say`, if that differs.
 * @property {[string, Face][]} faces
 * @property {[string, string][]} grounds The colour of each piece that is a sort of land.
 * @property {BoardMap[]} maps
 * @property {Vocabulary} vocabulary
 * @property {string[]} how_to_win
 * @property {Record<number, string>} reasons
 * @property {string[]} tie_breaks
 * @property {"everyone" | "owner" | "nobody"} score_seen_by While play goes on. It is "nobody" if that is just a number on the table.
 * @property {boolean} has_private_parts Whether one player may ever know what another does not.
 * @property {string} score_name Of the number that is the score, if it is just that.
 * @property {string} aim
 * @property {boolean} has_verdict
 * @property {import("./learner/data.js").PackedLearner | null} learner
 */

/**
 * As `kinds/game/play/` has them.
 * @typedef {{ cost: string, tags: string[], stats: string[][], text: string, colour: string, picture: number }} Face
 * @typedef {{ label: string, shape: "square" | "hexagon" | "circle" | "corner" | "edge", points: number[][], sort: number, length: string }} Spot
 * @typedef {{ spots: Spot[], links: number[][][], key: string[][], boards: string[] }} BoardMap
 */

/**
 * As `story/vocabulary.py` has them.
 * @typedef {Record<"is_hidden" | "is_bookkeeping" | "is_flag" | "is_state" | "is_container" | "is_discard", boolean>
 *   & Record<"noun" | "one" | "board" | "place" | "starts_as", string> & { items: string[], pieces: string[] }} Term
 * @typedef {Record<"opens_a_move" | "is_pick" | "is_action" | "is_seat" | "is_hidden" | "is_own", boolean>
 *   & Record<"prompt" | "verb" | "role" | "indexes", string> & { piles: string[] }} ChoiceWords
 * @typedef {{ verb: string, is_chosen: boolean, opens_a_move: boolean, is_shared: boolean }} Transfer
 * @typedef {object} Vocabulary
 * @property {string} piece
 * @property {[string, Term][]} terms
 * @property {[string, ChoiceWords][]} choices
 * @property {[string, Transfer][]} transfers
 * @property {[string, string[]][]} actions
 * @property {string[][]} said
 */
export {};
