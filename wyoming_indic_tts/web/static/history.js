// The latest messages, and preparing one of them.

import { ask } from "./api.js";
import { button } from "./buttons.js";
import { insist } from "./dialog.js";
import { actions, byId, code, drawEach, element, hint, notice, row, tag, utterance } from "./dom.js";
import { count, duration, moment } from "./formats.js";
import { t } from "./words.js";

/** A field for the message, which can be filled with its numbers as they are or as ranges. */
function editorFor(text, template, voice) {
  const field = element("textarea", { className: "large", dir: "auto", rows: 3, value: template });
  const counted = hint();
  const showCount = async () => {
    const asked = field.value;
    const reply = await ask("announcements/count", { text: asked, voice }).catch((error) => ({ error }));
    if (asked !== field.value) return;
    counted.textContent = reply.error?.message ?? t("history.variants", { count: count(reply.variants) });
  };
  const choice = (label, value) => {
    const input = element("input", { type: "radio", name: "form", checked: value === template });
    input.addEventListener("change", () => {
      field.value = value;
      showCount();
    });
    return element("label", { className: "check" }, input, label);
  };
  field.addEventListener("input", showCount);
  showCount();
  const choices = template === text ? [] : [choice(t("history.with-ranges"), template), choice(t("history.as-it-is"), text)];
  return { field, content: [...choices, element("label", {}, t("speak.text"), field), counted] };
}

async function prepare({ text, voice }, onPrepared) {
  const { template } = await ask("announcements/ranges", { text });
  const { field, content } = editorFor(text, template, voice);
  await insist({
    title: t("speak.prepare"),
    content,
    action: t("history.prepare"),
    work: () => ask("announcements/prepare", { text: field.value, voice }),
  });
  await onPrepared();
  return t("history.prepared");
}

function drawMessage(message, onPrepared) {
  const { time, text, voice, wait, standby_reason, has_failed, error, asked_voice, is_secret } = message;
  return row(
    utterance(text, voice.split("-")[0]),
    error && notice(error, "bad"),
    asked_voice && notice(t("history.unknown-voice", { asked: asked_voice, voice }), "warning"),
    standby_reason && notice(t("history.standby", { reason: standby_reason }), "warning"),
    actions(
      element("span", { className: "hint" }, moment(time)),
      code(voice),
      is_secret && tag(t("history.secret")),
      wait !== null && tag(t("history.wait", { time: duration(wait) })),
      has_failed && tag(t("history.failed"), "bad"),
      !is_secret && !error && button(t("history.prepare"), `prepare ${time}`, () => prepare(message, onPrepared), "last"),
    ),
  );
}

export async function refreshHistory(onPrepared) {
  const { messages } = await ask("history");
  drawEach(byId("history"), messages, (message) => drawMessage(message, onPrepared), t("history.none"));
}
