// Lays out the table and the dock beside or beneath it, which holds the news, the choice and the hand.
import { button, element } from "./dom.js";

const MOST_LINES = 1_000;
const DOUBLE_TAP = 300; // milliseconds

/** A second click or tap would land on whatever the first one put there. @param {HTMLElement} root */
function ignoreDoubleClicks(root) {
  let last = { time: -Infinity, x: 0, y: 0 };
  const check = (/** @type {MouseEvent} */ event) => {
    if (!(event.target instanceof Element && event.target.closest("button:not([aria-pressed])"))) return;
    const isTouch = Reflect.get(event, "pointerType") === "touch";
    const isSecondTap = isTouch && event.timeStamp - last.time < DOUBLE_TAP && Math.hypot(event.x - last.x, event.y - last.y) < 20;
    if (isSecondTap || (event.detail > 0 && event.detail % 2 === 0)) event.stopPropagation();
    else last = { time: event.timeStamp, x: event.x, y: event.y };
  };
  root.addEventListener("click", check, { capture: true });
  root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
}

export class Stage {
  /** @param {() => void} onHelp */
  constructor(onHelp) {
    this.status = element("p", { class: "bb-status", role: "status", tabindex: -1 });
    this.help = button({ class: "bb-plain" }, onHelp, "How to play");
    this.back = element("button", { type: "button", class: "bb-plain", hidden: "" }, "Go back");
    this.story = element("div", { class: "bb-story", tabindex: 0, role: "log", "aria-live": "off", "aria-label": "What has happened" });
    this.news = element("p", { class: "bb-for-readers", "aria-live": "polite" });
    this.prompt = element("div", { class: "bb-prompt" });
    this.controls = element("div", { class: "bb-controls" });
    this.scene = element("div", { class: "bb-scene" });
    this.dock = element("div", { class: "bb-dock" }, this.story, this.news, element("div", { class: "bb-choice" }, this.status, this.back, this.help), this.prompt, this.controls);
    this.root = element("div", { class: "bb-stage" }, this.scene, this.dock);
    ignoreDoubleClicks(this.root);
  }

  get hasFocus() {
    return this.root.contains(document.activeElement);
  }

  /** @param {(Node | string)[]} status @param {(Node | string)[]} prompt @param {Drawing | null} drawing @param {boolean} isOver */
  show(status, prompt, drawing, isOver) {
    const scrolled = [...this.scene.querySelectorAll("[data-scrolls]")].map((it) => [it.scrollLeft, it.scrollTop]);
    const lines = drawing?.story.slice(-MOST_LINES) ?? [];
    const items = lines.map(({ text, badge, isNew }) => element("li", isNew ? {} : { class: "bb-quiet" }, badge, text));
    this.status.replaceChildren(...status);
    this.status.toggleAttribute("data-over", isOver);
    this.root.classList.toggle("bb-over", isOver);
    this.help.hidden = !drawing;
    this.back.hidden ||= !drawing;
    this.story.hidden = !items.length;
    this.story.replaceChildren(element("ol", {}, ...items));
    this.news.textContent = lines.filter((it) => it.isNew).slice(-8).map((it) => it.text).join(" ");
    this.prompt.replaceChildren(...prompt);
    this.controls.replaceChildren(...(drawing?.controls ?? []));
    this.scene.replaceChildren(...(drawing?.table ?? []));
    this.scene.querySelectorAll("[data-scrolls]").forEach((it, place) => it.scrollTo(scrolled[place]?.[0] ?? 0, scrolled[place]?.[1] ?? 0));
    for (const it of this.controls.querySelectorAll("[data-may-overflow]")) {
      if (it.scrollHeight > it.clientHeight + 4) it.after(element("small", { class: "bb-more" }, "↓ Scroll these for more"));
    }
    const isNewsCut = items.some((it, place) => lines[place].isNew && it.getBoundingClientRect().top < this.story.getBoundingClientRect().top - 4);
    this.story.classList.toggle("bb-cut", isNewsCut);
  }

  /** Scrolls just enough to show the whole dock, and the board if the choice is on it. */
  bringIntoView() {
    const top = document.querySelector(".md-header")?.getBoundingClientRect().bottom ?? 0;
    const dock = this.dock.getBoundingClientRect();
    const stage = this.root.getBoundingClientRect();
    const isBeside = dock.width < stage.width - 40;
    const floor = innerHeight - (isBeside ? 0 : dock.height);
    const board = this.scene.querySelector("[data-in-view='choice']")?.getBoundingClientRect();
    if (board) scrollBy(0, Math.min(Math.max(board.bottom - floor, 0), board.top - top));
    const now = this.dock.getBoundingClientRect();
    scrollBy(0, Math.min(Math.max(now.bottom - innerHeight, 0), now.top - top));
  }

  /** Focus goes to the result and not to the rematch, so that one key too many does not skip it. @param {boolean} isOver */
  takeFocus(isOver) {
    const moves = "[data-move]:not([tabindex='-1'])";
    const control = this.scene.querySelector(`[data-in-view] ${moves}`) ?? this.controls.querySelector(`${moves}, [aria-pressed]`) ?? this.prompt.querySelector("button");
    /** @type {HTMLElement} */ ((!isOver && control) || this.status).focus({ preventScroll: true });
  }
}
