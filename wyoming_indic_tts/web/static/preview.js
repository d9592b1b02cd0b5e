// A message as it will be spoken.

import { ask } from "./api.js";
import { byId, drawEach, notice, row, tag, utterance } from "./dom.js";
import { count, decibels, duration } from "./formats.js";
import { languageName } from "./languages.js";
import { t } from "./words.js";

let latest = 0;
let hasFailed = false;

export const previewHasFailed = () => hasFailed;

/** What is heard of a message: for a template, its first variant. */
export async function example(message) {
  if (!message.text.includes("{")) return { message };
  try {
    const { template, variants, examples } = await ask("announcements/count", message);
    if (!template) return { message };
    return { message: { ...message, text: examples[0] }, note: t("preview.template", { count: count(variants) }) };
  } catch (error) {
    return { message, note: error.status === 400 && t("preview.no-template", { reason: error.message }), tone: "warning" };
  }
}

function drawRow({ note, tone, urgent, sentence, isForeign }) {
  if (note) return row(notice(note, tone));
  if (urgent) return row(tag(t("preview.urgent"), "bad"));
  const { text, language, emotion, pause, rate, volume, sound, isSilent, isUnknownSound } = sentence;
  return row(
    pause > 0 && tag(t("preview.pause", { time: duration(pause) })),
    text && utterance(text, language),
    sound && !isUnknownSound && tag(t("preview.sound", { name: sound })),
    isUnknownSound && tag(t("preview.unknown-sound", { name: sound }), "warning"),
    text && isForeign && tag(languageName(language)),
    emotion && tag(t(`emotion.${emotion}`)),
    text && rate !== 1 && tag(t("preview.pace", { rate: count(rate) })),
    isSilent ? tag(t("preview.silent")) : volume && tag(t("preview.volume", { level: decibels(volume) })),
  );
}

/** Returns the message that was shown, unless a later one has taken its place. */
export async function preview(typed) {
  const number = ++latest;
  const { message, note, tone } = await example(typed);
  const reply = await ask("spoken-form", message).catch((error) => ({ error }));
  if (number !== latest) return null;
  // A text that was refused would be refused again.
  hasFailed = Boolean(reply.error) && reply.error.status !== 400;
  const language = message.voice.split("-")[0];
  const rows = reply.error
    ? [{ note: reply.error.message, tone: "bad" }]
    : reply.sentences.map((sentence) => ({ sentence, isForeign: sentence.language !== language }));
  if (reply.urgent && rows.length) rows.unshift({ urgent: true });
  if (note && !reply.error) rows.unshift({ note, tone });
  drawEach(byId("spoken"), rows, drawRow, t("preview.nothing"));
  return message;
}
