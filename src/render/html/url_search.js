// "Find a URL" in report.html, which looks through the lists of URLs that the page holds. This runs after page.js, and
// also sets only text.

/** A search shows at most this many rows. */
const MOST_FOUND = 200;

/**
 * @typedef {object} ListedUrl
 * @property {string} url The URL as the page shows it.
 * @property {string} host It is empty if the report does not tell hosts apart.
 * @property {string} path The path and query, as a search compares them.
 * @property {string} figure
 * @property {DOMStringMap} list What happens to the URL, and by which line.
 */

const search = /** @type {HTMLElement} */ (document.getElementById("search"));
const searchBox = /** @type {HTMLInputElement} */ (search.querySelector("input"));
/** @type {ListedUrl[] | undefined} */
let listedUrls;

/** @returns {ListedUrl[]} */
function allListedUrls() {
  listedUrls ??= [...search.querySelectorAll("pre")].flatMap((list) =>
    (list.textContent ?? "").split("\n").filter(Boolean).map((line) => {
      const [url, figure] = line.split(" ");
      const start = Math.max(url.indexOf("/"), 0);
      return { url, host: url.slice(0, start), path: folded(url.slice(start)), figure, list: list.dataset };
    }),
  );
  return listedUrls;
}

/**
 * Returns whether a listed path may be the typed one with its private parts masked. A `*` stands for one value of the
 * query, or for a part of one folder's name.
 * @param {string} listed
 * @param {string} typed
 * @returns {boolean}
 */
function isMaskOf(listed, typed) {
  if (!listed.includes("*")) return false;
  /** @type {(path: string) => string[]} */
  const partsOf = (path) => {
    const [stem, ...query] = path.split("?");
    return [...stem.split("/"), "?", ...query.join("?").split("&")];
  };
  const [masks, parts] = [partsOf(listed), partsOf(typed)];
  /** @type {(mask: string, index: number) => boolean} */
  const fits = (mask, index) => {
    const pieces = mask.split("*");
    return pieces.length === 1 ? mask === parts[index] : parts[index].startsWith(pieces[0]) && parts[index].endsWith(pieces.at(-1) ?? "");
  };
  return masks.length === parts.length && masks.every(fits);
}

/**
 * @param {ListedUrl} listed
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
 * @param {number} value
 * @param {string} noun
 * @returns {string}
 */
function counted(value, noun) {
  return `${value.toLocaleString("en-US")} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * Returns the rows for a path, the best first, and a sentence that says how well they match.
 * @param {ListedUrl[]} candidates
 * @param {string} path
 * @returns {[ListedUrl[], string]}
 */
function bestMatches(candidates, path) {
  const same = candidates.filter((listed) => listed.path === path);
  const masked = same.length > 0 ? [] : candidates.filter((listed) => isMaskOf(listed.path, path));
  const longer = candidates.filter((listed) => listed.path !== path && listed.path.includes(path));
  const others = longer.length > 0 ? ` Other URLs that contain it follow, in ${counted(longer.length, "row")}.` : "";
  if (same.length > 0) return [[...same, ...longer], `This URL has ${counted(same.length, "row")}.${others}`];
  if (masked.length > 0) {
    return [[...masked, ...longer], `This URL may be private, so it may be the one that is listed with * in place of its values.${others}`];
  }
  const unlisted = path.startsWith("/") ? " No row is for exactly this URL, which does not mean that it is safe." : "";
  if (longer.length > 0) return [longer, `URLs that contain it have ${counted(longer.length, "row")}.${unlisted}`];
  // A page is listed without the parameters of a campaign.
  const stem = path.split("?")[0];
  const plain = candidates.filter((listed) => stem !== path && listed.path === stem);
  return [plain, plain.length > 0 ? "This URL is not listed, but its part before the “?” is. A rule may treat the two differently." : ""];
}

/**
 * Returns the rows for what was typed, and what to say about them.
 * @param {string} typed
 * @returns {[ListedUrl[], string]}
 */
function find(typed) {
  const { host, path } = partsOfTyped(typed);
  const hosts = (search.dataset.hosts ?? "").split(" ").filter(Boolean);
  /** @type {(listed: ListedUrl) => boolean} */
  const isOnTheHost = (listed) => host === "" || listed.host === host || (listed.host === "" && (hosts.length === 0 || hosts.includes(host)));
  const [found, summary] = bestMatches(allListedUrls().filter(isOnTheHost), path);
  if (found.length > 0) return [found, `You searched for “${typed}”. ${summary}`];

  const why = "cut" in search.dataset ? "It may be among the URLs that this page has no room for" : "The input may lack it, or the live file may block it already";
  const unknown = `This page does not list “${typed}”, which does not mean that it is safe. ${why}.`;
  const [elsewhere] = bestMatches(allListedUrls(), path);
  return [elsewhere, elsewhere.length > 0 ? `${unknown} The rows below are not for ${host}, but for the same path on another host.` : unknown];
}

/** @returns {void} */
function showTyped() {
  const typed = searchBox.value.trim();
  const [found, summary] = typed === "" ? [[], ""] : find(typed);
  const cut = found.length > MOST_FOUND ? ` The first ${MOST_FOUND} rows are shown. Type more to narrow them down.` : "";
  /** @type {HTMLElement} */ (search.querySelector(".applied")).textContent = summary + cut;
  /** @type {HTMLElement} */ (search.querySelector(".table")).hidden = found.length === 0;
  search.querySelector("tbody")?.replaceChildren(...found.slice(0, MOST_FOUND).map(rowOf));
}

search.hidden = false;
searchBox.addEventListener("input", showTyped);
// After Back or a reload, the browser restores a control's value, and sends no event for it.
addEventListener("pageshow", () => setTimeout(showTyped));
