// The page is complete without this script, which adds the crawler control, sorting and filtering.
// It only ever moves nodes and sets text, so nothing from a log can become markup here.

/** Tables with more rows than this get a filter. */
const FILTER_ABOVE = 8;

/**
 * Shows one crawler's figures on each line, and dims the groups that it does not read.
 * @param {HTMLElement} file
 * @param {HTMLOptionElement} choice
 * @returns {void}
 */
function showCrawler(file, choice) {
  const groups = new Set((choice.dataset.groups ?? "").split(" ").filter(Boolean));
  const longest = (file.dataset.longest ?? "").split(" ").map(Number);
  for (const row of /** @type {NodeListOf<HTMLElement>} */ (file.querySelectorAll(".row"))) {
    row.classList.toggle("dim", choice.value !== "" && !groups.has(row.dataset.group ?? ""));
    const figures = (row.dataset.figures ?? "").split(" ").map((entry) => entry.split(":"));
    const own = figures.find(([reader]) => reader === choice.value);
    row.querySelectorAll("summary .meter").forEach((meter, index) => {
      const [label, bar] = [meter.querySelector("b"), meter.querySelector("i")];
      if (!label || !bar) return;
      label.dataset.total ??= (label.textContent ?? "").replaceAll(",", "");
      const figure = Number(choice.value === "" ? label.dataset.total : (own?.[index + 1] ?? 0));
      label.textContent = figure.toLocaleString("en-US");
      bar.style.width = `${(100 * figure) / (longest[index] || 1)}%`;
    });
  }
}

/**
 * Sorts by a column: numbers largest first, text from A, and the other way at the next click.
 * @param {HTMLTableSectionElement} body
 * @param {HTMLTableCellElement} header
 * @returns {void}
 */
function sortBy(body, header) {
  const isNumeric = header.classList.contains("n");
  const current = header.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : isNumeric;
  for (const other of header.parentElement?.children ?? []) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  /** @type {(a: HTMLTableRowElement, b: HTMLTableRowElement) => number} */
  const compare = (a, b) => {
    const [left, right] = [a.cells[header.cellIndex], b.cells[header.cellIndex]];
    return isNumeric
      ? Number(left.dataset.value ?? -1) - Number(right.dataset.value ?? -1)
      : (left.textContent ?? "").localeCompare(right.textContent ?? "");
  };
  body.append(...[...body.rows].sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
}

/**
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function enhance(table) {
  const body = table.tBodies[0];
  if (body.rows.length < 2) return;
  for (const header of table.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sortBy(body, header));
    header.append(button);
  }
  if (body.rows.length <= FILTER_ABOVE) return;
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter" });
  filter.setAttribute("aria-label", "Filter the table");
  filter.addEventListener("input", () => {
    for (const row of body.rows) row.hidden = !row.textContent?.toLowerCase().includes(filter.value.toLowerCase());
  });
  table.closest(".table")?.prepend(filter);
}

/** @returns {void} */
function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

for (const file of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".file"))) {
  const select = file.querySelector("select");
  select?.addEventListener("change", () => showCrawler(file, select.selectedOptions[0]));
  select?.parentElement?.removeAttribute("hidden");
}
for (const table of document.querySelectorAll("table")) enhance(table);
addEventListener("hashchange", openTarget);
if (location.hash) openTarget();
