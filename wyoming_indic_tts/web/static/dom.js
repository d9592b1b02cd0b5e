// Building the page from data. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const notice = (text, tone = "") => element("p", { className: `notice ${tone}`, dir: "auto" }, text);
export const tag = (text, tone = "") => element("span", { className: `tag ${tone}` }, text);
export const hint = (...text) => element("p", { className: "hint" }, ...text);
export const code = (text) => element("code", { dir: "ltr" }, text);
export const heading = (...children) => element("div", { className: "heading" }, ...children);
export const actions = (...children) => element("div", { className: "actions" }, ...children);
export const row = (...children) => element("li", {}, ...children);

/** A message, whose tags are set small so that its words stand out. */
export function utterance(text, lang) {
  const parts = text.split(/(<\/?[a-z][^<>]*>)/i).map((part, index) => (index % 2 ? element("span", { className: "hint" }, part) : part));
  return element("p", { className: "large", dir: "auto", lang }, ...parts);
}

/** What only some readers want, behind a summary. It is nothing if there is nothing to show. */
export function disclosure(summary, ...lines) {
  const shown = lines.filter(Boolean).map((line) => hint(line));
  return shown.length > 0 && element("details", {}, element("summary", {}, summary), ...shown);
}

/** Without a total, the bar only shows that something is going on. */
export function progress(label, done, total) {
  return element("label", { className: "progress" }, label, element("progress", total ? { max: total, value: done } : {}));
}

/** Name a control, so that it keeps its focus, its spinner and its message when its row is drawn again. */
export function keyed(key, control) {
  control.dataset.key = key;
  return control;
}

export function withKey(key) {
  return key && [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
}

const drawn = new WeakMap();

/** Draw a child for each item. One whose item is unchanged is not touched, so an open menu stays open. */
export function drawEach(parent, items, draw, whenEmpty) {
  const focusKey = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const before = drawn.get(parent) ?? new Map();
  const now = new Map();
  for (const item of items) {
    let key = JSON.stringify([document.documentElement.lang, item]);
    while (now.has(key)) key += "+";
    now.set(key, before.get(key) ?? draw(item));
  }
  if (!items.length && whenEmpty) {
    now.set(whenEmpty, before.get(whenEmpty) ?? element("li", { className: "hint" }, whenEmpty));
  }
  drawn.set(parent, now);
  for (const [key, child] of before) if (!now.has(key)) child.remove();
  [...now.values()].forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  if (focusKey) withKey(focusKey)?.focus({ preventScroll: true });
  parent.dispatchEvent(new Event("drawn", { bubbles: true }));
}

/** Offer [value, label] pairs, keeping the present choice if it is among them. */
export function offer(select, pairs, preferred = select.value) {
  drawEach(select, pairs, ([value, label]) => element("option", { value }, label));
  select.selectedIndex = Math.max(0, pairs.findIndex(([value]) => value === preferred));
}
