// Saying what a change to a voice would do to the things that depend on it.

import { ask } from "./api.js";
import { insist } from "./dialog.js";
import { element, row } from "./dom.js";
import { t } from "./words.js";

function drawEffect({ code, items }) {
  const listed = items.map((item) => element("li", { dir: "auto" }, item));
  return row(t(`effect.${code}`), listed.length && element("ul", {}, ...listed));
}

/** Ask before `change`, if it would affect anything or if `always`. */
export async function agreeTo(change, title, action, always = false) {
  const { effects } = await ask("voices/dependents", change);
  if (!effects.length && !always) return;
  const content = [element("ul", { className: "effects" }, ...effects.map(drawEffect))];
  await insist({ title, content, action, isDangerous: true });
}
