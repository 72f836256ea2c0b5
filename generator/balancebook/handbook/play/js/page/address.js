// Keeps the play in the address. Safari throws if that changes more than 100 times in 30 seconds.

const RETRY_AFTER = 2_000;
let retry = 0;

/** @param {string} hash @param {boolean} isNewEntry whether Back should return to the last one */
export function writeAddress(hash, isNewEntry) {
  clearTimeout(retry);
  if (hash === location.hash) return;
  try {
    history[isNewEntry ? "pushState" : "replaceState"](null, "", hash);
  } catch {
    retry = setTimeout(() => writeAddress(hash, isNewEntry), RETRY_AFTER);
  }
}

/** @param {string} hash */
export const linkTo = (hash) => location.href.replace(/#.*|$/, hash);
