// Sorts a table by the column whose heading is pressed. Pressing it again turns the order round.
(function () {
  "use strict";
  function keyOf(cell, isNumber) {
    const text = cell.firstChild?.textContent.trim() ?? "";
    if (!isNumber) return text || null;
    const digits = text.replaceAll(",", "").replace("−", "-").match(/-?\d+(\.\d+)?/);
    return digits && Number(digits[0]);
  }

  function sort(table, heading) {
    const isNumber = heading.style.textAlign === "right";
    const before = heading.getAttribute("aria-sort");
    const isRising = before ? before === "descending" : !isNumber;
    for (const it of table.tHead.rows[0].cells) it.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", isRising ? "ascending" : "descending");
    const keyed = [...table.tBodies[0].rows].map((row) => ({ row, key: keyOf(row.cells[heading.cellIndex], isNumber) }));
    const order = (a, b) => (isNumber ? a.key - b.key : a.key.localeCompare(b.key, undefined, { numeric: true }));
    const filled = keyed.filter((it) => it.key !== null).sort((a, b) => (isRising ? order(a, b) : order(b, a)));
    table.tBodies[0].prepend(...filled.map((it) => it.row));
  }

  for (const heading of document.querySelectorAll(".bb-sortable th")) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    button.onclick = () => sort(heading.closest("table"), heading);
    heading.append(button);
  }
})();
