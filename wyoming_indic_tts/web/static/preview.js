// A message as it will be spoken.

import { ask } from "./api.js";
import { byId, drawEach, notice, row, tag, utterance } from "./dom.js";
import { count, decibels, duration } from "./formats.js";
import { languageName, translatedLabel } from "./languages.js";
import { example, hasJinja } from "./templates.js";
import { t } from "./words.js";

let latest = 0;
let hasFailed = false;

export const previewHasFailed = () => hasFailed;

function drawRow({ note, tone, urgent, sentence, isForeign }) {
  if (note) return row(notice(note, tone));
  if (urgent) return row(tag(t("preview.urgent"), "bad"));
  const { text, language, emotion, pause, rate, volume, sound, isSilent, sound_problem, voice, voice_problem } = sentence;
  if (sound_problem) return row(notice(sound_problem, "warning"));
  return row(
    pause > 0 && tag(t("preview.pause", { time: duration(pause) })),
    text && utterance(text, language),
    sound && tag(t("preview.sound", { name: sound })),
    text && isForeign && tag(languageName(language)),
    voice && tag(translatedLabel(voice)),
    emotion && tag(t(`emotion.${emotion}`)),
    text && rate !== 1 && tag(t("preview.pace", { rate: count(rate) })),
    isSilent ? tag(t("preview.silent")) : volume && tag(t("preview.volume", { level: decibels(volume) })),
    voice_problem && notice(voice_problem, "warning"),
  );
}

function notesOn(typed, { variants, reason, error }) {
  const isJinja = hasJinja(typed.text);
  const figures = variants && { count: count(variants) };
  return [
    { note: isJinja && t("preview.jinja") },
    { note: figures && (isJinja ? t("preview.sentences", figures) : t("preview.template", figures)) },
    { note: reason, tone: "warning" },
    { note: error?.status === 400 ? t("preview.no-template", { reason: error.message }) : error?.message, tone: "warning" },
  ].filter(({ note }) => note);
}

/** Returns the example that was shown, unless a later one has taken its place. */
export async function preview(typed) {
  const number = ++latest;
  const shown = await example(typed);
  const reply = shown.text ? await ask("spoken-form", { ...typed, text: shown.text }).catch((error) => ({ error })) : {};
  if (number !== latest) return null;
  // A text that was refused would be refused again.
  hasFailed = [shown, reply].some(({ error }) => error && error.status !== 400);
  const language = typed.voice.split("-")[0];
  const rows = (reply.sentences ?? []).map((sentence) => ({ sentence, isForeign: sentence.language !== language }));
  if (reply.urgent && rows.length) rows.unshift({ urgent: true });
  rows.unshift(...(reply.error ? [{ note: reply.error.message, tone: "bad" }] : notesOn(typed, shown)));
  drawEach(byId("spoken"), rows, drawRow, t("preview.nothing"));
  return shown;
}
