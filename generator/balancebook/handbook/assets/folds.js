// Keeps folds open across a reload or Back, so that the reader's place stays where it was.
(function () {
  "use strict";
  const folds = [...document.querySelectorAll("details.bb-fold")];
  for (const position of history.state?.openFolds ?? []) folds[position]?.toggleAttribute("open", true);
  const remember = () => history.replaceState({ ...history.state, openFolds: folds.flatMap((it, position) => (it.open ? [position] : [])) }, "");
  for (const fold of folds) fold.addEventListener("toggle", remember);
  // A link to a heading starts a new entry in the history, which has no state yet.
  addEventListener("hashchange", () => folds.some((it) => it.open) && !history.state?.openFolds && remember());

  // A goal links to a chart, which may be in a fold. A finding links to a heading, whose fold has its evidence.
  function reveal(hash, isEvidence) {
    const target = document.getElementById(decodeURIComponent(hash.slice(1)));
    for (let it = target; it; it = it.parentElement) if (it.matches("details")) it.open = true;
    if (!isEvidence || !target?.matches("h2, h3, h4")) return;
    let part = target;
    while (part && part.tagName !== "SECTION") part = part.nextElementSibling;
    for (const depth of ["details", "details details[id]"]) part?.querySelector(depth)?.toggleAttribute("open", true);
  }
  for (const link of document.querySelectorAll("a.bb-evidence")) link.addEventListener("click", () => reveal(link.hash, true));
  if (!history.state?.openFolds) reveal(location.hash, false);

  // The theme leaves its search dialog without a name.
  document.querySelector(".md-search")?.setAttribute("aria-label", "Search");

  // A table that scrolls sideways must be within reach of the keyboard.
  addEventListener("load", () => {
    for (const box of document.querySelectorAll(".md-typeset__scrollwrap, .bb-board, .bb-log, .bb-walkthrough > ol")) box.tabIndex = 0;
  });
})();
