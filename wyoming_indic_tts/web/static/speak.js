// Trying a voice.

import { ask } from "./api.js";
import { byId, capitalised, drawEach, element, notice, offer, onSubmit, perform, tag } from "./dom.js";
import { SAMPLES, known, languageOf, languagePair, refreshLanguages } from "./languages.js";
import { say } from "./player.js";

const [language, speaker, emotion, text] = ["language", "speaker", "emotion", "text"].map(byId);
const TYPING_PAUSE_MS = 200;
let previewTimer;
let previews = 0;

const message = () => ({
  text: text.value.trim(),
  voice: [language.value, speaker.value, emotion.value].filter(Boolean).join("-"),
});

function offerChoices() {
  const spoken = known.languages.filter((each) => each.speakers.length);
  offer(language, spoken.map(languagePair), language.value || known.default.language);
  const speakers = languageOf(language.value)?.speakers ?? [];
  offer(speaker, speakers.map(({ name, label }) => [name, label]), speaker.value || known.default.speaker);
  const emotions = speakers[speaker.selectedIndex]?.emotions ?? [];
  offer(emotion, [["", "Neutral"], ...emotions.map((name) => [name, capitalised(name)])]);
  emotion.disabled = !emotions.length;
  if (!text.value || text.value === SAMPLES[text.lang]) text.value = SAMPLES[language.value] ?? "";
  text.lang = language.value;
}

function drawSentence({ error, sentence, foreign }) {
  if (error) return element("li", {}, notice(error, "bad"));
  return element(
    "li",
    {},
    sentence.pause > 0 && tag(`${sentence.pause} s pause`),
    element("p", { className: "large", dir: "auto", lang: sentence.language }, sentence.text),
    foreign && tag(languageOf(sentence.language).name),
    sentence.emotion && tag(sentence.emotion),
  );
}

async function preview() {
  const number = ++previews;
  const reply = await ask("spoken-form", message()).catch((error) => ({ error: error.message }));
  if (number !== previews) return;
  const rows = reply.sentences?.map((sentence, index) => ({
    index,
    sentence,
    foreign: sentence.language !== language.value,
  }));
  drawEach(byId("spoken"), rows ?? [reply], drawSentence, "There is nothing to say yet.");
  byId("yaml").textContent = reply.yaml ?? "";
}

async function copyYaml() {
  await preview();
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(byId("yaml").textContent);
    return "Copied.";
  }
  // Plain HTTP has no clipboard API.
  getSelection().selectAllChildren(byId("yaml"));
  return document.execCommand("copy") ? "Copied." : "Selected: copy it with your browser's menu.";
}

for (const select of [language, speaker, emotion]) {
  select.addEventListener("change", () => {
    offerChoices();
    preview();
  });
}
text.addEventListener("input", () => {
  clearTimeout(previewTimer);
  previewTimer = setTimeout(preview, TYPING_PAUSE_MS);
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) text.form.requestSubmit();
});
onSubmit(byId("speak-form"), () => say(message().text, message().voice));
byId("prepare").addEventListener("click", () =>
  perform(byId("prepare"), async () => {
    if (!text.reportValidity()) return "";
    await ask("announcements/prepare", message());
    return "It is ready, and listed under Prepared.";
  }),
);
byId("copy").addEventListener("click", () => perform(byId("copy"), copyYaml));

export async function open() {
  await refreshLanguages();
  offerChoices();
  await preview();
}
