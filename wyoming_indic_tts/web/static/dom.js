// Building the page from data. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const notice = (text, tone = "") => element("p", { className: `notice ${tone}` }, text);
export const tag = (text, tone = "") => element("span", { className: `tag ${tone}` }, text);
export const hint = (...text) => element("p", { className: "hint" }, ...text);
export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** Show how something went, at the foot of the card that holds `control`. */
export function reporter(control) {
  const outcome = control.closest(".card").querySelector(".outcome");
  return (text = "", tone = "good") => {
    outcome.textContent = text;
    outcome.className = `outcome ${tone}`;
    if (text && tone === "bad") outcome.scrollIntoView({ block: "nearest" });
  };
}

// By key, since the work may redraw its own button.
const busyKeys = new Set();

function showBusy(button, isBusy) {
  const { key } = button.dataset;
  if (key) busyKeys[isBusy ? "add" : "delete"](key);
  const shown = withKey(document, key) ?? button;
  if (isBusy) shown.setAttribute("aria-busy", "true");
  else shown.removeAttribute("aria-busy");
}

export function withKey(parent, key) {
  return [...parent.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
}

/** Run `work` with the button busy, and report the sentence that it returns or its error. */
export async function perform(button, work) {
  // Not `disabled`, which would take the keyboard's focus away.
  if (button.getAttribute("aria-busy")) return;
  const report = reporter(button);
  report();
  showBusy(button, true);
  try {
    report(await work());
  } catch (error) {
    report(error.message, "bad");
  } finally {
    showBusy(button, false);
  }
}

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    perform(form.querySelector("button.primary"), work);
  });
}

/** A small button. `key` names it, so that it stays focused and busy when its list is redrawn. */
export function button(label, key, work, className = "") {
  const made = element("button", { type: "button", className: `small ${className}` }, label);
  made.dataset.key = key;
  if (busyKeys.has(key)) made.setAttribute("aria-busy", "true");
  made.addEventListener("click", () => perform(made, work));
  return made;
}

const drawn = new WeakMap();

/** Draw a child for each item. One whose item is unchanged stays as it is. */
export function drawEach(parent, items, draw, whenEmpty) {
  const focusKey = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const before = drawn.get(parent) ?? new Map();
  const now = new Map();
  for (const item of items) {
    const key = JSON.stringify(item);
    now.set(key, before.get(key) ?? draw(item));
  }
  if (!items.length && whenEmpty) {
    now.set(whenEmpty, before.get(whenEmpty) ?? element("li", { className: "hint" }, whenEmpty));
  }
  drawn.set(parent, now);
  const children = [...now.values()];
  if (children.length === parent.children.length && children.every((c, i) => c === parent.children[i])) return;
  parent.replaceChildren(...children);
  if (focusKey) withKey(parent, focusKey)?.focus({ preventScroll: true });
}

/** Offer [value, label] pairs, keeping the present choice if it is among them. */
export function offer(select, pairs, preferred = select.value) {
  drawEach(select, pairs, ([value, label]) => element("option", { value }, label));
  select.selectedIndex = Math.max(0, pairs.findIndex(([value]) => value === preferred));
}
