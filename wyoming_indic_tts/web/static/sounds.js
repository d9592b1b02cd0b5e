// The chimes: the built-in ones and the household's own.

import { ask, askerFor, checkSize } from "./api.js";
import { button, onSubmit, playButton } from "./buttons.js";
import { askToReplace, insist } from "./dialog.js";
import { actions, byId, code, drawEach, element, heading, notice, row, tag } from "./dom.js";
import { duration } from "./formats.js";
import { play } from "./player.js";
import { t } from "./words.js";

const form = byId("sound-form");
const askForLibrary = askerFor("sounds");
let mostBytes = Infinity;

async function remove({ name, overrides, usedBy }) {
  const consequences = overrides
    ? [t("sounds.built-in-returns")]
    : [t("sounds.skipped"), usedBy.length && t("sounds.used-by", { names: usedBy.join(", ") })];
  await insist({
    title: t("sounds.delete?", { name }),
    content: consequences.filter(Boolean).map((text) => element("p", {}, text)),
    action: t("common.delete"),
    isDangerous: true,
  });
  await ask("sounds/remove", { name });
  await refresh();
  return t("common.deleted", { name });
}

function drawSound(sound) {
  const { name, builtIn, seconds, problem } = sound;
  const hear = playButton(t("common.listen"), `listen sound ${name}`, () => play("sounds/audio", { name }, name));
  hear.setAttribute("aria-label", t("common.listen-to", { name }));
  return row(
    heading(
      element("h3", { dir: "auto" }, name),
      actions(builtIn && tag(t("sounds.built-in")), seconds && tag(duration(seconds))),
    ),
    problem && notice(problem, "bad"),
    actions(
      !problem && hear,
      !problem && code(`<chime name="${name}"/>`),
      !builtIn && button(t("common.delete"), `delete sound ${name}`, () => remove(sound), "danger"),
    ),
  );
}

form.elements.audio.addEventListener("change", ({ target }) => {
  const fileName = target.files[0]?.name ?? "";
  byId("sound-file").textContent = fileName;
  form.elements.name.value ||= fileName.replace(/\.[^.]*$/, "");
});

onSubmit(form, async () => {
  const name = form.elements.name.value.trim();
  checkSize(form.elements.audio.files[0], mostBytes);
  await askToReplace("sounds/add", new FormData(form), t("sounds.replace?", { name }));
  await refresh();
  form.reset();
  byId("sound-file").textContent = "";
  return t("sounds.added", { name });
});

export async function refresh() {
  const library = await askForLibrary();
  mostBytes = library.mostBytes;
  byId("sound-limit").textContent = t("sounds.limit", { time: duration(library.mostSeconds) });
  drawEach(byId("sound-list"), library.sounds, drawSound);
}

export const open = refresh;
