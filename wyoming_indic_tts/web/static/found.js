// The connection to Home Assistant, and the messages that were found there.

import { button, playButton } from "./buttons.js";
import { actions, byId, code, drawEach, element, hint, notice, progress, row, tag, utterance } from "./dom.js";
import { count, duration, percent } from "./formats.js";
import { play } from "./player.js";
import { showVariants } from "./variants.js";
import { t } from "./words.js";

const CONNECTION_TONES = { connected: "good", unreachable: "warning", refused: "warning", "not-admin": "warning" };
const MESSAGE_TONES = { ready: "good", preparing: "warning" };
// A large home has thousands. Its automations start closed, and a closed one's rows are not drawn.
const MOST_SHOWN_UNASKED = 12;
const groups = new Map(); // by source: its element, and its messages

/** A connection that has something to add is not yet of use. */
export const connectionNote = ({ state, detail }) => ({
  text: [state !== "none" && t(`home.${state}`), detail].filter(Boolean).join(" "),
  tone: state === "connected" && detail ? "warning" : CONNECTION_TONES[state],
});

export function showConnection({ home, played_at_once }) {
  const notes = [connectionNote(home), !home.auto_prepare && { text: t("found.off") }].filter(Boolean);
  drawEach(byId("connection"), notes, ({ text, tone }) => notice(text, tone));
  const { count: atOnce, of } = played_at_once;
  byId("at-once").textContent = of ? t("history.at-once", { count: count(atOnce), total: count(of), share: percent(atOnce, of) }) : "";
}

function drawMessage(message) {
  const { id, text, voice, ready, total, state, reason, waiting, problem } = message;
  const figures = t("found.sentences-ready", { done: count(ready), total: count(total) });
  const listen = () => play("announcements/audio", { id, variant: 0 }, text, voice);
  return row(
    text && utterance(text, voice.split("-")[0]),
    actions(voice && code(voice), state === "ready" && reason ? tag(t("found.partly")) : tag(t(`found-state.${state}`), MESSAGE_TONES[state])),
    reason && hint(reason),
    waiting && hint(t("prepared.waiting")),
    problem && notice(problem, "bad"),
    (total > 1 || (total > 0 && reason)) && hint(figures),
    total > 0 &&
      actions(
        total === 1 && ready === 1 && playButton(t("common.listen"), `listen ${id}`, listen),
        button(t("found.takes"), `variants ${id}`, () => showVariants(message)),
      ),
  );
}

/** A message of which only a part can be known is never counted as ready. */
function tally(messages) {
  const known = messages.filter(({ state, reason }) => state !== "live" && !reason);
  return { done: known.filter(({ state }) => state === "ready").length, total: known.length, live: messages.length - known.length };
}

const readyOf = ({ done, total }) => t("found.ready", { done: count(done), total: count(total) });

function fillGroup({ details, messages }) {
  const figures = tally(messages);
  const tags = [
    figures.total && [readyOf(figures), figures.done < figures.total ? "warning" : "good"],
    figures.live && [t("found.live", { count: count(figures.live) })],
  ];
  drawEach(details.querySelector(".actions"), tags.filter(Boolean), (each) => tag(...each));
  drawEach(details.lastChild, details.open ? messages : [], drawMessage);
}

function drawGroup(source, open) {
  const summary = element("summary", {}, element("h3", { dir: "auto" }, source), element("span", { className: "actions" }));
  const details = element("details", { open }, summary, element("ul", { className: "rows" }));
  const group = { details, messages: [] };
  details.addEventListener("toggle", () => fillGroup(group));
  groups.set(source, group);
  return row(details);
}

function drawSummary({ done, total, live, foundReady, foundTotal, foundSecondsLeft }) {
  const figures = [
    total && t("found.summary", { done: count(done), total: count(total) }),
    foundSecondsLeft && t("template.time-left", { time: duration(Math.ceil(foundSecondsLeft)) }),
    live && t("found.summary-live", { count: count(live) }),
  ];
  const text = figures.filter(Boolean).join(" ");
  // The bar goes by sentences, of which one message can have hundreds.
  return foundReady < foundTotal ? progress(text, foundReady, foundTotal) : element("p", {}, text);
}

export function showFound({ found, foundReady, foundTotal, foundSecondsLeft }) {
  const bySource = new Map();
  for (const message of found) {
    const source = String(message.source);
    if (!bySource.has(source)) bySource.set(source, []);
    bySource.get(source).push(message);
  }
  drawEach(byId("found-summary"), found.length ? [{ ...tally(found), foundReady, foundTotal, foundSecondsLeft }] : [], drawSummary);
  drawEach(byId("found"), [...bySource.keys()], (source) => drawGroup(source, found.length <= MOST_SHOWN_UNASKED), t("found.none"));
  for (const [source, group] of groups) {
    if (bySource.has(source)) fillGroup(Object.assign(group, { messages: bySource.get(source) }));
    else groups.delete(source);
  }
}
