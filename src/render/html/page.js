// Sorting and filtering for the tables of every page. A page is complete without it.
// It only ever moves nodes and sets text, so nothing from a log can become markup here.

/** Tables with more rows than this get a filter. */
const FILTER_ABOVE = 8;

/**
 * Returns text as a search compares it: decoded, and in lower case. An encoded `&` stays, as it ends no parameter.
 * @param {string} text
 * @returns {string}
 */
function folded(text) {
  /** @type {(escapes: string) => string} */
  const decode = (escapes) => new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => Number.parseInt(hex, 16)));
  return text.replace(/(%(?!26)[0-9a-f]{2})+/gi, decode).replaceAll("+", " ").toLowerCase();
}

/**
 * Splits what was typed into its host, which is empty unless it is a whole URL, and the text to look for in paths.
 * @param {string} typed
 * @returns {{host: string, path: string}}
 */
function partsOfTyped(typed) {
  const text = typed.trim();
  const url = /^(?:[a-z]+:\/\/([^/?#]*)|([\w-]+(?:\.[\w-]+)+(?::\d+)?)(?=\/))([^#]*)/i.exec(text);
  if (!url) return { host: "", path: folded(text.replace(/^(\/[^#]*)#.*/, "$1")) };
  // A link gives an empty host where `new URL` would throw, and a forwarded page may meet a browser without `URL.parse`.
  const host = Object.assign(document.createElement("a"), { href: `https://${url[1] ?? url[2]}` }).hostname;
  return { host, path: folded(url[3].startsWith("/") ? url[3] : `/${url[3]}`) };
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
 * Makes a heading sort its column. It uses no button element, as Chromium omits those when it repeats a heading in print.
 * @param {HTMLTableSectionElement} body
 * @param {HTMLTableCellElement} header
 * @returns {void}
 */
function addSorting(body, header) {
  const control = Object.assign(document.createElement("span"), { tabIndex: 0 });
  control.setAttribute("role", "button");
  control.append(...header.childNodes);
  control.addEventListener("click", () => sortBy(body, header));
  control.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    control.click();
  });
  header.append(control);
}

/**
 * Adds a filter to a table, with a sentence that says when it applies, on paper too.
 * @param {Element} frame
 * @param {HTMLTableSectionElement} body
 * @returns {void}
 */
function addFilter(frame, body) {
  const filter = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter", autocomplete: "off" });
  filter.setAttribute("aria-label", "Filter the table");
  const label = Object.assign(document.createElement("p"), { className: "applied" });
  label.setAttribute("role", "status");
  filter.addEventListener("input", () => {
    const needle = partsOfTyped(filter.value).path;
    const rows = [...body.rows];
    for (const row of rows) row.hidden = ![...row.cells].some((cell) => folded(cell.textContent ?? "").includes(needle));
    const shown = rows.filter((row) => !row.hidden).length;
    const rest = frame.querySelector(".omitted") ? " The rows that this table leaves out were not searched." : "";
    label.textContent = needle && `Filtered by “${filter.value.trim()}”: ${shown} of ${rows.length} rows.${rest}`;
  });
  frame.prepend(filter, label);
}

/**
 * Adds sorting and filters. A table of only the first few URLs gets no filter, as that would miss the other URLs.
 * @param {ParentNode} root
 * @returns {void}
 */
function enhanceTables(root) {
  for (const frame of root.querySelectorAll(".table")) {
    const body = frame.querySelector("tbody");
    if (!body || body.rows.length < 2) continue;
    for (const header of frame.querySelectorAll("th")) addSorting(body, header);
    if (body.rows.length > FILTER_ABOVE && !frame.closest(".more, [data-code], #search, #found")) addFilter(frame, body);
  }
}

enhanceTables(document);
