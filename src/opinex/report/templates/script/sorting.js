// Sorts a table by a column. An order is the column's number, from 1, with a minus for descending.

const tables = [...document.querySelectorAll("table[data-sort]")].map((table) => (
  { name: `sort-${table.dataset.sort}`, heads: [...table.tHead.rows[0].cells], body: table.tBodies[0], rows: [...table.tBodies[0].rows], order: 0 }
));
const collator = new Intl.Collator(undefined, { numeric: true });

function sortTable(table, order) {
  if (!table.heads[Math.abs(order) - 1]) order = 0;
  if (order === table.order) return;
  table.order = order;
  const column = Math.abs(order) - 1, sign = Math.sign(order);
  table.heads.forEach((head, index) => {
    if (index === column) head.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    else head.removeAttribute("aria-sort");
  });
  const compare = (...rows) => {
    const [a, b] = rows.map((row) => row.cells[column].dataset.value);
    // Empty cells stay last either way.
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return sign * (column ? a - b : collator.compare(a, b));
  };
  table.body.append(...(order ? [...table.rows].sort(compare) : table.rows));
}

// Names start from A and figures from the largest; a second click turns the order round.
function nextOrder(table, column) {
  if (Math.abs(table.order) === column) return -table.order;
  return column === 1 ? column : -column;
}
