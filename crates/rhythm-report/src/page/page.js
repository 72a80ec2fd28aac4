"use strict";

const PAGE_ROWS = 25;

function saveFigure(figure) {
  const svg = figure.querySelector("svg");
  const text = new XMLSerializer().serializeToString(svg);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = svg.getAttribute("aria-label").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60) + ".svg";
  link.click();
}

function cellText(value) {
  if (value === null) return "NA";
  const isTiny = typeof value === "number" && value !== 0 && Math.abs(value) < 1e-3;
  return isTiny ? value.toExponential() : String(value);
}

// Rows with any of the comma-separated terms in a text cell; those whose id is a term come first.
function search(rows, query) {
  const terms = query.toLowerCase().split(",").map((term) => term.trim()).filter(Boolean);
  if (terms.length === 0) return rows;
  const matches = (cell) => typeof cell === "string" && terms.some((term) => cell.toLowerCase().includes(term));
  const isExact = (row) => terms.includes(String(row[0]).toLowerCase());
  return rows.filter((row) => row.some(matches)).sort((a, b) => isExact(b) - isExact(a));
}

// Missing values go last in either direction.
function sorted(rows, column, direction) {
  const order = (a, b) => (a === null) - (b === null) || direction * ((a > b) - (a < b));
  return rows.slice().sort((a, b) => order(a[column], b[column]));
}

function enableTable(root) {
  const find = (selector) => root.querySelector(selector);
  const headers = [...root.querySelectorAll("th")];
  let rows = JSON.parse(find("script").textContent);
  let found = rows;
  let start = 0;

  function show(from) {
    start = from;
    const end = Math.min(start + PAGE_ROWS, found.length);
    const body = find("tbody");
    body.replaceChildren();
    for (const row of found.slice(start, end)) {
      const line = body.insertRow();
      for (const value of row) {
        const cell = line.insertCell();
        cell.textContent = cellText(value);
        cell.classList.toggle("number", typeof value !== "string");
      }
    }
    const [first, last, total] = [start + 1, end, found.length].map((n) => n.toLocaleString("en"));
    find("output").textContent = found.length ? `Rows ${first}–${last} of ${total}` : "No rows match";
    find(".previous").disabled = start === 0;
    find(".next").disabled = end === found.length;
  }

  function refresh() {
    found = search(rows, find("input").value);
    show(0);
  }

  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const ascending = header.getAttribute("aria-sort") !== "ascending";
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      rows = sorted(rows, column, ascending ? 1 : -1);
      refresh();
    }),
  );
  find("input").addEventListener("input", refresh);
  find(".previous").addEventListener("click", () => show(start - PAGE_ROWS));
  find(".next").addEventListener("click", () => show(start + PAGE_ROWS));
  refresh();
}

document.querySelectorAll(".searchable").forEach(enableTable);
for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector(".save").addEventListener("click", () => saveFigure(figure));
}
