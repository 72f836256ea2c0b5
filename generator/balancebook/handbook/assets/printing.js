// Prints one table by itself, under the game's name and its question.
for (const button of document.querySelectorAll(".bb-print")) {
  button.onclick = () => {
    const table = button.closest(".bb-table");
    const isAbove = (it) => it.compareDocumentPosition(table) & Node.DOCUMENT_POSITION_FOLLOWING;
    const nearest = (tag) => [...document.querySelectorAll(`article ${tag}`)].findLast(isAbove);
    const fold = table.closest("details")?.parentElement.closest("details") ?? table.closest("details");
    const sheet = Object.assign(document.createElement("div"), { className: "bb-printout md-typeset" });
    for (const part of [nearest("h1"), nearest("h2"), fold?.querySelector("summary"), table]) {
      if (part) sheet.append(part.cloneNode(true));
    }
    document.body.append(sheet);
    addEventListener("afterprint", () => sheet.remove(), { once: true });
    print();
  };
}
