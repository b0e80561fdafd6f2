/**
 * Sorts a table's rows by one column: by number where the cells start with one, and by text otherwise.
 * @param {HTMLTableCellElement} heading
 */
function sortBy(heading) {
  const [top, ...rows] = heading.closest("table")?.rows ?? [];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const cell of top.cells) cell.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex].textContent ?? "");
    return sign * (parseFloat(a.replace("±", "")) - parseFloat(b.replace("±", "")) || a.localeCompare(b));
  });
  top.after(...rows);
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(heading.textContent || "remarks");
  button.addEventListener("click", () => sortBy(heading));
  heading.replaceChildren(button);
}
