// Shows the results for the sliders' values. They were all worked out when the page was built, so a
// move that leads to no result takes the other sliders to the nearest that has one.
for (const box of document.querySelectorAll(".bb-what-if")) {
  const { stops, cases, titles, keys } = JSON.parse(box.querySelector(":scope > script").textContent);
  const controls = [...box.querySelectorAll(".bb-sliders :is(input, select)")];
  const places = () => controls.map((control) => Number(control.value));
  const moveTo = (wanted) => controls.forEach((control, n) => (control.value = wanted[n]));
  const starts = places();
  const known = Object.keys(cases).map((key) => key.split(",").map(Number));
  const [results, note, reset] = [".bb-results", ".bb-case span", "button"].map((it) => box.querySelector(it));
  const picker = results.querySelector("select");

  const nearest = (wanted, held) => {
    const distance = (one) => one.reduce((sum, at, n) => sum + (at === wanted[n] ? 0 : 1000 + Math.abs(at - wanted[n])), 0);
    const open = known.filter((one) => held === undefined || one[held] === wanted[held]);
    return open.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  };

  const show = (wanted, held) => {
    const now = nearest(wanted, held);
    moveTo(now);
    controls.forEach((control, n) => {
      control.setAttribute("aria-valuetext", stops[n][now[n]]);
      if (control.nextElementSibling) control.nextElementSibling.textContent = stops[n][now[n]];
    });
    const found = cases[now];
    const moved = now.flatMap((at, n) => (at === wanted[n] ? [] : [`${titles[n]}: ${stops[n][at]}`]));
    const snapped = moved.length ? `To reach a result that was worked out, others moved too (${moved.join("; ")}). ` : "";
    note.textContent = snapped + found.note;
    reset.hidden = now.every((at, n) => at === starts[n]);
    const hasPanel = found.panel != null;
    results.querySelector(".bb-chart")?.classList.toggle("bb-absent", !hasPanel);
    if (picker && hasPanel) {
      picker.selectedIndex = found.panel;
      picker.onchange?.();
    }
    results.querySelectorAll(".bb-goals li").forEach((row, n) => {
      row.classList.toggle("bb-absent", !found.goals[n]);
      const [status, said, result] = found.goals[n] ?? [];
      const badge = row.querySelector(".bb-badge");
      for (const it of ["met", "missed", "inconclusive"]) badge.classList.toggle(`bb-${it}`, it === status);
      badge.textContent = said;
      row.querySelector(".bb-result b").textContent = result;
    });
  };

  // The address holds the values, so that they outlast a reload and can be shared.
  const remember = () => {
    const address = new URL(location.href);
    places().forEach((at, n) => (at === starts[n] ? address.searchParams.delete(keys[n]) : address.searchParams.set(keys[n], stops[n][at])));
    history.replaceState(history.state, "", address);
  };

  controls.forEach((control, n) => {
    control.oninput = () => show(places(), n);
    control.onchange = remember;
  });
  reset.onclick = () => {
    show(starts);
    remember();
  };
  const query = new URLSearchParams(location.search);
  const shared = keys.map((key, n) => stops[n].indexOf(query.get(key)));
  show(shared.map((at, n) => (at < 0 ? starts[n] : at)));
  if (shared.some((at) => at >= 0)) box.closest("details")?.toggleAttribute("open", true);
}
