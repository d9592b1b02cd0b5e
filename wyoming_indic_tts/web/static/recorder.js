// Getting a recording: from the microphone, the phone's recorder or a file.

import { byId } from "./dom.js";
import { duration } from "./formats.js";
import { clearMessages, reporter } from "./messages.js";
import { load } from "./player.js";
import { t } from "./words.js";

const LONGEST_SECONDS = 30;
const record = byId("record");
const report = reporter(record);
let chosen = null;
let stop = null;

function choose(blob, name) {
  chosen = blob;
  byId("clip").hidden = !blob;
  byId("clip-audio").pause();
  if (!blob) return;
  clearMessages();
  byId("clip-name").textContent = name;
  load(byId("clip-audio"), blob);
}

/** Forget a recording that was sent, unless the next has been chosen already. */
export function forget(sent) {
  if (chosen === sent) choose(null);
}

/** The recording to use, ending the one that is under way. */
export async function recording() {
  await stop?.();
  return chosen;
}

async function start() {
  // What a browser does for calls changes the timbre, which is the thing being cloned.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const recorder = new MediaRecorder(stream);
  const began = Date.now();
  const seconds = () => Math.floor((Date.now() - began) / 1000);
  const tick = () => {
    record.textContent = t("record.stop", { seconds: seconds() });
    if (seconds() >= LONGEST_SECONDS) recorder.stop();
  };
  const clock = setInterval(tick, 250);
  const ended = new Promise((resolve) => {
    recorder.addEventListener("dataavailable", ({ data }) => {
      clearInterval(clock);
      for (const track of stream.getTracks()) track.stop();
      record.textContent = t("record.start");
      record.classList.remove("recording");
      stop = null;
      choose(data, t("record.yours", { time: duration(seconds()) }));
      resolve();
    });
  });
  stop = () => {
    recorder.stop();
    return ended;
  };
  for (const player of document.querySelectorAll("audio")) player.pause();
  recorder.start();
  record.classList.add("recording");
  tick();
}

record.addEventListener("click", async () => {
  if (stop) return stop();
  clearMessages();
  stop = () => {}; // a second click while the browser asks must not open the microphone twice
  await start().catch((error) => {
    stop = null;
    report(error.name === "NotAllowedError" ? t("record.no-permission") : t("record.no-microphone"), "bad");
  });
});
addEventListener("hashchange", () => stop?.());

for (const input of [byId("upload"), byId("capture")]) {
  input.addEventListener("change", async () => {
    const [file] = input.files;
    input.value = "";
    if (!file) return;
    await stop?.();
    choose(file, file.name);
  });
}

const hasMicrophone = Boolean(navigator.mediaDevices?.getUserMedia);
record.hidden = !hasMicrophone;
byId("no-microphone").hidden = byId("capture-label").hidden = hasMicrophone;
