// The chimes: the built-in ones and the household's own.

import { ask, askerFor, checkSize } from "./api.js";
import { button, onSubmit, playButton } from "./buttons.js";
import { askToReplace, insist } from "./dialog.js";
import { actions, byId, code, drawEach, element, heading, notice, row, tag } from "./dom.js";
import { listEffects } from "./effects.js";
import { duration } from "./formats.js";
import { thenClear } from "./forms.js";
import { play } from "./player.js";
import { t } from "./words.js";

const LONGEST_NAME = 40;
const form = byId("sound-form");
const { audio, name: nameField } = form.elements;
const askForLibrary = askerFor("sounds");
let mostBytes = Infinity;
let isNameTyped = false;

async function effectsOfRemoving({ name, overrides }) {
  const { presets, trials, announcements } = await ask("sounds/dependents", { name });
  const users = [
    { text: t("sounds.presets"), items: presets },
    { text: t("sounds.trials"), items: trials },
    { text: t("sounds.announcements"), items: announcements },
  ];
  const outcome = overrides ? t("sounds.built-in-returns") : t("sounds.skipped");
  return [{ text: outcome, items: [] }, ...users.filter(({ items }) => items.length)];
}

async function remove(sound) {
  const { name } = sound;
  const content = [listEffects(await effectsOfRemoving(sound))];
  await insist({ title: t("sounds.delete?", { name }), content, action: t("common.delete"), isDangerous: true });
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

/** A name that the server accepts: "doorbell (1).mp3" gives "doorbell 1". */
function nameFor(fileName) {
  const words = fileName.normalize().replace(/\.[^.]*$/, "").match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*/gu) ?? [];
  return [...words.join(" ")].slice(0, LONGEST_NAME).join("").trim();
}

const showFileName = () => (byId("sound-file").textContent = audio.files[0]?.name ?? "");

// A name that was typed stays for the next file, unless it has been sent already.
nameField.addEventListener("input", ({ isTrusted }) => (isNameTyped = isTrusted && nameField.value !== ""));
audio.addEventListener("change", () => {
  showFileName();
  if (isNameTyped) return;
  nameField.value = nameFor(audio.files[0]?.name ?? "");
  nameField.dispatchEvent(new Event("input", { bubbles: true }));
});

onSubmit(form, async () => {
  const name = nameField.value.trim();
  isNameTyped = false;
  checkSize(audio.files[0], mostBytes);
  const send = () => askToReplace("sounds/add", new FormData(form), t("sounds.replace?", { name }));
  await thenClear(form, ["audio", "name"], send);
  showFileName();
  await refresh();
  return t("sounds.added", { name });
});

export async function refresh() {
  const library = await askForLibrary();
  mostBytes = library.mostBytes;
  byId("sound-limit").textContent = t("sounds.limit", { time: duration(library.mostSeconds) });
  drawEach(byId("sound-list"), library.sounds, drawSound);
}

export const open = refresh;
