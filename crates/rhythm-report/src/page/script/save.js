// Files and text that the reader takes away.
/* exported asCells, cellText, download, part */

/** @typedef {string | number | null} Value */

/**
 * The part of the page that `selector` names, which must be of this `kind`.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} kind
 */
function part(root, selector, kind) {
  const found = root.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`The page has no ${selector}`);
}

/** @param {Value} value */
function cellText(value) {
  if (value === null) return "NA";
  const isTiny = typeof value === "number" && value !== 0 && Math.abs(value) < 1e-3;
  return isTiny ? value.toExponential() : String(value);
}

/**
 * Lines for a spreadsheet. Text that it would run as a formula gains an apostrophe.
 * @param {Value[][]} rows
 * @param {string} separator
 */
function asCells(rows, separator) {
  /** @param {Value} value */
  const cell = (value) => {
    if (typeof value !== "string") return cellText(value);
    const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
    // Some spreadsheets split a CSV file at semicolons or tabs.
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => `${row.map(cell).join(separator)}\n`).join("");
}

/**
 * @param {string} name
 * @param {string} extension
 * @param {Blob} content
 */
function download(name, extension, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.${extension}`;
  link.click();
}

// One listener serves the plots that are drawn later too.
document.addEventListener("click", ({ target }) => {
  const figure = target instanceof Element && target.closest(".save")?.closest("figure");
  if (!figure) return;
  const svg = part(figure, "svg", SVGSVGElement);
  const text = new XMLSerializer().serializeToString(svg);
  download(svg.getAttribute("aria-label") ?? "plot", "svg", new Blob([text], { type: "image/svg+xml" }));
});
