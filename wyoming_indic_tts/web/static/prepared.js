// The announcements and templates that are made ahead of time.

import { drawAnnouncement, explanations, playNewTake, stateTag } from "./announcement.js";
import { ask, askerFor } from "./api.js";
import { button } from "./buttons.js";
import { insist } from "./dialog.js";
import { actions, byId, code, drawEach, element, hint, progress, row, tag, utterance } from "./dom.js";
import { count, duration, size } from "./formats.js";
import { showFound } from "./found.js";
import { refreshHistory } from "./history.js";
import { offerImportVoices } from "./importing.js";
import { refreshVariants, showVariants } from "./variants.js";
import { t } from "./words.js";

const askForList = askerFor("announcements");
// A large home's list is work for a small server, so it is asked for less often.
const MS_A_FOUND_MESSAGE = 10;
let freshUntil = 0;

function deleteButton({ id, text }, title) {
  const remove = async () => {
    const content = text ? [element("blockquote", { dir: "auto" }, text)] : [];
    await insist({ title, content, action: t("common.delete"), isDangerous: true });
    await ask("announcements/remove", { id });
    await refreshList();
    return t("prepared.deleted");
  };
  return button(t("common.delete"), `delete ${id}`, remove, "danger");
}

function drawTemplate(template) {
  const { id, text, voice, state, waiting, done, total, secondsLeft, bytes, chosen } = template;
  const figures = [
    t("template.progress", { done: count(done), total: count(total), size: size(bytes) }),
    state !== "ready" && !waiting && secondsLeft && t("template.time-left", { time: duration(Math.ceil(secondsLeft)) }),
    chosen && t("template.chosen", { count: count(chosen) }),
  ];
  const summary = figures.filter(Boolean).join(" ");
  return row(
    utterance(text, voice.split("-")[0]),
    actions(code(voice), tag(t("template.tag")), stateTag(template)),
    done < total ? progress(summary, done, total) : hint(summary),
    ...explanations(template),
    actions(
      button(t("variants.title"), `variants ${id}`, () => showVariants(template)),
      deleteButton(template, t("template.delete?")),
    ),
  );
}

function drawDamaged(record) {
  const { text, voice, why } = record;
  return row(
    text && utterance(text, ""),
    actions(voice && code(voice), tag(t("announcement.damaged"), "bad")),
    hint(why === "newer" ? t("prepared.newer") : t("prepared.unreadable")),
    actions(deleteButton(record, t("prepared.delete?"))),
  );
}

function draw({ damaged, template, announcement }) {
  if (damaged) return drawDamaged(damaged);
  if (template) return drawTemplate(template);
  return drawAnnouncement(announcement, refreshList, deleteButton(announcement, t("prepared.delete?")));
}

async function refreshList() {
  const listing = await askForList();
  const { announcements, templates, damaged, found } = listing;
  freshUntil = Date.now() + MS_A_FOUND_MESSAGE * found.length;
  const items = [
    ...damaged.map((each) => ({ damaged: each })),
    ...templates.map((template) => ({ template })),
    ...announcements.map((announcement) => ({ announcement })),
  ];
  drawEach(byId("announcements"), items, draw, t("prepared.none"));
  showFound(listing);
  playNewTake(announcements);
  await refreshVariants([...templates, ...found]);
}

export async function refresh() {
  await Promise.all([Date.now() < freshUntil ? refreshVariants() : refreshList(), refreshHistory(refreshList)]);
}

export const open = () => Promise.all([refreshList(), refreshHistory(refreshList), offerImportVoices()]);

addEventListener("imported", () => (freshUntil = 0));
