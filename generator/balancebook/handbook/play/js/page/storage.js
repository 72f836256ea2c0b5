// What this browser remembers. If it refuses to store anything, things last until the page is left.

const unsaved = new Map();

/** @template T @param {string} key @param {T} otherwise @returns {T} */
export function load(key, otherwise) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`balancebook ${key}`) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** @param {string} key @param {unknown} value */
export function save(key, value) {
  try {
    localStorage.setItem(`balancebook ${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}
