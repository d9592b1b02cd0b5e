// Preparing every announcement in a file.

import { ask } from "./api.js";
import { onSubmit } from "./buttons.js";
import { byId, drawEach, notice, offer } from "./dom.js";
import { count } from "./formats.js";
import { thenClear } from "./forms.js";
import { known, refreshLanguages, speakerPairs, spokenLanguagePairs } from "./languages.js";
import { t } from "./words.js";

const form = byId("import-form");
const { list, language, speaker } = form.elements;

const offerSpeakers = () => offer(speaker, speakerPairs(language.value), speaker.value || known.default.speaker);
const showFileName = () => (byId("import-file").textContent = list.files[0]?.name ?? "");
const showRefused = (lines) => drawEach(byId("import-refused"), lines, (line) => notice(t("import.refused", line), "warning"));

export async function offerImportVoices() {
  await refreshLanguages();
  offer(language, spokenLanguagePairs(), language.value || known.default.language);
  offerSpeakers();
}

onSubmit(form, async () => {
  const [file] = list.files;
  if (!file) throw new Error(t("import.missing"));
  showRefused([]);
  const query = new URLSearchParams({ name: file.name, voice: `${language.value}-${speaker.value}` });
  const { result } = await thenClear(form, ["list"], () => ask(`announcements/import?${query}`, file));
  showFileName();
  showRefused(result.refused);
  dispatchEvent(new Event("imported"));
  const skipped = result.refusedCount && t("pronunciations.skipped", { count: count(result.refusedCount) });
  if (!result.added) throw new Error(skipped);
  return [t("import.added", { count: count(result.added) }), skipped].filter(Boolean).join(" ");
});

list.addEventListener("change", showFileName);
language.addEventListener("change", offerSpeakers);
