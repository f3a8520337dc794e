// Starts the workbench.

import { attempt, element } from "./dom.js";
import { look } from "./inputs.js";
import { restore } from "./saving.js";
import { get } from "./server.js";

attempt(async () => {
  /** @type {{text: string | null, version: string, file: import("./saving.js").FileState | null, crawlers: string[], formats: string[]}} */
  const opening = await get("opening");
  element("crawler-names").append(...opening.crawlers.map((name) => new Option(name)));
  element("format-names").append(...opening.formats.map((name) => new Option(name)));
  await look((state) => restore({ text: opening.text ?? state.untouched_text ?? "", version: opening.version }, opening.file));
});
