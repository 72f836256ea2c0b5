// Shows the results for the sliders' values. They were all worked out when the page was built.
for (const box of document.querySelectorAll(".bb-what-if")) {
  const { stops, cases } = JSON.parse(box.querySelector(":scope > script").textContent);
  const controls = [...box.querySelectorAll(".bb-sliders :is(input, select)")];
  const starts = controls.map((control) => control.value);
  const [results, note, reset] = [".bb-results", ".bb-case span", "button"].map((it) => box.querySelector(it));
  const picker = results.querySelector("select");

  const show = () => {
    controls.forEach((control, n) => {
      control.setAttribute("aria-valuetext", stops[n][control.value]);
      if (control.nextElementSibling) control.nextElementSibling.textContent = stops[n][control.value];
    });
    const found = cases[controls.map((control) => control.value)];
    note.textContent = found?.note ?? "That was not worked out. Move a slider back toward where it began.";
    reset.hidden = controls.every((control, n) => control.value === starts[n]);
    const hasPanel = found?.panel != null;
    results.querySelector(".bb-chart")?.classList.toggle("bb-absent", !hasPanel);
    if (picker && hasPanel) {
      picker.selectedIndex = found.panel;
      picker.onchange?.();
    }
    results.querySelectorAll(".bb-goals li").forEach((row, n) => {
      row.classList.toggle("bb-absent", !found?.goals[n]);
      const [status, said, result] = found?.goals[n] ?? [];
      const badge = row.querySelector(".bb-badge");
      for (const it of ["met", "missed", "inconclusive"]) badge.classList.toggle(`bb-${it}`, it === status);
      badge.textContent = said;
      row.querySelector(".bb-result b").textContent = result;
    });
  };

  for (const control of controls) control.oninput = show;
  reset.onclick = () => {
    controls.forEach((control, n) => (control.value = starts[n]));
    show();
  };
  show();
}
