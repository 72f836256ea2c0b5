// Builds elements. Text always goes in as text nodes, so that nothing in a name is read as HTML.

/** @typedef {Record<string, string | number>} Attributes */

/** @template {Element} Made @param {Made} made @param {Attributes} attributes @param {(Node | string)[]} children */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children.filter((it) => it !== ""));
  return made;
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {Attributes} attributes @param {() => void} onClick @param {(Node | string)[]} children */
export function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", class: "bb-action", ...attributes }, ...children);
  made.onclick = onClick;
  return made;
}

/** @param {(string | number)[][]} options each value and its words @param {string | number} chosen @param {(value: string) => void} onChange */
export function select(options, chosen, onChange) {
  const made = element("select", {}, ...options.map(([value, text]) => new Option(String(text), String(value), false, value === chosen)));
  made.onchange = () => onChange(made.value);
  return made;
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  control.ariaLabel = label;
  return element("label", { class: "bb-field" }, label, control);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
