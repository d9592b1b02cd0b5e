// Running what a control does, and reporting the sentence that it returns or its error.

import { UNREACHABLE } from "./api.js";
import { element, keyed, withKey } from "./dom.js";
import { LASTING, clearMessages, reporter } from "./messages.js";
import { t } from "./words.js";

const busyKeys = new Set();

function showBusy(control, isBusy) {
  const { key } = control.dataset;
  if (key) busyKeys[isBusy ? "add" : "delete"](key);
  const present = withKey(key) || control;
  if (isBusy) present.setAttribute("aria-busy", "true");
  else present.removeAttribute("aria-busy");
}

/** For work that may be asked for again while it runs. `work` begins within the click. */
export async function attempt(control, work) {
  const report = reporter(control);
  clearMessages();
  try {
    report(await work());
  } catch (error) {
    if (error.name === "AbortError") return;
    // That the server answers again does not mean that this was saved.
    if (error.code === UNREACHABLE && !control.matches(".play")) report(t("error.cut-off"), "bad", LASTING);
    else report(error.message, "bad", error.code);
  }
}

/** For work that must not run twice at once. */
export async function perform(control, work) {
  // Not `disabled`, which would take the keyboard's focus away.
  if (control.getAttribute("aria-busy")) return;
  showBusy(control, true);
  await attempt(control, work);
  showBusy(control, false);
}

export function onClick(control, work, run = perform) {
  control.addEventListener("click", () => run(control, work));
  return control;
}

export function onSubmit(form, work, run = perform) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run(form.querySelector("button.primary"), work);
  });
}

function small(label, key, className) {
  const made = keyed(key, element("button", { type: "button", className: `small ${className}` }, label));
  if (busyKeys.has(key)) made.setAttribute("aria-busy", "true");
  return made;
}

export const button = (label, key, work, className = "") => onClick(small(label, key, className), work);

/** The player shows this one's progress, and a second press replaces the first. */
export const playButton = (label, key, work) => onClick(small(label, key, "play"), work, attempt);
