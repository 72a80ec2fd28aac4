// From what the reader typed or pasted to the rows of those names.
/* exported indexNames, lookUp */

/** @typedef {Map<string, Value[][]>} Index The rows of each name, in lower case. */

/** What may stand between names. A name can hold any of these, so the surest is tried first. */
const SEPARATORS = [/[\r\n]+/, /\t/, /[,;]/, /\s+/];

/**
 * @param {Value[][]} rows
 * @param {number} columns How many of the first columns name a row.
 */
function indexNames(rows, columns) {
  /** @type {Index} */
  const index = new Map();
  for (const row of rows) {
    for (const cell of row.slice(0, columns)) {
      if (typeof cell !== "string") continue;
      const whole = cell.trim().toLowerCase();
      // A probe may list several symbols, and an accession may carry a version.
      const parts = whole.split(/\s*(?:\/\/\/|[;|])\s*/);
      for (const name of new Set([whole, ...parts, ...parts.map(withoutVersion)])) {
        const known = index.get(name);
        if (known) known.push(row);
        else if (name) index.set(name, [row]);
      }
    }
  }
  return index;
}

/** @param {string} name */
function withoutVersion(name) {
  return name.replace(/^(ens[a-z]*\d+|[nx][mrp]_\d+)\.\d+$/, "$1");
}

/**
 * @param {Index} index
 * @param {string} name
 */
function rowsNamed(index, name) {
  return index.get(name.toLowerCase()) ?? index.get(withoutVersion(name.toLowerCase())) ?? [];
}

/**
 * @param {Index} index
 * @param {string} text
 * @returns {string[]}
 */
function splitNames(index, text, depth = 0) {
  const whole = text.trim();
  if (rowsNamed(index, whole).length > 0) return [whole];
  // Spreadsheets and R put quotation marks around text.
  const bare = whole.replace(/^"([^"]*)"$|^'([^']*)'?$/, "$1$2");
  if (depth === SEPARATORS.length || rowsNamed(index, bare).length > 0) return bare ? [bare] : [];
  return bare.split(SEPARATORS[depth]).flatMap((part) => splitNames(index, part, depth + 1));
}

/**
 * The rows of each name in `text`. A single name may be unfinished, so it also brings the names that
 * begin with it; a list brings only what it says.
 * @param {Index} index
 * @param {string} text
 */
function lookUp(index, text) {
  const named = new Map(splitNames(index, text).map((name) => [name, rowsNamed(index, name)]));
  const exact = new Set([...named.values()].flat());
  /** @type {Set<Value[]>} */
  const longer = new Set();
  if (named.size === 1) {
    const start = [...named.keys()][0].toLowerCase();
    for (const [name, rows] of index) {
      if (name.startsWith(start)) rows.forEach((row) => exact.has(row) || longer.add(row));
    }
  }
  return { named, exact, longer };
}
