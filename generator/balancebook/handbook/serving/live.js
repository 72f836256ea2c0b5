// Under `serve`: reloads the page after each build, and shows any mistakes and the work in hand over it.
(function () {
  "use strict";
  const { build, status } = document.currentScript.dataset;
  const box = Object.assign(document.createElement("div"), { id: "bb-mistakes", hidden: true, role: "alert" });
  box.style.cssText = `position: fixed; inset: auto 0 0; z-index: 99; max-height: 50vh; overflow: auto; padding: 1em;
    border-top: 4px solid #b23c00; background: #fff4ee; color: #14171c; font: 15px/1.5 sans-serif;
    white-space: pre-wrap; overflow-wrap: anywhere`;
  const work = Object.assign(document.createElement("div"), { id: "bb-working", hidden: true });
  work.style.cssText = `position: fixed; inset: auto 0 0; z-index: 98; padding: 0.4em 1em; background: #14171c; color: #fff;
    font: 13px/1.4 sans-serif; pointer-events: none`;
  document.body.append(work, box);

  function show(heading, lines) {
    const text = [heading, ...lines].join("\n\n");
    box.hidden = !lines.length;
    if (box.textContent !== text) box.textContent = text;
  }

  async function look() {
    try {
      const now = await (await fetch(status)).json();
      if (now.build !== build) return location.reload();
      work.hidden = !now.working;
      work.textContent = now.working;
      show("There is a mistake. Until it is mended, what it touches stays as it last was.", now.mistakes);
    } catch {
      show("This page may be out of date.", ["Balancebook is no longer serving it."]);
    }
    setTimeout(look, 500);
  }
  look();
})();
