// The household's own voices: hearing, adjusting, keeping and deleting them.

import { ask, askerFor } from "./api.js";
import { attempt, button, playButton } from "./buttons.js";
import { chimePairs, playableSounds, ratePairs, volumePairs } from "./delivery.js";
import { confirmed, insist } from "./dialog.js";
import { actions, byId, code, drawEach, element, heading, hint, keyed, notice, offer, row, tag } from "./dom.js";
import { agreeTo } from "./effects.js";
import { duration } from "./formats.js";
import { SAMPLES, languageName, speakerPair } from "./languages.js";
import { closePlayer, play, say } from "./player.js";
import { t } from "./words.js";

const askForLibrary = askerFor("voices");
// By name, the id of each trial that this browser made or heard. Another device may have replaced it since.
const seen = new Map();

export function noteSeen({ name, trial, trialId }) {
  if (trial) seen.set(name, trialId);
}

const asSeen = (name) => ({ name, trialId: seen.get(name) });

/** A trial and the voice that it would replace have one name. */
export const keyOf = ({ name, trial }, what) => `${what} ${trial ? "trial" : "voice"} ${name}`;

export const designWord = (word) => t(`design.${word.replaceAll(" ", "-")}`);

async function listen(voice, { id }) {
  await say(SAMPLES[id.split("-")[0]], id, true);
  noteSeen(voice);
}

async function adjust({ name, trial, trialId }, changes) {
  if (!trial) await agreeTo({ action: "adjust", name, ...changes }, t("voices.change?", { name }), t("voices.change"));
  const adjusted = await ask("voices/adjust", { name, trial, ...changes });
  if (seen.get(name) === trialId) noteSeen(adjusted);
  await refreshVoices();
  return adjusted;
}

async function changeTake(voice, step) {
  const adjusted = await adjust(voice, { take: voice.take + step });
  if (adjusted.speakers.length) await listen(adjusted, adjusted.speakers[0]);
}

async function editTranscript(voice) {
  const field = element("textarea", { dir: "auto", rows: 3, lang: voice.language, value: voice.transcript ?? "" });
  const isSaved = await confirmed({
    title: t("voices.transcript-of", { name: voice.name }),
    content: [element("label", {}, t("record.transcript"), hint(t("record.transcript-hint")), field)],
    action: t("common.save"),
    work: () => adjust(voice, { transcript: field.value }),
  });
  return isSaved && t("common.saved");
}

async function finish(path, fields, outcome) {
  await ask(path, fields);
  closePlayer();
  await refreshVoices();
  return outcome;
}

async function remove(which, name) {
  await agreeTo({ action: "delete", ...which }, t("voices.delete?", { name }), t("common.delete"), true);
  return finish("voices/remove", which, t("common.deleted", { name }));
}

async function keep({ name, replaces }) {
  await agreeTo({ action: "keep", ...asSeen(name) }, t("voices.replace?", { name }), t("common.replace"), replaces);
  return finish("voices/keep", asSeen(name), t("voices.kept", { name }));
}

async function discard({ name }) {
  await insist({ title: t("voices.discard?", { name }), action: t("voices.discard"), isDangerous: true });
  return finish("voices/discard", asSeen(name), t("voices.discarded", { name }));
}

function drawSetting(voice, setting, label, pairs, parse = Number) {
  const stored = String(voice[setting] ?? "");
  const select = keyed(keyOf(voice, setting), element("select", {}));
  offer(select, pairs, stored);
  select.addEventListener("change", () =>
    attempt(select, async () => {
      try {
        await adjust(voice, { [setting]: parse(select.value) });
      } finally {
        select.value = stored; // a change that was saved has drawn a new row
      }
    }),
  );
  return element("label", { className: "inline" }, label, select);
}

function drawSpeaker(voice, speaker) {
  const hear = playButton(t("common.listen"), `listen ${speaker.id}`, () => listen(voice, speaker));
  hear.setAttribute("aria-label", t("common.listen-to", { name: speaker.label }));
  return actions(
    hear,
    voice.trial ? element("span", { dir: "auto" }, speaker.label) : code(speaker.id),
    speaker.ready ? tag(t("common.ready"), "good") : tag(t("voices.not-ready"), "warning"),
  );
}

/** A speaker that is gone stays in the menu, so that choosing any other is a change. */
const likePairs = ({ like, likeSpeakers }) =>
  likeSpeakers.some(([name]) => name === like) ? likeSpeakers : [[like, t("voices.choose-speaker")], ...likeSpeakers];

function origin({ kind, description, take, seconds }) {
  if (kind === "preset") return t("voices.preset");
  if (kind === "recorded") return t("voices.recorded", { time: duration(seconds) });
  return t("voices.designed", { words: description.split(", ").map(designWord).join(", "), take: take + 1 });
}

function drawVoice(voice) {
  const { name, kind, take, trial, transcript } = voice;
  const action = (what, label, work, className) => button(label, keyOf(voice, what), work, className);
  const playRecording = () => play("voices/recording", { name, trial }, name).then(() => noteSeen(voice));
  const made = row(
    heading(
      element("h3", { dir: "auto" }, name),
      actions(
        trial && tag(t("voices.trial"), "warning"),
        voice.needsSpeaker && tag(t("voices.needs-speaker"), "warning"),
        voice.isDefault && tag(t("voices.default")),
        kind !== "preset" && tag(languageName(voice.language)),
      ),
    ),
    trial && hint(voice.replaces ? t("voices.trial-replaces") : t("voices.trial-new")),
    hint(origin(voice)),
    transcript && element("blockquote", { dir: "auto", lang: voice.language }, transcript),
    ...voice.notes.map((note) => notice(note, "warning")),
    ...voice.speakers.map((speaker) => drawSpeaker(voice, speaker)),
    actions(
      kind === "preset" && drawSetting(voice, "like", t("common.speaker"), likePairs(voice), String),
      drawSetting(voice, "rate", t("preset.pace"), ratePairs(voice.rate)),
      kind === "preset" && drawSetting(voice, "volume", t("preset.volume"), volumePairs(voice.volume)),
      kind === "preset" && drawSetting(voice, "chime", t("preset.chime"), chimePairs(voice.sounds, voice.chime), String),
      kind === "recorded" && playButton(t("voices.recording"), keyOf(voice, "recording"), playRecording),
      kind === "recorded" && action("transcript", t("voices.transcript"), () => editTranscript(voice)),
      kind === "designed" && action("next", t("common.another-take"), () => changeTake(voice, 1)),
      kind === "designed" && take > 0 && action("previous", t("common.previous-take"), () => changeTake(voice, -1)),
      !trial && action("delete", t("common.delete"), () => remove({ name }, name), "danger"),
    ),
    trial &&
      actions(
        action("keep", t("voices.keep"), () => keep(voice), "primary"),
        action("discard", t("voices.discard"), () => discard(voice), "danger"),
      ),
  );
  made.classList.toggle("trial", trial);
  return made;
}

function drawDamaged({ folder, name, code: fault, detail }) {
  return row(
    heading(element("h3", { dir: "auto" }, name), tag(t(`fault.${fault}`), "bad")),
    hint(detail),
    actions(button(t("common.delete"), `delete folder ${folder}`, () => remove({ folder }, name), "danger")),
  );
}

/** Draw the list, and return what the forms need to know. */
export async function refreshVoices() {
  const [library, { sounds }] = await Promise.all([askForLibrary(), ask("sounds")]);
  const names = playableSounds(sounds);
  const likeSpeakers = library.likeSpeakers.map(speakerPair);
  for (const name of seen.keys()) if (!library.trials.some((trial) => trial.name === name)) seen.delete(name);
  for (const trial of library.trials) if (!seen.has(trial.name)) noteSeen(trial);
  const voices = [...library.trials, ...library.voices].map((voice) => ({ ...voice, sounds: names, likeSpeakers }));
  const draw = (item) => (item.kind ? drawVoice(item) : drawDamaged(item));
  drawEach(byId("own-voices"), [...voices, ...library.damaged], draw, t("voices.none"));
  return { ...library, sounds: names };
}
