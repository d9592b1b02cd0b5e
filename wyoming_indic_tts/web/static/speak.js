// Trying a voice.

import { ask } from "./api.js";
import { attempt, onClick, onSubmit } from "./buttons.js";
import { chimePairs, playableSounds, ratePairs, volumePairs, withDelivery } from "./delivery.js";
import { byId, drawEach, notice, offer } from "./dom.js";
import { SAMPLES, known, languageOf, refreshLanguages, speakerPairs, spokenLanguagePairs } from "./languages.js";
import { say } from "./player.js";
import { preview, previewHasFailed } from "./preview.js";
import { showTake } from "./speaker-take.js";
import { forThisTab } from "./storage.js";
import { example, hasFields, hasJinja } from "./templates.js";
import { t } from "./words.js";
import { speakAction } from "./yaml.js";

const [language, speaker, emotion, text] = ["language", "speaker", "emotion", "text"].map(byId);
const [chime, rate, volume, urgent] = ["chime", "rate", "volume", "urgent"].map(byId);
const TYPING_PAUSE_MS = 200;
let previewTimer;
let offered = ""; // what the server had when the choices were last drawn
let whyNoYaml = "";

const choices = () => ({ language: language.value, speaker: speaker.value, emotion: emotion.value });
const delivery = () => ({ chime: chime.value, rate: rate.value, volume: volume.value, urgent: urgent.checked });

const message = () => ({
  text: withDelivery(text.value.trim(), delivery()),
  voice: Object.values(choices()).filter(Boolean).join("-"),
});

function offerChoices(wanted) {
  offer(language, spokenLanguagePairs(), wanted.language);
  offer(speaker, speakerPairs(language.value), wanted.speaker);
  const emotions = languageOf(language.value)?.speakers[speaker.selectedIndex]?.emotions ?? [];
  const named = emotions.map((name) => [name, t(`emotion.${name}`)]);
  offer(emotion, [["", t("emotion.neutral")], ...named], wanted.emotion);
  emotion.disabled = !emotions.length;
  if (text.value === SAMPLES[text.lang]) text.value = SAMPLES[language.value] ?? "";
  text.lang = language.value;
  showTake(message().voice);
}

function offerDelivery(wanted, sounds) {
  offer(chime, chimePairs(sounds), wanted.chime);
  offer(rate, ratePairs(), wanted.rate || "1");
  offer(volume, volumePairs(), wanted.volume || "0");
  urgent.checked = Boolean(wanted.urgent);
}

const isPresent = (other) => JSON.stringify(other) === JSON.stringify(message());

/** A field such as {a|b} must not reach a speaker, so such a text has no YAML until it has an example. */
function showYaml(typed, shown) {
  const text = !hasFields(typed.text) ? typed.text : !hasJinja(typed.text) && shown?.text;
  const yaml = text && typed.voice ? speakAction({ ...typed, text }) : "";
  if (yaml !== byId("yaml").textContent) byId("yaml").textContent = yaml; // which would undo a selection
  if (!typed.text) whyNoYaml = t("error.nothing-to-say");
  else if (hasJinja(typed.text)) whyNoYaml = t("speak.mixed-templates");
  else whyNoYaml = shown?.error?.message ?? t("speak.still-reading");
}

function showMessage(delay = 0) {
  const typed = message();
  forThisTab.set("speak", { ...choices(), ...delivery(), text: text.value });
  showYaml(typed);
  clearTimeout(previewTimer);
  previewTimer = setTimeout(async () => {
    const shown = await preview(typed);
    if (shown && isPresent(typed)) showYaml(typed, shown);
  }, delay);
}

/** Nothing may be awaited before the copy is asked for. */
async function copyYaml() {
  const yaml = byId("yaml");
  if (!yaml.textContent) throw new Error(whyNoYaml);
  // Plain HTTP has no clipboard API, and a frame may be refused it.
  const copySelection = () => {
    getSelection().selectAllChildren(yaml);
    return document.execCommand("copy");
  };
  const isCopied = await (navigator.clipboard?.writeText(yaml.textContent).then(() => true, copySelection) ?? copySelection());
  if (!isCopied) throw new Error(t("speak.not-copied"));
  return t("speak.copied");
}

async function listen() {
  const typed = message();
  const { text, error } = await example(typed);
  if (text === undefined) throw error;
  await say(text, typed.voice);
}

async function prepare() {
  const asked = message();
  await ask("announcements/prepare", asked);
  return isPresent(asked) ? t("speak.prepared") : "";
}

const showGone = (notes) => drawEach(byId("gone"), notes.filter(Boolean), (note) => notice(note, "warning"));

for (const control of [language, speaker, emotion, chime, rate, volume, urgent]) {
  control.addEventListener("change", () => {
    showGone([]);
    offerChoices(choices());
    showMessage();
  });
}
text.addEventListener("input", () => showMessage(TYPING_PAUSE_MS));
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) text.form.requestSubmit();
});
onSubmit(text.form, listen, attempt);
onClick(byId("prepare"), prepare);
onClick(byId("copy"), copyYaml, attempt);

function redraw(sounds) {
  const isFirstTime = !language.value;
  const saved = isFirstTime ? forThisTab.get("speak") : { ...choices(), ...delivery() };
  offerChoices(saved ?? known.default);
  offerDelivery(saved ?? {}, sounds);
  if (isFirstTime) text.value ||= saved?.text ?? SAMPLES[language.value] ?? "";
  const gone = [
    saved?.speaker && saved.speaker !== speaker.value &&
      t("speak.voice-gone", { voice: `${saved.language}-${saved.speaker}`, other: speaker.selectedOptions[0]?.label }),
    saved?.chime && saved.chime !== chime.value && t("speak.chime-gone", { name: saved.chime }),
  ];
  if (gone.some(Boolean)) showGone(gone);
  showMessage();
}

/** Voices and sounds come and go on other devices too. */
export async function refresh() {
  const [{ sounds }] = await Promise.all([ask("sounds"), refreshLanguages()]);
  const before = offered;
  offered = JSON.stringify([known, sounds]);
  if (offered !== before || previewHasFailed()) redraw(playableSounds(sounds));
}

export function open() {
  offered = "";
  return refresh();
}
