// Another take of a built-in voice that its engine invents, as OmniVoice does for each language.

import { ask } from "./api.js";
import { button } from "./buttons.js";
import { insist } from "./dialog.js";
import { actions, byId, drawEach, element, tag } from "./dom.js";
import { t } from "./words.js";

let shownVoice = "";

async function change(voice, take) {
  await insist({
    title: t("speak.redraw?", { voice }),
    content: [element("p", {}, t("speak.redraw-hint"))],
    action: t("voices.change"),
  });
  await ask("speakers/take", { voice, take });
  await showTake(shownVoice);
  return t("speak.redrawn");
}

function draw({ voice, take }) {
  return actions(
    tag(t("common.take", { take: take + 1 })),
    button(t("common.another-take"), "next take", () => change(voice, take + 1)),
    take > 0 && button(t("common.previous-take"), "previous take", () => change(voice, take - 1)),
  );
}

export async function showTake(voice) {
  shownVoice = voice;
  const { take } = await ask(`speakers/take?voice=${encodeURIComponent(voice)}`).catch(() => ({ take: null }));
  if (voice === shownVoice) drawEach(byId("speaker-take"), take === null ? [] : [{ voice, take }], draw);
}
