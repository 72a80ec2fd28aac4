// What a reader can do to the report in the frame. The tests' steps follow this script.
const frame = document.querySelector("iframe");
const one = (selector) => frame.contentDocument.querySelector(selector);
const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];
const loaded = () => new Promise((resolve) => (frame.onload = () => setTimeout(resolve, 100)));

const ids = () => all(".searchable tbody tr").map((row) => row.cells[0].textContent);
const said = () => one(".missing").value.trim();
const count = () => one(".count").value;
const texts = () => all(".row-plots text").map((text) => text.textContent);
const click = (selector) => one(selector).click();

/** Replaces a control's value at once, as pasting does. */
function set(name, value) {
  const control = one(`[name=${name}]`);
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  return ids();
}

function type(text) {
  set("names", "");
  one("textarea").focus();
  for (const key of text) frame.contentDocument.execCommand("insertText", false, key);
  return ids();
}

function press(key) {
  frame.contentDocument.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

/** The text of the file that a button would save. */
function saved(selector) {
  const page = frame.contentWindow;
  let parts;
  page.Blob = class extends Blob {
    constructor(own) {
      super(own);
      parts = own;
    }
  };
  page.HTMLAnchorElement.prototype.click = () => {};
  click(selector);
  return parts.join("");
}

function copied() {
  let text;
  frame.contentWindow.navigator.clipboard.writeText = async (own) => (text = own);
  click(".copy");
  return text;
}

/** Opens the report, takes the steps, and leaves their result in the title. */
async function read(steps) {
  frame.src = "report.html";
  await loaded();
  const seen = await steps().catch((error) => String(error));
  document.title = btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen))));
}
