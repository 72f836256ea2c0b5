// Fetches the rules of a sweep's other cases, and of variants. They are scripts, because a `file:` page can fetch nothing else.
import { element } from "./dom.js";

const assets = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src;

/** It goes on at once if they are all here. @param {Case[]} cases @param {() => void} then @param {() => void} onFailure */
export function withRules(cases, then, onFailure) {
  const missing = cases.filter((it) => !it.rules);
  const fetched = missing.map((it) => new Promise((resolve, reject) => {
    const script = element("script", { src: new URL(it.script.split("/").map(encodeURIComponent).join("/"), assets).href });
    script.onload = () => resolve(Object.assign(it, Reflect.get(script, "body")));
    script.onerror = reject;
    document.head.append(script);
  }));
  if (missing.length) Promise.all(fetched).then(then, onFailure);
  else then();
}

/** What tells a case from others with the same rules. @param {Case} chosen */
export const keyOf = ({ variant, point }) => [variant, ...Object.values(point)].join("|");
