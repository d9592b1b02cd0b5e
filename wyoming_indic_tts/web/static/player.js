// The one player, at the foot of the page. What is asked for last replaces what came before.

import { UNREACHABLE, ask, askForSound } from "./api.js";
import { byId } from "./dom.js";
import { duration } from "./formats.js";
import { t } from "./words.js";

const PROGRESS_MS = 1000;
const WAV_HEADER_BYTES = 44;
const [player, audio] = ["player", "audio"].map(byId);
let wanted = new AbortController();
let opener = null;

export function load(media, blob) {
  URL.revokeObjectURL(media.src);
  media.src = URL.createObjectURL(blob);
}

function stop() {
  wanted.abort();
  wanted = new AbortController();
  audio.pause();
}

export function closePlayer() {
  stop();
  if (player.contains(document.activeElement)) opener?.focus();
  player.hidden = true;
}

function showWaiting(isWaiting) {
  for (const id of ["waiting", "stop"]) byId(id).hidden = !isWaiting;
  for (const id of ["audio", "download", "close"]) byId(id).hidden = isWaiting;
}

function showProgress(seconds, { speechSeconds, waitingFor } = {}) {
  const parts = [
    seconds ? t("player.waited", { time: duration(seconds) }) : t("player.working"),
    speechSeconds && t("player.made", { time: duration(speechSeconds) }),
    waitingFor,
  ];
  byId("waiting-text").textContent = parts.filter(Boolean).join(" ");
}

async function followProgress(ticket, signal) {
  const began = Date.now();
  showProgress(0);
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
    if (signal.aborted) return;
    const news = await ask(`speech/progress?ticket=${ticket}`).catch(() => ({}));
    if (!signal.aborted) showProgress(Math.round((Date.now() - began) / 1000), news);
  }
}

/** A long clip is sent as it is made, so its header has no sizes, and its outcome is asked for afterwards. */
async function fetchSound(path, fields, signal) {
  const outcome = () => ask(`speech/progress?ticket=${fields.ticket}`).catch(() => ({}));
  const { blob, standby } = await askForSound(path, fields, signal).catch(async (error) => {
    const cause = error.code === UNREACHABLE && (await outcome()).error;
    throw cause ? new Error(cause) : error;
  });
  const header = new DataView(await blob.slice(0, WAV_HEADER_BYTES).arrayBuffer());
  if (header.getUint32(4) !== 0xffffffff) return { blob, standby };
  header.setUint32(4, blob.size - 8, true);
  header.setUint32(40, blob.size - WAV_HEADER_BYTES, true);
  const whole = new Blob([header, blob.slice(WAV_HEADER_BYTES)], { type: blob.type });
  return { blob: whole, standby: (await outcome()).standby ?? standby };
}

/** Play the sound that a route gives. */
export async function play(path, fields, caption, fileName = caption) {
  stop();
  const request = wanted;
  const ticket = Math.random().toString(36).slice(2);
  opener = document.activeElement;
  byId("caption").textContent = caption;
  byId("standby").hidden = true;
  showWaiting(true);
  player.hidden = false;
  followProgress(ticket, request.signal);
  try {
    const { blob, standby } = await fetchSound(path, { ...fields, ticket }, request.signal);
    request.signal.throwIfAborted();
    load(audio, blob);
    Object.assign(byId("download"), { href: audio.src, download: `${fileName}.wav` });
    byId("standby").hidden = !standby;
    byId("standby").textContent = t("player.standby", { reason: standby });
    showWaiting(false);
    // A phone may insist on a tap after a long wait. The controls are there for that.
    audio.play().catch(() => {});
  } catch (error) {
    if (request === wanted) closePlayer();
    throw error;
  } finally {
    request.abort(); // ends the following of its progress
  }
}

/** With `wait`, wait for a voice that is not ready yet; the standby speaks only if that fails. */
export const say = (text, voice, wait = false) => play("speech", { text, voice, wait }, text, voice);

for (const id of ["stop", "close"]) byId(id).addEventListener("click", closePlayer);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog")) closePlayer();
});
// Whatever is scrolled into view stays clear of the player.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--player-height", `${player.offsetHeight}px`);
}).observe(player);
