// The announcements that were made ahead of time.

import { ask } from "./api.js";
import { button, byId, drawEach, element, tag } from "./dom.js";
import { say } from "./player.js";

function show({ announcements }) {
  const whenEmpty = "None yet. Under Speak, type one and choose “Prepare ahead of time”.";
  drawEach(byId("announcements"), announcements, drawAnnouncement, whenEmpty);
}

function drawAnnouncement({ id, text, voice, take }) {
  const listen = () => say(text, voice, true);
  const retake = async () => {
    show(await ask("announcements/retake", { id }));
    await listen();
  };
  const remove = async () => {
    if (confirm("Delete this announcement and its take?")) show(await ask("announcements/remove", { id }));
  };
  return element(
    "li",
    {},
    element("p", { className: "large", dir: "auto", lang: voice.split("-")[0] }, text),
    element("div", { className: "actions" }, element("code", {}, voice), tag(`Take ${take + 1}`)),
    element(
      "div",
      { className: "actions" },
      button("Listen", `listen ${id}`, listen, "play"),
      button("Another take", `retake ${id}`, retake),
      button("Delete", `delete ${id}`, remove, "danger"),
    ),
  );
}

export async function refresh() {
  show(await ask("announcements"));
}

export const open = refresh;
