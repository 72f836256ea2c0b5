// Plays a game to its end by touching what is on the screen. It gives what a player could not have seen.
(seed) => {
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isOnTop = (it, share = 0.5) => {
    const { x, y, width, height } = it.getBoundingClientRect();
    return it.contains(document.elementFromPoint(x + width / 2, y + height * share));
  };
  const troubles = new Set();
  let moves = 0;
  for (; !document.querySelector("[data-over]") && moves < 3000; moves++) {
    const touchable = all("[data-move], [aria-pressed]:enabled, .bb-prompt button").filter((it) => it.closest(".bb-stage"));
    const inView = touchable.filter((it) => isOnTop(it));
    if (!inView.length) return { moves, troubles: ["no option is in view"] };
    const options = (among) => new Set(among.map((it) => it.dataset.move)).size;
    if (options(inView) < options(touchable) && !document.querySelector(".bb-more")) troubles.add("an option is out of view, with no sign");
    if (!all(".bb-story li").slice(-1).every((it) => isOnTop(it, 0.9))) troubles.add("the last move is out of view");
    if (!all(".bb-hand .bb-card").slice(0, document.querySelector(".bb-more") ? 1 : 99).every((it) => isOnTop(it, 0.3))) troubles.add("the hand is out of view");
    if (document.documentElement.scrollWidth > innerWidth) troubles.add("the page is too wide");
    const code = /\+=|==|→|\w\(\w*\)|\b[a-z]+_[a-z]+\b|undefined|NaN|\bnull\b/.exec(document.querySelector(".bb-stage").innerText);
    if (code) troubles.add(`it shows ${code[0]}`);
    inView[random(inView.length)].click();
  }
  if (!document.querySelector("[data-over]") || !isOnTop(document.querySelector("[data-over]"))) troubles.add("the result is out of view");
  return { moves, troubles: [...troubles] };
};
