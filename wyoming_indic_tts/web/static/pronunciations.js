// Editing the pronunciations.

import { ask, askToReplace } from "./api.js";
import { byId, drawEach, notice, onSubmit } from "./dom.js";
import { refreshLanguages } from "./languages.js";

const editor = byId("pronunciations");
let basedOn = ""; // the file as the server last gave it
let shown = ""; // the same, after the text area has changed its line ends

function show({ source, faults }) {
  editor.value = basedOn = source;
  shown = editor.value;
  drawEach(byId("pronunciation-faults"), faults, (fault) => notice(fault, "warning"));
}

async function save(source) {
  const saved = await askToReplace("pronunciations", { source, basedOn }, "Save yours over them?");
  show(saved);
  const skipped = saved.faults.length ? ` Lines skipped: ${saved.faults.length}.` : "";
  const advice = "Home Assistant replays what it has already heard until you run tts.clear_cache.";
  return `Saved. Pronunciations in use: ${saved.count}.${skipped} ${advice}`;
}

const cell = (text) => (/[=;|,"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

onSubmit(byId("pronunciations-form"), () => save(editor.value));

onSubmit(byId("spelling-form"), async () => {
  const { written, spoken, language } = byId("spelling-form").elements;
  const cells = [written, spoken, language].map((field) => field.value.trim()).filter(Boolean);
  const outcome = await save(`${editor.value.trimEnd()}\n${cells.map(cell).join(" = ")}\n`.trimStart());
  written.value = spoken.value = "";
  written.focus();
  return outcome;
});

export async function open() {
  await refreshLanguages();
  const file = await ask("pronunciations");
  if (editor.value === shown) show(file);
}
