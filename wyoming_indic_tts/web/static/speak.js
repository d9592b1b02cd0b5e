// Trying a voice.

import { ask } from "./api.js";
import { attempt, onClick, onSubmit } from "./buttons.js";
import { byId, offer } from "./dom.js";
import { SAMPLES, known, languageOf, languagePair, refreshLanguages, speakerPairs } from "./languages.js";
import { say } from "./player.js";
import { example, preview, previewHasFailed } from "./preview.js";
import { showTake } from "./speaker-take.js";
import { forThisTab } from "./storage.js";
import { t } from "./words.js";
import { speakAction } from "./yaml.js";

const [language, speaker, emotion, text] = ["language", "speaker", "emotion", "text"].map(byId);
const TYPING_PAUSE_MS = 200;
let previewTimer;

const choices = () => ({ language: language.value, speaker: speaker.value, emotion: emotion.value });

const message = () => ({
  text: text.value.trim(),
  voice: Object.values(choices()).filter(Boolean).join("-"),
});

function offerChoices(wanted) {
  const spoken = known.languages.filter((each) => each.speakers.length);
  offer(language, spoken.map(languagePair), wanted.language);
  offer(speaker, speakerPairs(language.value), wanted.speaker);
  const emotions = languageOf(language.value)?.speakers[speaker.selectedIndex]?.emotions ?? [];
  const named = emotions.map((name) => [name, t(`emotion.${name}`)]);
  offer(emotion, [["", t("emotion.neutral")], ...named], wanted.emotion);
  emotion.disabled = !emotions.length;
  if (text.value === SAMPLES[text.lang]) text.value = SAMPLES[language.value] ?? "";
  text.lang = language.value;
  showTake(message().voice);
}

const isPresent = (other) => JSON.stringify(other) === JSON.stringify(message());

function showYaml(shown) {
  const yaml = shown.text && shown.voice ? speakAction(shown) : "";
  if (yaml !== byId("yaml").textContent) byId("yaml").textContent = yaml; // which would undo a selection
}

function showMessage(delay = 0) {
  const typed = message();
  forThisTab.set("speak", { ...choices(), text: text.value });
  showYaml(typed);
  clearTimeout(previewTimer);
  previewTimer = setTimeout(async () => {
    const shown = await preview(typed);
    if (shown && isPresent(typed)) showYaml(shown);
  }, delay);
}

/** Nothing may be awaited before the copy is asked for. */
async function copyYaml() {
  const yaml = byId("yaml");
  if (!yaml.textContent) throw new Error(t("error.nothing-to-say"));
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
  const heard = (await example(message())).message;
  await say(heard.text, heard.voice);
}

async function prepare() {
  const asked = message();
  await ask("announcements/prepare", { ...asked, background: true });
  return isPresent(asked) ? t("speak.prepared") : "";
}

for (const select of [language, speaker, emotion]) {
  select.addEventListener("change", () => {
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

export async function open() {
  await refreshLanguages();
  const isFirstTime = !language.value;
  const saved = isFirstTime ? forThisTab.get("speak") : choices();
  offerChoices(saved ?? known.default);
  if (isFirstTime) text.value ||= saved?.text ?? SAMPLES[language.value] ?? "";
  showMessage();
}

export async function refresh() {
  if (previewHasFailed()) await open();
}
