// What the server is doing, how fast it is, and what the checks find.

import { ask } from "./api.js";
import { byId, capitalised, drawEach, element, hint, notice, perform, tag } from "./dom.js";

const TONES = { failed: "bad", warning: "warning", absent: "", ok: "good" };
const rank = (finding) => Object.keys(TONES).indexOf(finding.status);

const percent = ({ done, total }) => (total ? ` (${Math.floor((100 * done) / total)}%)` : "");

function drawAdvice(advice) {
  const done = element("button", { type: "button", className: "small" }, "Done");
  done.addEventListener("click", () => ask("cache-cleared", {}).then(refreshStatus, () => {}));
  return element("p", { className: "notice warning" }, advice, done);
}

function drawActivity({ task, advice, text, tone }) {
  if (advice) return drawAdvice(advice);
  if (!task) return notice(text, tone);
  const bar = element("progress", task.total ? { max: task.total, value: task.done } : {});
  return element("label", {}, task.task + percent(task), bar);
}

function drawSpeed([engine, factor]) {
  const verdict = factor <= 1 ? tag("Keeps up with speech", "good") : tag("Slower than speech", "warning");
  return element(
    "li",
    {},
    element("div", { className: "heading" }, element("strong", {}, engine), verdict),
    hint(`${Number(factor.toPrecision(2))} s of work for each second of speech`),
  );
}

function drawFinding({ name, status, detail }) {
  const verdict = tag(status === "ok" ? "OK" : capitalised(status), TONES[status]);
  return element("li", {}, element("div", { className: "heading" }, element("strong", {}, name), verdict), hint(detail));
}

export function showBanners(banners) {
  drawEach(byId("banners"), banners, drawActivity);
}

export async function refreshStatus() {
  const status = await ask("status");
  const standby = status.standby_reason && `The standby voice has spoken. ${status.standby_reason}`;
  const advice = status.cache_advice ? [{ advice: status.cache_advice }] : [];
  const activity = [
    ...status.tasks.map((task) => ({ task })),
    ...status.problems.map((text) => ({ text, tone: "bad" })),
    ...(standby ? [{ text: standby, tone: "warning" }] : []),
    ...advice,
  ];
  const idle = { text: "Nothing is being downloaded or built, and nothing has gone wrong.", tone: "good" };
  drawEach(byId("activity"), activity.length ? activity : [idle], drawActivity);

  // The other sections get the gist. Percentages would have a screen reader talk without end.
  const gist = status.tasks.map(({ task }) => ({ text: `${task}… See Status for its progress.` }));
  if (status.problems.length) gist.push({ text: "Some voices are not available. Status says why.", tone: "bad" });
  showBanners(location.hash === "#status" ? [] : [...gist, ...advice]);

  drawEach(byId("speeds"), Object.entries(status.speeds), drawSpeed, "It is measured as the voices speak.");
  const { running, findings } = status.doctor;
  const whenEmpty = running ? "Checking…" : "They load the models and try them, which can take a few minutes.";
  drawEach(byId("findings"), findings.sort((a, b) => rank(a) - rank(b)), drawFinding, whenEmpty);
  byId("version").textContent = `Version ${status.version}`;
}

byId("doctor").addEventListener("click", () =>
  perform(byId("doctor"), async () => {
    await ask("doctor", {});
    await refreshStatus();
  }),
);
