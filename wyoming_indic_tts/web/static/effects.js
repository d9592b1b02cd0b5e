// Saying what a change to a voice or a sound would do to the things that depend on it.

import { ask } from "./api.js";
import { insist } from "./dialog.js";
import { element, row } from "./dom.js";
import { t } from "./words.js";

function drawEffect({ code, items, text }) {
  const listed = items.map((item) => element("li", { dir: "auto" }, item));
  return row(code ? t(`effect.${code}`) : text, listed.length && element("ul", {}, ...listed));
}

export const listEffects = (effects) => element("ul", { className: "effects" }, ...effects.map(drawEffect));

/** Ask before `change`, if it would affect anything or if `always`. */
export async function agreeTo(change, title, action, always = false) {
  const { effects } = await ask("voices/dependents", change);
  if (effects.length || always) await insist({ title, content: [listEffects(effects)], action, isDangerous: true });
}
