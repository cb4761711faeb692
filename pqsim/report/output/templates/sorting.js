// A click on a heading sorts its table, a second reverses it, and a third brings back the order it came in.
const words = new Intl.Collator("en", { numeric: true });

function compare(a, b, sign) {
  // Quantities come before words, and words before blanks, whichever way the rest goes.
  const kind = (cell) => ("v" in cell.dataset ? 0 : cell.textContent ? 1 : 2);
  const difference = kind(a) ? words.compare(a.textContent, b.textContent) : a.dataset.v - b.dataset.v;
  return kind(a) - kind(b) || sign * difference;
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows];
  const headings = rows.length > 1 ? [...table.tHead.rows[0].cells] : [];
  headings.forEach((heading, column) => {
    // Not a button, which Chromium leaves blank where it repeats the headings on a printed page.
    heading.tabIndex = 0;
    heading.addEventListener("keydown", (event) => event.key === "Enter" && heading.click());
    heading.addEventListener("click", () => {
      const order = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      const sorted = [...rows];
      if (order) {
        heading.setAttribute("aria-sort", order);
        sorted.sort((a, b) => compare(a.cells[column], b.cells[column], order === "ascending" ? 1 : -1));
      }
      table.tBodies[0].append(...sorted);
    });
  });
}
