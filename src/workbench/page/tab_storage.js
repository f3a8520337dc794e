// What a tab keeps through a reload. A browser may forbid that or have no room for it, and then nothing is kept.

/**
 * The page's path holds the server's secret, so what an earlier run on this port left is not taken for this one's.
 * @param {string} name
 * @returns {string}
 */
function keyOf(name) {
  return `${location.pathname} ${name}`;
}

/**
 * @param {string} name
 * @returns {string | null}
 */
export function readFromTab(name) {
  try {
    return sessionStorage.getItem(keyOf(name));
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} text
 * @returns {void}
 */
export function keepInTab(name, text) {
  try {
    // If the new text does not fit, the old one must not come back in its place.
    sessionStorage.removeItem(keyOf(name));
    sessionStorage.setItem(keyOf(name), text);
  } catch {
    // The page works without it.
  }
}
