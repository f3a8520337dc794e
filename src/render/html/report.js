// The menu of crawlers and the search of report.html. This runs after page.js, and also sets only text.

/** A search shows at most this many rows. */
const MOST_FOUND = 200;

/**
 * Shows the chosen crawler's figures on each line, and dims the groups that it does not read.
 * @param {HTMLElement} file
 * @returns {void}
 */
function showCrawler(file) {
  const choice = file.querySelector("select")?.selectedOptions[0];
  const label = file.querySelector(".of-crawler");
  if (!choice || !label) return;
  label.textContent = choice.value && `The figures beside the lines are for ${choice.text} only. It does not read the dimmed lines.`;
  const groups = new Set((choice.dataset.groups ?? "").split(" ").filter(Boolean));
  const longest = (file.dataset.longest ?? "").split(" ").map(Number);
  for (const row of /** @type {NodeListOf<HTMLElement>} */ (file.querySelectorAll(".row"))) {
    row.classList.toggle("dim", choice.value !== "" && !groups.has(row.dataset.group ?? ""));
    const figures = (row.dataset.figures ?? "").split(" ").map((entry) => entry.split(":"));
    const own = figures.find(([reader]) => reader === choice.value);
    row.querySelectorAll("summary .meter").forEach((meter, index) => {
      const [text, bar] = [meter.querySelector("b"), meter.querySelector("i")];
      if (!text || !bar) return;
      text.dataset.total ??= (text.textContent ?? "").replaceAll(",", "");
      const figure = Number(choice.value === "" ? text.dataset.total : (own?.[index + 1] ?? 0));
      text.textContent = figure.toLocaleString("en-US");
      bar.style.width = `${(100 * figure) / (longest[index] || 1)}%`;
    });
  }
}

/** @typedef {{url: string, figure: string, text: string, list: DOMStringMap}} Entry */

const search = /** @type {HTMLElement} */ (document.getElementById("search"));
const searchBox = /** @type {HTMLInputElement} */ (search.querySelector("input"));
/** @type {Entry[] | undefined} */
let entries;

/** @returns {Entry[]} */
function allEntries() {
  entries ??= [...search.querySelectorAll("pre")].flatMap((list) =>
    (list.textContent ?? "").split("\n").filter(Boolean).map((line) => {
      const [url, figure] = line.split(" ");
      return { url, figure, text: folded(url), list: list.dataset };
    }),
  );
  return entries;
}

/**
 * @param {Entry} entry
 * @returns {HTMLTableRowElement}
 */
function rowOf({ url, figure, list }) {
  const row = document.createElement("tr");
  row.insertCell().append(Object.assign(document.createElement("code"), { textContent: url }));
  row.insertCell().append(list.what ?? "");
  const line = Object.assign(row.insertCell(), { className: "n" });
  line.dataset.name = "Line";
  if (list.anchor) line.append(Object.assign(document.createElement("a"), { href: `#${list.anchor}`, textContent: list.line }));
  else line.textContent = list.line ?? "";
  row.insertCell().textContent = figure && list.figure ? `${list.figure}: ${figure}` : "";
  return row;
}

/**
 * @param {Entry[]} found
 * @param {string} summary
 * @returns {void}
 */
function showFound(found, summary) {
  const cut = found.length > MOST_FOUND ? ` The first ${MOST_FOUND} are shown; type more to narrow them down.` : "";
  /** @type {HTMLElement} */ (search.querySelector(".applied")).textContent = summary + cut;
  /** @type {HTMLElement} */ (search.querySelector(".table")).hidden = found.length === 0;
  search.querySelector("tbody")?.replaceChildren(...found.slice(0, MOST_FOUND).map(rowOf));
}

/**
 * Searches for what was typed. A page is listed without a campaign's parameters, or with its values masked, so a URL
 * that finds nothing is tried again without its query.
 * @returns {void}
 */
function findTyped() {
  const typed = searchBox.value.trim();
  const needle = needleOf(typed);
  const matching = (/** @type {string} */ text) => (text ? allEntries().filter((entry) => entry.text.includes(text)) : []);
  let found = matching(needle);
  let summary = `Rows that match “${typed}”: ${found.length.toLocaleString("en-US")}.`;
  const stem = needle.split("?")[0];
  if (found.length === 0 && stem !== needle) {
    found = matching(stem);
    summary = `No row matches all of “${typed}”. These match its part before the “?”, and its own verdict may differ.`;
  }
  if (found.length === 0) {
    summary = needle && `No row matches “${typed}”. That does not mean that it is safe: this page lists only URLs that were in the input, and for which something changes. To judge any URL, use “robolog test” or “robolog ui”.`;
  }
  const isExact = (/** @type {Entry} */ entry) => Number(entry.text.slice(entry.text.indexOf("/")) === needle);
  showFound(found.sort((a, b) => isExact(b) - isExact(a)), summary);
}

/**
 * Lets a table of the top URLs of one harm list the others too.
 * @param {HTMLElement} section
 * @returns {void}
 */
function offerTheRest(section) {
  const button = Object.assign(document.createElement("button"), { textContent: "List them" });
  button.addEventListener("click", () => {
    searchBox.value = "";
    const found = allEntries().filter((entry) => entry.list.code === section.dataset.code);
    showFound(found, `${section.querySelector("h2")?.textContent}: ${found.length.toLocaleString("en-US")} on this page.`);
    search.scrollIntoView();
  });
  section.querySelector(".omitted")?.append(button);
}

/**
 * @param {string} hash
 * @returns {void}
 */
function openTarget(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

for (const file of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".file"))) {
  const select = file.querySelector("select");
  select?.addEventListener("change", () => showCrawler(file));
  select?.parentElement?.removeAttribute("hidden");
  // After Back or a reload, the browser restores a control's value, and sends no event for it.
  addEventListener("pageshow", () => setTimeout(showCrawler, 0, file));
}
search.hidden = false;
searchBox.addEventListener("input", findTyped);
addEventListener("pageshow", () => setTimeout(() => searchBox.value && findTyped()));
for (const section of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("section[data-code]"))) offerTheRest(section);
addEventListener("hashchange", () => openTarget(location.hash));
// A link to the line that is the target already changes no hash.
addEventListener("click", ({ target }) => target instanceof HTMLAnchorElement && openTarget(target.hash));
openTarget(location.hash);
