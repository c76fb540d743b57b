// The click handler of a comparison's view, which is `this`. One move a side is open, and the matrix marks both.
const lists = [...this.querySelectorAll(".gt-list")], table = this.querySelector(".gt-matrix table");
const summary = event.target.closest("summary"), cell = event.target.closest(".gt-matrix :is(td, th)");
if (!summary && !cell) return;
event.preventDefault();

// The matrix's first row and column are headings, and its last are margins, which match no move.
const places = cell ? [cell.parentElement.rowIndex - 1, cell.cellIndex - 1] : [];
lists.forEach((list, side) => {
  const chosen = list.contains(summary) ? summary.parentElement : list.querySelector(`[data-place="${places[side]}"]`);
  if (!chosen) return;
  for (const move of list.children) move.open = move === chosen;
  if (cell) list.scrollTop += chosen.getBoundingClientRect().top - list.getBoundingClientRect().top;
  this.querySelector(".gt-chosen").children[side].replaceChildren(chosen.querySelector(".gt-words").cloneNode(true));
});

const [row, col] = lists.map(list => Number(list.querySelector("[open]").dataset.place) + 1);
for (const each of table.querySelectorAll("td, th")) {
  each.classList.toggle("gt-row", each.parentElement.rowIndex === row);
  each.classList.toggle("gt-col", each.cellIndex === col);
}
