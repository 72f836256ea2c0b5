// Lets the keyboard reach the controls on a board: one stop for Tab, and the arrows go to the nearest in their direction.

const ARROWS = new Map([["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]], ["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]]]);

/** @typedef {{ x: number, y: number }} Point @typedef {Point & { control: HTMLElement }} Placed */

/** @param {Placed[]} among @param {Point} from */
function nearest(among, from, [right, down] = [0, 0]) {
  // A step to the side counts for more than one along the way.
  const distance = (/** @type {Point} */ it) => Math.hypot((it.x - from.x) * (down ? 1.5 : 1), (it.y - from.y) * (right ? 1.5 : 1));
  return among.reduce((best, it) => (distance(it) < distance(best) ? it : best), among[0])?.control;
}

/** @param {Placed[]} controls @param {Point} start */
export function moveWithArrows(controls, start) {
  for (const own of controls) {
    own.control.tabIndex = -1;
    own.control.onkeydown = (event) => {
      const [right, down] = ARROWS.get(event.key) ?? [];
      if (right === undefined) return;
      event.preventDefault();
      nearest(controls.filter((it) => (it.x - own.x) * right + (it.y - own.y) * down > 1e-6), own, [right, down])?.focus();
    };
  }
  nearest(controls, start)?.setAttribute("tabindex", "0");
}
