// One prepared announcement, or one variant of a template, with its true state.

import { ask } from "./api.js";
import { attempt, button, playButton } from "./buttons.js";
import { actions, code, hint, notice, row, tag, utterance, withKey } from "./dom.js";
import { play } from "./player.js";
import { t } from "./words.js";

const TONES = { ready: "good", damaged: "bad", "no-voice": "bad" };
let retaking = null; // the key of the one to play when its new take is complete

const keyOf = ({ id, variant }) => `${id} ${variant ?? ""}`;
const listen = ({ id, variant, text, voice }) => play("announcements/audio", { id, variant }, text, voice);

export const stateTag = ({ state }) => tag(t(`announcement.${state}`), TONES[state] ?? "warning");

export const explanations = ({ state, why, waiting, problem }) => [
  why && hint(t(`renewal.${why}`)),
  state === "damaged" && hint(t("prepared.audio-lost")),
  state === "no-voice" && hint(t("prepared.no-voice")),
  waiting && hint(t("prepared.waiting")),
  problem && notice(problem, "bad"),
];

export function drawAnnouncement(announcement, refresh, ...moreButtons) {
  const { id, variant, text, voice, take, state, why, playable, sameTake } = announcement;
  const key = keyOf(announcement);
  const retake = async () => {
    if (why === "take") return;
    await ask("announcements/retake", { id, variant });
    retaking = key;
    await refresh();
  };
  return row(
    utterance(text, voice.split("-")[0]),
    actions(variant === undefined && code(voice), playable && tag(t("common.take", { take: take + 1 })), stateTag(announcement)),
    ...explanations(announcement),
    sameTake && hint(t("prepared.same-take")),
    actions(
      playable && playButton(t("common.listen"), `listen ${key}`, () => listen(announcement)),
      playable && state !== "no-voice" && button(t("common.another-take"), `retake ${key}`, retake),
      ...moreButtons,
    ),
  );
}

export function playNewTake(announcements) {
  const made = announcements.find((each) => keyOf(each) === retaking && each.why !== "take");
  if (!made) return;
  const control = withKey(`listen ${retaking}`);
  retaking = null;
  if (control && !made.problem && !made.sameTake) attempt(control, () => listen(made));
}

addEventListener("hashchange", () => (retaking = null));
