// The forms that add a voice. Each makes a trial, which changes nothing until it is kept.

import { checkSize } from "./api.js";
import { onSubmit } from "./buttons.js";
import { chimePairs, ratePairs, volumePairs } from "./delivery.js";
import { askToReplace } from "./dialog.js";
import { byId, drawEach, element, offer, withKey } from "./dom.js";
import { thenClear } from "./forms.js";
import { refreshLanguages, speakerPair } from "./languages.js";
import { forget, recording } from "./recorder.js";
import { designWord, keyOf, noteSeen, refreshVoices } from "./voice-list.js";
import { t } from "./words.js";

const [recordForm, designForm, presetForm] = ["record-form", "design-form", "preset-form"].map(byId);
let mostBytes = Infinity;

function drawDesignGroup([group, words]) {
  const select = element("select", {});
  offer(select, [["", t("designer.any")], ...words.map((word) => [word, designWord(word)])]);
  return element("label", {}, designWord(group), select);
}

/** The new row says what to do next, so the user is taken there, unless they have begun the next voice. */
async function add(path, fields, form, cleared = ["name"]) {
  const send = () => askToReplace(path, fields, t("voices.replace-trial?", { name: form.elements.name.value }));
  const { result: voice, hasMovedOn } = await thenClear(form, cleared, send);
  noteSeen(voice);
  await refresh();
  if (hasMovedOn) return t("voices.added", { name: voice.name });
  const control = withKey(voice.speakers.length ? `listen ${voice.speakers[0].id}` : keyOf(voice, "keep"));
  control?.focus({ preventScroll: true });
  control?.closest("li").scrollIntoView({ block: "nearest" });
}

const fieldsOf = (form) => ({ ...Object.fromEntries(new FormData(form)), trial: true });

onSubmit(recordForm, async () => {
  const audio = await recording();
  if (!audio) throw new Error(t("record.missing"));
  checkSize(audio, mostBytes);
  const fields = new FormData(recordForm);
  fields.set("audio", audio, "recording");
  fields.set("trial", "true");
  const outcome = await add("voices/recorded", fields, recordForm, ["name", "transcript", "consent"]);
  forget(audio);
  return outcome;
});

onSubmit(designForm, async () => {
  const words = [...byId("design-words").querySelectorAll("select")].map((select) => select.value);
  const description = words.filter(Boolean).join(", ");
  if (!description) throw new Error(t("designer.missing"));
  return add("voices/designed", { ...fieldsOf(designForm), description }, designForm);
});

onSubmit(presetForm, () => add("voices/preset", fieldsOf(presetForm), presetForm));

export async function refresh() {
  const library = await refreshVoices();
  mostBytes = library.mostBytes;
  designForm.hidden = !library.designWords;
  drawEach(byId("design-words"), Object.entries(library.designWords ?? {}), drawDesignGroup);
  offer(presetForm.elements.like, library.likeSpeakers.map(speakerPair));
  offer(presetForm.elements.chime, chimePairs(library.sounds));
}

export async function open() {
  const { rate, volume } = presetForm.elements;
  offer(rate, ratePairs(), rate.value || "1");
  offer(volume, volumePairs(), volume.value || "0");
  await refreshLanguages();
  await refresh();
}
