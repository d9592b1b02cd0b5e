// What state the server is in: in full under Status, and as banners elsewhere.

import { ask, askerFor } from "./api.js";
import { button, onClick } from "./buttons.js";
import { refreshDisk } from "./disk.js";
import { actions, byId, disclosure, drawEach, element, heading, hint, notice, progress, row, tag } from "./dom.js";
import { count, duration, moment, percent, size } from "./formats.js";
import { connectionNote, showConnection } from "./found.js";
import { t } from "./words.js";

const VERDICT_TONES = { failing: "bad", working: "", incomplete: "warning", warning: "warning", ready: "good" };
const STATE_TONES = { absent: "warning", "no-memory": "warning", stalled: "bad", failed: "bad", ready: "good" };
const CHECK_TONES = { failed: "bad", warning: "warning", absent: "", ok: "good" };
const rank = (finding) => Object.keys(CHECK_TONES).indexOf(finding.status);
const bold = (text) => element("strong", {}, text);
const link = (section) => element("a", { href: `#${section}` }, t(`nav.${section}`));
const isShown = () => location.hash === "#status";
const askForStatus = askerFor("status");
let engineStates = "";

const post = (path, fields) => ask(path, fields).then(refreshStatus);

function drawNotice({ text, tone, section, isAdvice }) {
  const made = notice(text, tone);
  if (section) made.append(" ", link(section));
  if (isAdvice) made.append(button(t("status.done"), "cache cleared", () => post("cache-cleared", {})));
  return made;
}

/** The log's own words, which a bug report needs, where the page has simpler ones. */
const logged = (message) => message.logged !== String(message) && message.logged;

function drawEngine({ engine, title, state, detail, done, total, download_bytes, retry_in, can_start, notes, measurements }) {
  const isUnderWay = ["contacting", "downloading", "checking", "building"].includes(state);
  const start = (label) => button(label, `start ${engine}`, () => post("engines/start", { engine }));
  const fetchIt = download_bytes ? t("status.download", { size: size(download_bytes) }) : t("status.set-up");
  return row(
    heading(bold(title), tag(t(`engine.${state}`), STATE_TONES[state])),
    isUnderWay ? progress(total ? `${detail} (${percent(done, total)})` : detail, done, total) : state !== "ready" && hint(detail),
    ...notes.map((note) => hint(note)),
    can_start &&
      !isUnderWay &&
      state !== "ready" &&
      actions(
        start(["absent", "optional"].includes(state) ? fetchIt : t("common.retry")),
        retry_in !== null && hint(t("status.retry-in", { time: duration(Math.ceil(retry_in)) })),
      ),
    disclosure(t("status.details"), ...measurements, ["failed", "stalled", "absent", "no-memory"].includes(state) && logged(detail)),
  );
}

function drawSpeed([engine, factor]) {
  const verdict = factor <= 1 ? tag(t("speed.keeps-up"), "good") : tag(t("speed.slower"));
  return row(
    heading(bold(engine), verdict),
    factor > 1 && hint(t("speed.advice"), " ", link("prepared")),
    disclosure(t("status.details"), t("speed.factor", { time: duration(factor) })),
  );
}

function drawFinding({ name, status, detail, measurement }) {
  return row(
    heading(bold(name), tag(t(`check.${status}`), CHECK_TONES[status])),
    hint(detail),
    disclosure(t("status.details"), measurement, status !== "ok" && logged(detail)),
  );
}

function showChecks({ running, findings, finished_at }) {
  byId("checked").textContent = running
    ? t("checks.running")
    : finished_at
      ? t("checks.finished", { time: moment(finished_at) })
      : t("checks.not-run");
  drawEach(byId("findings"), [...findings].sort((a, b) => rank(a) - rank(b)), drawFinding);
}

function notices({ verdict, machine, home, engines, problems, attention, unknown_voices, standby_reason, standby_time, doctor }) {
  const failedChecks = doctor.findings.filter(({ status }) => status === "failed").length;
  const standby = standby_reason && t("status.standby", { time: moment(standby_time), reason: standby_reason });
  const checks = failedChecks && t("status.failed-checks", { count: count(failedChecks), time: moment(doctor.finished_at) });
  return [
    { text: t(`verdict.${verdict}`), tone: VERDICT_TONES[verdict] },
    ...machine.map((text) => ({ text })),
    ...[...new Set(problems.map(String))].filter((text) => !engines.some(({ detail }) => `${detail}`.includes(text))).map((text) => ({ text, tone: "bad" })),
    ...attention.map((section) => ({ text: t(`attention.${section}`), tone: "bad", section })),
    { text: checks, tone: "bad" },
    home.state === "none" ? {} : connectionNote(home),
    { text: standby, tone: "warning", section: "prepared" },
    ...unknown_voices.map(({ id, reason }) => ({ text: t("status.unknown-voice", { id, reason }) })),
  ].filter(({ text }) => text);
}

/** The gist, without figures, since a screen reader would read out every change. */
function banners({ verdict, cache_advice }) {
  const isNews = !isShown() && ["failing", "working"].includes(verdict);
  return [
    isNews && { text: t(`verdict.${verdict}`), tone: VERDICT_TONES[verdict], section: "status" },
    cache_advice && { text: t("status.cache-advice"), tone: "warning", isAdvice: true },
  ].filter(Boolean);
}

export async function refreshStatus() {
  const status = await askForStatus().catch((error) => {
    // The last state is not shown as if it were the present one.
    document.body.classList.add("unknown-state");
    throw error;
  });
  document.body.classList.remove("unknown-state");
  drawEach(byId("banners"), banners(status), drawNotice);
  drawEach(byId("verdict"), notices(status), drawNotice);
  drawEach(byId("engines"), status.engines, drawEngine);
  drawEach(byId("speeds"), Object.entries(status.speeds), drawSpeed, t("speed.none"));
  showChecks(status.doctor);
  showConnection(status);
  byId("version").textContent = t("status.version", { version: status.version });
  // Adding up the disk is too much work for every poll.
  const states = status.engines.map(({ state }) => state).join();
  const hasChanged = engineStates && states !== engineStates;
  engineStates = states;
  if (hasChanged && isShown()) await refreshDisk();
}

onClick(byId("doctor"), () => post("doctor", {}));

export const open = refreshDisk;
