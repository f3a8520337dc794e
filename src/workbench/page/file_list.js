// Shows the files with what each was taken for, the hosts, the filters in force, and what went wrong in reading.

import { element, fill, make } from "./dom.js";

/** @typedef {import("./inputs.js").State} State */

/** The style sheet shows this many entries, until the user asks for all. */
const SHOWN_AT_FIRST = 6;

/** @type {Record<string, [label: string, meaning: string]>} */
const ROLES = {
  traffic: ["Traffic", "Judge by the URLs in this file"],
  protect: ["Pages to protect", "Only make sure that its URLs stay crawlable"],
  live: ["Live", "This is the robots.txt on the site today"],
  draft: ["Draft", "This is the robots.txt to check before it ships"],
  previous: ["Old", "This robots.txt was live before the last deploy"],
};

/**
 * @param {string} text
 * @param {string} title
 * @param {Record<string, string>} data
 * @returns {HTMLElement}
 */
function button(text, title, data) {
  const made = Object.assign(make("button", text, "act"), { type: "button", title });
  Object.assign(made.dataset, data);
  return made;
}

/**
 * @param {import("./inputs.js").Entry} entry
 * @returns {HTMLElement}
 */
function itemOf(entry) {
  const id = String(entry.id);
  const item = make("li", "");
  item.append(make("b", entry.name), make("span", entry.about, "aside"));
  if (entry.roles.length > 0) {
    const roles = Object.assign(make("span", "", "roles"), { role: "group", ariaLabel: `Use ${entry.name} as` });
    for (const role of entry.roles) {
      roles.append(Object.assign(button(...ROLES[role], { id, role }), { ariaPressed: String(role === entry.role) }));
    }
    item.append(roles);
  }
  item.append(Object.assign(button("×", "Remove", { remove: id }), { ariaLabel: `Remove ${entry.name}` }));
  return item;
}

/**
 * @param {State} state
 * @returns {void}
 */
export function showEntries(state) {
  element("entries").replaceChildren(...state.entries.map(itemOf));
  const shown = element("entries").matches(".all") ? state.entries.length : SHOWN_AT_FIRST;
  const more = state.entries.length + state.unlisted - shown;
  element("all-entries").hidden = more <= 0;
  element("all-entries").textContent = `${more.toLocaleString("en-US")} more file${more === 1 ? "" : "s"}`;
  element("remove-all").hidden = state.entries.length <= SHOWN_AT_FIRST;
}

/**
 * @param {State} state
 * @returns {void}
 */
export function showFiles(state) {
  showEntries(state);
  element("inputs").classList.toggle("has-live", state.entries.some(({ role }) => role === "live"));
  fill("sources", state.sources);

  const { host } = state.settings;
  const hosts = state.hosts.includes(host) || host === "" ? state.hosts : [host, ...state.hosts];
  const choice = /** @type {HTMLSelectElement} */ (element("host-choice").querySelector("select"));
  choice.replaceChildren(new Option("All hosts together", ""), ...hosts.map((name) => new Option(name, name)));
  choice.value = host;
  element("host-choice").hidden = hosts.length < 2 && host === "";

  const filters = state.filters.map(({ phrase, fields }) => button(`Only ${phrase} ×`, "Lift this filter", { lift: fields.join(" ") }));
  element("filters").replaceChildren(...filters);

  element("interruption").hidden = state.interruption === null;
  element("interruption").firstElementChild?.replaceChildren(state.interruption ?? "");

  const nextStep = "Remove that file with its ×, or say under “Filters and options” how to read it.";
  const warnings = state.warnings.map((text) => {
    const line = make("p", text);
    line.prepend(make("span", "warning", "badge warning"));
    return line;
  });
  if (state.has_lost_files) warnings.unshift(make("p", "A reload keeps no logs or exports. Add those above again, or remove them with their ×.", "alert"));
  element("notices").replaceChildren(...state.failures.map((text) => make("p", `${text}\n${nextStep}`, "alert")), ...warnings);
}
