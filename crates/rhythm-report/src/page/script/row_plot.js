// The plots of the row that the reader chose.
/* exported drawRow */

/**
 * What `row_plots.rs` writes, which also describes the bytes of `records`.
 * @typedef {object} Plots
 * @property {string} timeLabel
 * @property {string} levelLabel
 * @property {number} period
 * @property {string[]} views
 * @property {{label: string, colour: string, times: number[]}[]} series
 * @property {number[]} quoted
 * @property {string} footnote
 * @property {number} start
 * @property {number} end
 * @property {number} recordLength
 * @property {string} records
 */

const GAP = 255;
const FRAME = { width: 440, left: 62, right: 426, top: 52, bottom: 250, line: 18 };

/**
 * The points in each view and the curve, for each series; nothing if the row was left out.
 * @param {Plots} plots
 * @param {number} place
 */
function readRecord(plots, place) {
  const text = plots.records.slice(place * plots.recordLength, (place + 1) * plots.recordLength);
  if (!text) return null;
  const bytes = new DataView(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer);
  let at = 0;
  const float = () => bytes.getFloat32((at += 4) - 4, true);
  const [low, step] = [float(), float()];
  return plots.series.map(({ times }) => {
    const [period, peak, amplitude, baseline] = [float(), float(), float(), float()];
    const steps = Math.round(Math.min(Math.max((32 * (plots.end - plots.start)) / period, 60), 2000));
    const curve = Array.from({ length: period > 0 ? steps + 1 : 0 }, (_, index) => {
      const time = times[0] + ((times[times.length - 1] - times[0]) * index) / steps;
      const wave = Math.cos((2 * Math.PI * (time - plots.start - peak)) / period);
      return [time, low + baseline + amplitude * wave];
    });
    const points = () =>
      times.flatMap((time) => {
        const level = bytes.getUint8(at++);
        return level === GAP ? [] : [[time, low + step * level]];
      });
    return { curve, views: plots.views.map(points) };
  });
}

/**
 * Adds an SVG element. Text goes in as text, less the characters that XML forbids.
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  const clean = (/** @type {string | number} */ value) => String(value).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, clean(value));
  element.textContent = clean(text);
  return parent.appendChild(element);
}

/**
 * Round numbers from `low` to `high`: multiples of `unit`, where a few of those fit.
 * @param {number} low
 * @param {number} high
 */
function ticks(low, high, unit = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const steps = [unit, 2 * unit, 4 * unit, 8 * unit, power, 2 * power, 5 * power, 10 * power];
  const step = steps.find((own) => (high - low) / own <= 7 && (high - low) / own >= 2);
  if (!step) return [];
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/**
 * @param {string} text
 * @param {number} most
 */
function shortened(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/**
 * Draws the axes, and returns where a time and a level lie.
 * @param {Element} svg
 * @param {Plots} plots
 * @param {number[]} levels
 */
function drawAxes(svg, plots, levels) {
  const { left, right, top, bottom } = FRAME;
  const [least, most] = [levels.reduce((a, b) => Math.min(a, b)), levels.reduce((a, b) => Math.max(a, b))];
  const margin = 0.06 * (most - least) || Math.abs(most) / 10 || 1;
  const [low, high] = [least - margin, most + margin];
  const x = (/** @type {number} */ time) => left + 10 + ((right - left - 20) * (time - plots.start)) / (plots.end - plots.start);
  const y = (/** @type {number} */ level) => bottom - ((bottom - top) * (level - low)) / (high - low);
  for (const time of ticks(plots.start, plots.end, Number.isInteger(plots.period / 4) ? plots.period / 4 : 0)) {
    add(svg, "path", { d: `M${x(time)} ${top}V${bottom}`, stroke: "#E8E8E8" });
    add(svg, "text", { x: x(time), y: bottom + 18, "text-anchor": "middle" }, String(time));
  }
  for (const level of ticks(low, high)) {
    add(svg, "path", { d: `M${left} ${y(level)}H${right}`, stroke: "#E8E8E8" });
    const label = Math.abs(level) >= 1e5 ? level.toExponential().replace("+", "") : cellText(level);
    add(svg, "text", { x: left - 5, y: y(level) + 5, "text-anchor": "end" }, label);
  }
  add(svg, "path", { d: `M${left} ${top}V${bottom}H${right}`, stroke: "#222", fill: "none" });
  add(svg, "text", { x: (left + right) / 2, y: bottom + 38, "text-anchor": "middle" }, plots.timeLabel);
  add(svg, "text", { transform: `translate(16 ${(top + bottom) / 2}) rotate(270)`, "text-anchor": "middle" }, plots.levelLabel);
  return (/** @type {number[]} */ [time, level]) => `${x(time).toFixed(1)},${y(level).toFixed(1)}`;
}

/** A circle, triangle, square and diamond, which tell series apart where colour does not. */
const MARKERS = ["m-3.5,0a3.5,3.5 0 1 0 7,0a3.5,3.5 0 1 0 -7,0", "m0,-4.5l4,7.5h-8z", "m-3,-3h6v6h-6z", "m0,-4.5l4.5,4.5 -4.5,4.5 -4.5,-4.5z"];

/**
 * One figure for each view of the row at `place`, all on one scale; or a sentence on why not.
 * @param {Plots} plots
 * @param {number} place
 * @param {string} name
 * @param {string[]} remarks
 * @returns {(Element | string)[]}
 */
function drawRow(plots, place, name, remarks) {
  const record = readRecord(plots, place);
  if (!record) return [`${name} has no plot: its values were left out to keep this file small.`];
  const levels = record.flatMap(({ curve, views }) => [curve, ...views].flat()).map((point) => point[1]).filter(Number.isFinite);
  if (levels.length === 0) return [`${name} has no values to plot.`];

  return plots.views.map((view, viewIndex) => {
    const figure = document.createElement("figure");
    const font = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 14, fill: "#222" };
    const svg = add(figure, "svg", { role: "img", "aria-label": `${name}, ${view}`, ...font });
    add(svg, "rect", { width: "100%", height: "100%", fill: "white" });
    add(svg, "text", { x: 12, y: 20, "font-size": 16, "font-weight": "bold" }, shortened(name, 40));
    add(svg, "text", { x: 12, y: 40 }, view);
    const at = drawAxes(svg, plots, levels);
    let y = FRAME.bottom + 42;
    plots.series.forEach(({ label, colour }, index) => {
      const { curve, views } = record[index];
      const mark = (/** @type {string} */ where) => add(svg, "path", { d: `M${where}${MARKERS[index % 4]}`, fill: colour, opacity: 0.85 });
      add(svg, "polyline", { points: curve.map(at).join(" "), fill: "none", stroke: colour, "stroke-width": 2 });
      views[viewIndex].forEach((point) => mark(at(point)).classList.add("point"));
      if (!label) return;
      y += FRAME.line;
      mark(`17,${y - 5}`);
      add(svg, "text", { x: 28, y }, shortened(label, 50));
    });
    for (const line of [remarks.join("; "), plots.footnote].flatMap((text) => text.match(/\S.{0,61}(?=\s|$)|\S{62}/gu) ?? [])) {
      add(svg, "text", { x: 12, y: (y += FRAME.line), "font-size": 13, fill: "#595959" }, line);
    }
    const size = { width: FRAME.width, height: y + 10, viewBox: `0 0 ${FRAME.width} ${y + 10}` };
    for (const [key, value] of Object.entries(size)) svg.setAttribute(key, String(value));
    const save = Object.assign(document.createElement("button"), { type: "button", className: "save", textContent: "Save as SVG" });
    figure.appendChild(document.createElement("figcaption")).append(save);
    return figure;
  });
}
