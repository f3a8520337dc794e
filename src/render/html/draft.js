// The button that copies a suggested draft. This runs after page.js.

for (const toolbar of document.querySelectorAll(".whole-draft")) {
  const button = /** @type {HTMLButtonElement} */ (toolbar.querySelector("button"));
  const status = /** @type {HTMLElement} */ (toolbar.querySelector(".applied"));
  const address = toolbar.querySelector("a")?.getAttribute("href") ?? "";
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      // This fails for a draft that is not UTF-8, which the clipboard would change.
      await navigator.clipboard.writeText(decodeURIComponent(address.slice(address.indexOf(",") + 1)));
      status.textContent = "The whole draft is copied.";
    } catch {
      status.textContent = "This browser could not copy the draft. Save it instead.";
    }
  });
}
