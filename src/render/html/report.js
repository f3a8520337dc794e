// The file in report.html: its menu of crawlers, and the whole lists of a line's URLs. This runs after url_search.js,
// and also sets only text.

/** A list of URLs grows by this many rows at each click. */
const ROWS_AT_A_TIME = 200;

/**
 * @param {string} tag
 * @param {string} text
 * @param {string} [className]
 * @returns {HTMLElement}
 */
function textElement(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * Returns a table of the URLs in some of the page's lists, with a button for more as long as there are more.
 * @param {(list: DOMStringMap) => boolean} isWanted
 * @returns {HTMLElement}
 */
function urlTable(isWanted) {
  const urls = allListedUrls().filter((listed) => isWanted(listed.list));
  const all = [...new Set(urls.map((listed) => listed.list))].reduce((sum, list) => sum + Number(list.all), 0);
  const frame = /** @type {HTMLElement} */ (search.querySelector(".table")?.cloneNode(true));
  const body = /** @type {HTMLTableSectionElement} */ (frame.querySelector("tbody"));
  const status = textElement("p", "", "aside");
  const button = textElement("button", "Show more");
  const showMore = () => {
    body.append(...urls.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(rowOf));
    button.hidden = body.rows.length === urls.length;
    const rest = button.hidden && all > urls.length ? " This page has no room for the others. The report's CSV files have them." : "";
    status.textContent = `This list shows ${body.rows.length.toLocaleString("en-US")} of ${counted(all, "row")}.${rest}`;
  };
  button.addEventListener("click", showMore);
  body.replaceChildren();
  showMore();
  frame.append(status, button);
  frame.classList.add("some-columns", "whole-list");
  frame.hidden = urls.length === 0;
  return frame;
}

/**
 * Adds a button to a table of the first few URLs, which puts the whole list in its place.
 * @param {Element} part The element that holds the table.
 * @param {(list: DOMStringMap) => boolean} isWanted
 * @returns {void}
 */
function offerTheRest(part, isWanted) {
  const omitted = part.querySelector(".omitted");
  if (!omitted || ![...search.querySelectorAll("pre")].some((list) => isWanted(list.dataset))) return;
  const button = textElement("button", "List them all");
  button.addEventListener("click", () => {
    const table = Object.assign(urlTable(isWanted), { tabIndex: -1 });
    part.classList.add("some-columns");
    part.querySelector(".table")?.replaceWith(table);
    table.focus({ preventScroll: true });
  });
  omitted.append(button);
}

/**
 * Returns one crawler's figures for a line: its requests, its search visits and, if known, the newly blocked requests.
 * @param {HTMLElement} row
 * @param {string} choice
 * @returns {string[]}
 */
function figuresFor(row, choice) {
  const all = (row.dataset.figures ?? "").split(" ").map((entry) => entry.split(":"));
  return all.find(([reader]) => reader === choice)?.slice(1) ?? ["0", "0", ""];
}

/**
 * Fills an open rule with the figures and the URLs of the chosen crawler. The style sheet hides everyone's meanwhile.
 * @param {HTMLElement} row
 * @returns {void}
 */
function showDetails(row) {
  row.querySelector(".for-one")?.remove();
  const file = /** @type {HTMLElement} */ (row.closest(".file"));
  const choice = file.querySelector("select")?.selectedOptions[0];
  if (!choice?.value || !row.hasAttribute("open")) return;
  const [requests, , newlyBlocked] = figuresFor(row, choice.value);
  const verb = `${row.matches(".blocked") ? "blocks" : "allows"}${row.matches(".removed") ? ", in the live file," : ""}`;
  const newly = Number(newlyBlocked) > 0 ? ` Of those, the draft newly blocks ${Number(newlyBlocked).toLocaleString("en-US")}.` : "";
  const harm = row.querySelector("[data-harm]") ? " Choose “All crawlers” to see the pages that it puts at risk." : "";
  const figure = `${Number(requests).toLocaleString("en-US")} of its ${file.dataset.unit}`;
  const part = textElement("div", "", "for-one some-columns");
  part.append(
    textElement("p", `For ${choice.text}, this line ${verb} ${figure}.${newly}${harm}`),
    urlTable((list) => list.crawler === choice.text && [list.anchor, list.removed].includes(row.id)),
  );
  row.querySelector(".more")?.prepend(part);
}

/**
 * Shows the chosen crawler's figures on each line, and dims the groups that it does not read.
 * @param {HTMLElement} file
 * @returns {void}
 */
function showCrawler(file) {
  const choice = file.querySelector("select")?.selectedOptions[0];
  const label = file.querySelector(".of-crawler");
  if (!choice || !label) return;
  label.textContent = choice.value && `The figures in this file are for ${choice.text} only. It does not read the dimmed lines.`;
  file.classList.toggle("one-crawler", choice.value !== "");
  const groups = new Set((choice.dataset.groups ?? "").split(" ").filter(Boolean));
  const longest = (file.dataset.longest ?? "").split(" ").map(Number);
  for (const row of /** @type {NodeListOf<HTMLElement>} */ (file.querySelectorAll(".row"))) {
    row.classList.toggle("dim", choice.value !== "" && !groups.has(row.dataset.group ?? ""));
    const own = figuresFor(row, choice.value);
    row.querySelectorAll("summary .meter").forEach((meter, index) => {
      const [text, bar] = [meter.querySelector("b"), meter.querySelector("i")];
      if (!text || !bar) return;
      text.dataset.total ??= (text.textContent ?? "").replaceAll(",", "");
      const figure = Number(choice.value === "" ? text.dataset.total : own[index]);
      text.textContent = figure.toLocaleString("en-US");
      bar.style.width = `${(100 * figure) / (longest[index] || 1)}%`;
    });
    showDetails(row);
  }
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
for (const row of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("details.row"))) {
  row.addEventListener("toggle", () => showDetails(row));
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (row.querySelectorAll(".for-all"))) {
    const harm = part.dataset.harm;
    if (harm) offerTheRest(part, (list) => list.anchor === row.id && list.code === harm);
    else if (!part.matches(".some-columns")) offerTheRest(part, (list) => list.anchor === row.id && "crawler" in list);
  }
}
for (const section of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("section[data-code]"))) {
  offerTheRest(section, (list) => list.code === section.dataset.code);
}
addEventListener("hashchange", () => openTarget(location.hash));
// A link to the line that is the target already changes no hash.
addEventListener("click", ({ target }) => target instanceof HTMLAnchorElement && openTarget(target.hash));
openTarget(location.hash);
