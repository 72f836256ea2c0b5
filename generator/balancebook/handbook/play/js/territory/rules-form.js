// The controls that change the rules of Dots and Squares.
import { element, field, select } from "../page/dom.js";
import { range } from "../words.js";
import { BY_POINTS, BY_SQUARES, MOST_WORTH, SIDE } from "./rules.js";

/** @type {NonNullable<Engine["rulesForm"]>} */
export function rulesForm(chosen, changes, onChange) {
  /** @type {{ rules: import("./rules.js").Rules, extras: import("./drawing.js").Extras }} */
  const { rules, extras } = chosen;
  /** @param {string} key @param {number} value @param {number} designed */
  const set = (key, value, designed) => {
    if (value === designed) delete changes[key];
    else changes[key] = value;
    onChange();
  };
  /** @param {string} label @param {string} key @param {(string | number)[][]} options @param {number} designed */
  const menu = (label, key, options, designed) => field(label, select(options, changes[key] ?? designed, (it) => set(key, Number(it), designed)));

  const sizes = [[0, "As designed"], ...range(SIDE).map((it) => [it + 1, it + 1])];
  const terrains = extras.terrains.map(({ name }, n) => ({ name, n, ...rules.terrains[n] }));
  const ways = [[BY_POINTS, "Most points"], [BY_SQUARES, "Most squares"], ...terrains.map((it) => [it.n, `Most ${it.name}`])];
  const worths = terrains.map(({ name, n, worth }) => {
    const input = element("input", { type: "number", min: -MOST_WORTH, max: MOST_WORTH, step: "any", required: "" });
    input.valueAsNumber = (changes[`worth${n}`] ?? worth) / rules.parts;
    input.onchange = () => {
      if (!input.reportValidity()) return;
      const parts = Math.round(input.valueAsNumber * rules.parts);
      input.valueAsNumber = parts / rules.parts;
      set(`worth${n}`, parts, worth);
    };
    return field(`Points for ${name}`, input);
  });
  const switches = extras.power_ups.map(({ name }, n) => {
    const input = element("input", { type: "checkbox" });
    input.checked = !changes[`off${n}`];
    input.onchange = () => set(`off${n}`, Number(!input.checked), 0);
    return element("label", { class: "bb-switch" }, input, name);
  });
  const folded = [
    menu("Rows", "rows", sizes, 0),
    menu("Columns", "columns", sizes, 0),
    menu("The winner has", "win_by", ways, rules.win_by),
    menu("Capturing is", "must_capture", [[0, "Optional"], [1, "Compulsory"]], Number(rules.must_capture)),
    ...worths,
    ...switches,
  ];
  return [extras.slider.length ? slider(extras.slider, changes.chance ?? rules.chance, (it) => set("chance", it, rules.chance)) : [], folded];
}

/** @param {[number, string][]} stops each with the skill measured there @param {number} chance @param {(chance: number) => void} onChange */
function slider(stops, chance, onChange) {
  const input = element("input", { type: "range", max: stops.length - 1, "aria-label": "From strategy to chance" });
  const skill = element("output");
  input.valueAsNumber = stops.findIndex((it) => it[0] === chance);
  const describe = () => (input.ariaValueText = skill.textContent = stops[input.valueAsNumber][1]);
  input.oninput = () => {
    describe();
    onChange(stops[input.valueAsNumber][0]);
  };
  describe();
  return [element("div", { class: "bb-chance" }, "Strategy", input, "Chance"), skill];
}
