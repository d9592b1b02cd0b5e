// The one player, at the foot of the page.

import { send } from "./api.js";
import { byId } from "./dom.js";

export function load(audio, blob) {
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(blob);
}

export async function play(response, caption, fileName) {
  const audio = byId("audio");
  load(audio, await response.blob());
  Object.assign(byId("download"), { href: audio.src, download: `${fileName}.wav` });
  byId("caption").textContent = caption;
  const reason = response.headers.get("X-Standby-Reason");
  byId("standby").hidden = !reason;
  byId("standby").textContent = reason && `This is the standby voice. ${decodeURIComponent(reason)}`;
  byId("player").hidden = false;
  // A phone may insist on a tap after a long wait. The controls are there for that.
  audio.play().catch(() => {});
}

/** With `patient`, wait for a voice that is not ready yet; the standby speaks only if that fails. */
export async function say(text, voice, patient = false) {
  await play(await send("speech", { text, voice, patient }), text, voice);
}
