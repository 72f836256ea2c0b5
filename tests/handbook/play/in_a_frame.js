// Plays by link in a frame, for a browser that Playwright cannot drive. Each person has storage of their own.
async (site, recorded) => {
  const frame = document.querySelector("iframe");
  const find = (selector) => frame.contentDocument.querySelector(selector);
  const press = (text) => [...frame.contentDocument.querySelectorAll("button")].find((it) => it.textContent.startsWith(text))?.click();
  const load = (src) => new Promise((onload) => Object.assign(frame, { onload, src }));
  const stores = { Ann: {}, Bo: {}, earlier: recorded.stored };
  let person = "";
  const open = async (who, address) => {
    await load("about:blank");
    if (person) stores[person] = { ...localStorage };
    localStorage.clear();
    Object.assign(localStorage, stores[(person = who)]);
    await load(address);
  };
  const found = { statuses: [], boards: [], released: [] };

  await open("Ann", `${site}play/hands/duel/`);
  const seat = frame.contentDocument.querySelectorAll("[aria-label='Played by']")[1];
  seat.value = "link";
  seat.dispatchEvent(new Event("change"));
  const before = find(".bb-stage").textContent;
  find("[data-move]").click();
  await new Promise((done) => {
    frame.contentWindow.addEventListener("hashchange", () => setTimeout(done), { once: true });
    frame.contentWindow.history.back();
  });
  found.goesBack = find(".bb-stage").textContent === before;
  for (let turn = 0; !find("[data-over]") && turn < 50; turn++) {
    while (find("[data-move]")) find("[data-move]").click();
    await open(turn % 2 ? "Ann" : "Bo", find("[aria-label='The link to this game']").value);
    found.statuses.push(find(".bb-status").textContent);
    press("I am Player 2");
  }
  const last = frame.contentWindow.location.href;
  for (const who of ["Ann", "Bo"]) {
    await open(who, last);
    found.boards.push([...frame.contentDocument.querySelectorAll(".bb-tally td")].map((it) => Number(it.textContent)));
  }
  await open("Ann", last.slice(0, -5));
  found.damaged = find(".bb-status").textContent;

  for (const { link } of recorded.links.filter((it) => !it.case)) {
    await open("earlier", site + link);
    found.released.push(find(".bb-status").textContent);
  }
  await open("earlier", `${site}play/hands/duel/`);
  found.earlierBoards = [...frame.contentDocument.querySelectorAll(".bb-tally tr > *")].map((it) => it.textContent);
  return found;
};
