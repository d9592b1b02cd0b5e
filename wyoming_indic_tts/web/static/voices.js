// The household's own voices: adding, designing, hearing and deleting them.

import { ask, askToReplace, send } from "./api.js";
import {
  button, byId, capitalised, drawEach, element, hint, notice, offer, onSubmit, reporter, tag, withKey,
} from "./dom.js";
import { SAMPLES, languageOf, refreshLanguages } from "./languages.js";
import { play, say } from "./player.js";
import { choose, recording } from "./recorder.js";

const RATES = [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5, 2];
const list = byId("own-voices");
const report = reporter(list);
let mostBytes = Infinity;
let undecided = null; // the voice just added, until it is kept or deleted

const listen = (voice, speaker) => say(SAMPLES[voice.language], speaker.id, true);

async function adjust(voice, changes) {
  const adjusted = await ask("voices/adjust", { name: voice.name, ...changes });
  await refresh();
  return adjusted;
}

async function changeTake(voice, step) {
  const adjusted = await adjust(voice, { take: voice.take + step });
  if (adjusted.speakers.length) await listen(adjusted, adjusted.speakers[0]);
}

async function remove(voice) {
  if (!confirm(`Delete the voice ${voice.name}? This cannot be undone.`)) return "";
  await ask("voices/remove", { name: voice.name });
  await refresh();
  return `Deleted ${voice.name}.`;
}

async function keep(voice) {
  undecided = null;
  await refresh();
  return `Kept ${voice.name}. Home Assistant lists new voices within half a minute.`;
}

function drawRate(voice) {
  const select = element("select", {});
  select.dataset.key = `rate ${voice.name}`;
  const rates = [...new Set([...RATES, voice.rate])].sort((a, b) => a - b);
  offer(select, rates.map((rate) => [String(rate), `${rate}×`]), String(voice.rate));
  select.addEventListener("change", () =>
    adjust(voice, { rate: Number(select.value) }).catch((error) => report(error.message, "bad")),
  );
  return element("label", { className: "inline" }, "Pace", select);
}

function drawSpeaker(voice, speaker) {
  const hear = button("Listen", `listen ${speaker.id}`, () => listen(voice, speaker), "play");
  hear.setAttribute("aria-label", `Listen to ${speaker.label}`);
  return element(
    "div",
    { className: "actions" },
    hear,
    element("code", { dir: "ltr" }, speaker.id),
    speaker.ready ? tag("Ready", "good") : tag("Not ready yet", "warning"),
  );
}

function drawVoice(voice) {
  const { name, description, take } = voice;
  const action = (label, work, className) => button(label, `${label} ${name}`, work, className);
  const origin = description
    ? `Designed: ${description}. Take ${take + 1}.`
    : `Recorded: ${voice.seconds.toFixed(1)} s of speech.`;
  const playRecording = async () => play(await send("voices/recording", { name }), name, name);
  return element(
    "li",
    {},
    element(
      "div",
      { className: "heading" },
      element("h3", { dir: "auto" }, name),
      tag(languageOf(voice.language).name),
    ),
    element("div", { className: "heading" }, hint(origin), drawRate(voice)),
    ...voice.notes.map((note) => notice(note, "warning")),
    ...voice.speakers.map((speaker) => drawSpeaker(voice, speaker)),
    element(
      "div",
      { className: "actions" },
      voice.undecided && action("Keep", () => keep(voice), "primary"),
      description ? action("Another take", () => changeTake(voice, 1)) : action("Recording", playRecording, "play"),
      description && take > 0 && action("Previous take", () => changeTake(voice, -1)),
      action("Delete", () => remove(voice), "danger"),
    ),
  );
}

function drawDesignGroup([group, words]) {
  const select = element("select", {});
  offer(select, [["", "Any"], ...words.map((word) => [word, capitalised(word.replace(` ${group}`, ""))])]);
  return element("label", {}, capitalised(group), select);
}

async function add(path, fields, form) {
  const voice = await askToReplace(path, fields, "Replace it?");
  form.elements.name.value = "";
  undecided = voice.name;
  await refresh();
  withKey(list, voice.speakers.length ? `listen ${voice.speakers[0].id}` : `Keep ${voice.name}`)?.focus();
  report(`Added ${voice.name}. Listen, then keep or delete it.`);
}

onSubmit(byId("record-form"), async () => {
  const form = byId("record-form");
  const audio = await recording();
  if (!audio) throw new Error("Record the speaker, or choose a file.");
  if (audio.size > mostBytes) {
    throw new Error(`The file is larger than the limit of ${mostBytes / 2 ** 20} MB. Ten seconds are enough.`);
  }
  const fields = new FormData(form);
  fields.set("audio", audio, "recording");
  await add("voices/recorded", fields, form);
  form.elements.transcript.value = "";
  form.elements.consent.checked = false;
  choose(null);
});

onSubmit(byId("design-form"), async () => {
  const form = byId("design-form");
  const words = [...byId("design-words").querySelectorAll("select")].map((select) => select.value);
  const description = words.filter(Boolean).join(", ");
  if (!description) throw new Error("Choose at least one quality for the voice.");
  await add("voices/designed", { ...Object.fromEntries(new FormData(form)), description }, form);
});

export async function refresh() {
  const library = await ask("voices");
  mostBytes = library.mostBytes;
  const voices = library.voices.map((voice) => ({ ...voice, undecided: voice.name === undecided }));
  drawEach(list, voices, drawVoice, "None yet. A voice that you add speaks every language.");
  drawEach(byId("voice-faults"), library.faults, (fault) => notice(fault, "warning"));
  byId("design-form").hidden = !library.designWords;
  drawEach(byId("design-words"), Object.entries(library.designWords ?? {}), drawDesignGroup);
}

export async function open() {
  await refreshLanguages();
  await refresh();
}
