// The table that the reader searches, filters, sorts and takes away.
//
// All that the reader chose is held in the form's controls, the hidden ones included. A browser
// restores those when it goes back to the page, so reading them again restores the table.

/** @typedef {{columns: string[], names: number, complete: boolean, plots: Plots | null, rows: Value[][]}} Listing */

const PAGE_ROWS = 25;

/**
 * The test of one filter's cell, or nothing if its controls are empty.
 * @param {HTMLElement} filter
 * @returns {((value: Value) => boolean) | null}
 */
function testOf(filter) {
  const choice = filter.querySelector("select")?.value;
  if (choice) return (value) => value === choice;
  const limits = [...filter.querySelectorAll("input")].map((input) => input.valueAsNumber);
  if (limits.every(Number.isNaN)) return null;
  if (filter.dataset.rule === "below") return (value) => value !== null && Number(value) < limits[0];
  if (filter.dataset.rule === "at-least") return (value) => value !== null && Number(value) >= limits[0];
  const period = Number(filter.dataset.period);
  const [from, to] = [limits[0] || 0, Number.isNaN(limits[1]) ? period : limits[1]];
  const since = (/** @type {number} */ time) => (((time - from) % period) + period) % period;
  return (value) => value !== null && (to - from >= period || since(Number(value)) <= since(to) + 1e-9 * period);
}

/**
 * Whether a row passes all filters within one group: the chosen one, or any.
 * @param {HTMLElement} root
 * @returns {(row: Value[]) => boolean}
 */
function readFilters(root) {
  const tests = [...root.querySelectorAll("fieldset")].flatMap((filter) => {
    const test = testOf(filter);
    return test ? [{ test, columns: (filter.dataset.columns ?? "").split(" ").map(Number) }] : [];
  });
  const menu = root.querySelector("select.group");
  const chosen = menu instanceof HTMLSelectElement ? menu.selectedIndex - 1 : -1;
  const count = Math.max(1, ...tests.map(({ columns }) => columns.length));
  const groups = chosen < 0 ? [...Array(count).keys()] : [chosen];
  return (row) => groups.some((group) => tests.every(({ test, columns }) => test(row[columns[group] ?? columns[0]])));
}

/**
 * Missing values go last in either direction.
 * @param {Value} a
 * @param {Value} b
 * @param {number} direction
 */
function order(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (Number(a > b) - Number(a < b));
}

/** @param {Element} root */
function enableListing(root) {
  if (!(root instanceof HTMLElement)) return;
  /** @type {Listing} */
  const { columns, names, complete, plots, rows } = JSON.parse(part(root, "script", HTMLScriptElement).text);
  const button = (/** @type {string} */ name) => part(root, `.${name}`, HTMLButtonElement);
  const [sort, first, chosen] = ["sort", "first", "chosen"].map((name) => part(root, `[name=${name}]`, HTMLInputElement));
  const [count, missing, done] = ["count", "missing", "done"].map((name) => part(root, `.${name}`, HTMLOutputElement));
  const box = part(root, "textarea", HTMLTextAreaElement);
  const body = part(root, "tbody", HTMLTableSectionElement);
  const panel = part(root, ".row-plots", HTMLElement);
  const headers = [...root.querySelectorAll("th")];
  /** @type {Index | undefined} */
  let index;
  let found = rows;

  const select = () => {
    const passes = readFilters(root);
    const [column, direction] = sort.value.split(" ").map(Number);
    found = rows.filter(passes);
    if (direction) found.sort((a, b) => order(a[column], b[column], direction));
    headers.forEach((header, own) => (header.ariaSort = direction && own === column ? ["descending", "ascending"][Number(direction > 0)] : null));
    missing.value = done.value = "";
    if (!box.value.trim()) return;

    const { named, exact, longer } = lookUp((index ??= indexNames(rows, names)), box.value);
    const others = found.filter((row) => longer.has(row));
    found = [...found.filter((row) => exact.has(row)), ...others];
    const sentence = (/** @type {string} */ start, /** @type {(own: Value[][]) => boolean} */ applies) => {
      const list = [...named].filter(([, own]) => applies(own)).map(([name]) => name);
      return list.length > 0 ? `${start} (${list.length}): ${list.join(", ")}. ` : "";
    };
    missing.value =
      sentence(complete ? "Not in the table" : "Not among the rows in this file", (own) => own.length === 0) +
      sentence("Hidden by the filters", (own) => own.length > 0 && !own.some(passes)) +
      (others.length > 0 ? "Longer names that begin with it are shown." : "");
  };

  const plot = () => {
    if (!plots) return;
    const start = Number(first.value);
    const row = found[start + Number(chosen.value)];
    [...body.rows].forEach((line, place) => {
      line.ariaCurrent = found[start + place] === row ? "true" : null;
      // Tab passes the table in one step, and the arrow keys move within it.
      part(line, "button", HTMLButtonElement).tabIndex = line.ariaCurrent ? 0 : -1;
    });
    if (!row) return panel.replaceChildren();
    const name = row.slice(0, Math.min(names, 2)).filter(Boolean).join(" ");
    const remarks = plots.quoted.map((column) => `${columns[column]} = ${cellText(row[column])}`);
    panel.replaceChildren(...drawRow(plots, rows.indexOf(row), name, remarks));
  };

  const show = () => {
    const start = Number(first.value);
    const end = Math.min(start + PAGE_ROWS, found.length);
    body.replaceChildren();
    for (const row of found.slice(start, end)) {
      const line = body.insertRow();
      row.forEach((value, column) => {
        const cell = line.insertCell();
        cell.classList.toggle("number", typeof value !== "string");
        (plots && column === 0 ? cell.appendChild(document.createElement("button")) : cell).textContent = cellText(value);
      });
    }
    const [from, to, total] = [start + 1, end, found.length].map((n) => n.toLocaleString("en"));
    count.value = found.length > 0 ? `Rows ${from}–${to} of ${total}` : "No rows match";
    button("previous").disabled = start === 0;
    button("next").disabled = end === found.length;
    button("copy").disabled = button("download").disabled = found.length === 0;
    plot();
  };

  const turnTo = (/** @type {number} */ start) => {
    [first.value, chosen.value] = [String(start), "0"];
    show();
    body.closest(".wide")?.scrollTo({ top: 0 });
  };
  const refresh = () => {
    select();
    turnTo(0);
  };
  const restore = () => {
    select();
    show();
  };
  const choose = (/** @type {HTMLTableRowElement | null | undefined} */ line) => {
    if (!line || !plots) return;
    chosen.value = String(line.sectionRowIndex);
    plot();
    part(line, "button", HTMLButtonElement).focus();
  };

  const form = part(root, "form", HTMLFormElement);
  form.addEventListener("input", refresh);
  form.addEventListener("submit", (event) => event.preventDefault());
  button("clear").addEventListener("click", () => {
    form.reset();
    refresh();
  });
  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      sort.value = `${column} ${header.ariaSort === "ascending" ? -1 : 1}`;
      refresh();
    }),
  );
  body.addEventListener("click", ({ target }) => {
    choose(target instanceof Element ? target.closest("tr") : null);
    panel.firstElementChild?.scrollIntoView({ block: "nearest" });
  });
  body.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(body.rows[Number(chosen.value) + step]);
  });
  button("previous").addEventListener("click", () => turnTo(Number(first.value) - PAGE_ROWS));
  button("next").addEventListener("click", () => turnTo(Number(first.value) + PAGE_ROWS));
  // The byte order mark tells Excel that the text is UTF-8.
  button("download").addEventListener("click", () =>
    download(document.title || "rows", "csv", new Blob(["\uFEFF", asCells([columns, ...found], ",")], { type: "text/csv" })),
  );
  button("copy").addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(asCells([columns, ...found], "\t"));
      done.value = "Copied.";
    } catch {
      done.value = "This browser does not allow copying. Download the rows instead.";
    }
  });
  addEventListener("pageshow", restore);
  restore();
}

document.querySelectorAll(".searchable").forEach(enableListing);
