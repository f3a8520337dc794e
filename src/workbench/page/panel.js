// A part of the page that one kind of request fills.

import { element, fill, make, messageOf } from "./dom.js";
import { draft } from "./saving.js";
import { ask } from "./transport.js";

/** Only the answer to a panel's latest request is ever shown. */
export class Panel {
  /**
   * @param {string} call The request that fills it.
   * @param {string[]} ids Its elements. The first shows any failure.
   */
  constructor(call, ids) {
    this.call = call;
    this.ids = ids;
    this.request = new AbortController();
    this.isStale = true;
    /** Whether it is out of date, and nothing has been asked to mend that. */
    this.isDue = true;
  }

  /**
   * Its buttons are switched off too, as their edits fit only the text that they came for.
   * @param {boolean} isStale
   * @returns {void}
   */
  mark(isStale) {
    this.isStale = isStale;
    for (const id of this.ids) {
      element(id).classList.toggle("stale", isStale);
      element(id).setAttribute("aria-busy", String(isStale));
      if (element(id) instanceof HTMLFieldSetElement) element(id).toggleAttribute("disabled", isStale);
    }
  }

  /**
   * Aborting a request also stops the work on it.
   * @returns {void}
   */
  outdate() {
    this.request.abort();
    this.request = new AbortController();
    this.isDue = true;
    this.mark(true);
  }

  /**
   * Empties it. It stays due, so it is filled when it is next wanted.
   * @returns {void}
   */
  clear() {
    this.outdate();
    for (const id of this.ids) fill(id, "");
    this.mark(false);
  }

  /**
   * A failure takes the place of the panel's content, so that no old figure passes for the answer.
   * @param {object} about What the request asks about, beside the draft.
   * @param {number} pause Milliseconds to wait first, in which a newer request can take its place.
   * @returns {Promise<"shown" | "failed" | "outdated">}
   */
  async ask(about, pause) {
    this.outdate();
    this.isDue = false;
    const { signal } = this.request;
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      /** @type {string | Record<string, string>} */
      const answer = await ask(this.call, { ...draft(), ...about }, signal);
      if (signal.aborted) return "outdated";
      for (const id of this.ids) fill(id, typeof answer === "string" ? answer : answer[id]);
      this.mark(false);
      return "shown";
    } catch (error) {
      if (signal.aborted) return "outdated";
      this.clear();
      element(this.ids[0]).append(make("p", messageOf(error), "alert"));
      return "failed";
    }
  }
}
