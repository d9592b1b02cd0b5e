// The pronunciations: one at a time, or the whole file in an editor.

import { ask, askerFor } from "./api.js";
import { button, onClick, onSubmit } from "./buttons.js";
import { askToReplace, insist } from "./dialog.js";
import { actions, byId, drawEach, element, notice, row, tag } from "./dom.js";
import { languageName, refreshLanguages } from "./languages.js";
import { forThisTab } from "./storage.js";
import { t } from "./words.js";

const editor = byId("editor");
const form = byId("spelling-form");
const askForFile = askerFor("pronunciations");
// The file that the editor began from, with its own line ends.
let basedOn = "";

const isEdited = () => editor.value !== basedOn.replace(/\r\n?/g, "\n");

/** Home Assistant closes this page without asking when another panel is opened, so edits are also kept. */
function noteEdits() {
  byId("unsaved").hidden = byId("revert").hidden = !isEdited();
  forThisTab.set("pronunciations", isEdited() ? { basedOn, edited: editor.value } : null);
}

function edit(source, edited = source) {
  basedOn = source;
  editor.value = edited;
  noteEdits();
}

function show({ source, entries, faultyLines, problem, usingLastGood }) {
  if (!isEdited() && source !== basedOn) edit(source);
  const warnings = [
    ...(problem ? [[problem, usingLastGood && t("pronunciations.last-good")].filter(Boolean).join(" ")] : []),
    ...faultyLines.map((fault) => t("pronunciations.faulty-line", fault)),
  ];
  drawEach(byId("pronunciation-faults"), warnings, (text) => notice(text, "warning"));
  drawEach(byId("entries"), entries, drawEntry, t("pronunciations.none"));
}

function drawEntry({ written, spoken, language }) {
  const remove = async () => {
    await insist({ title: t("pronunciations.delete?", { written }), action: t("common.delete"), isDangerous: true });
    await ask("pronunciations/remove", { written, language });
    await refresh();
    return t("common.deleted", { name: written });
  };
  return row(
    actions(
      element("p", {}, element("bdi", {}, written), " → ", element("bdi", { className: "spoken" }, spoken)),
      language && tag(languageName(language)),
      button(t("common.delete"), `delete ${language} ${written}`, remove, "danger"),
    ),
  );
}

onSubmit(form, async () => {
  const entry = Object.fromEntries(new FormData(form));
  const reply = await ask("pronunciations/add", entry);
  await refresh();
  form.elements.written.value = form.elements.spoken.value = "";
  form.elements.written.focus();
  return reply.replaced ? t("pronunciations.replaced", { ...entry, old: reply.replaced }) : t("pronunciations.added", entry);
});

onSubmit(editor.form, async () => {
  const source = editor.value;
  const saved = await askToReplace("pronunciations", { source, basedOn }, t("pronunciations.overwrite?"));
  edit(saved.source, editor.value === source ? saved.source : editor.value);
  await refresh();
  const skipped = saved.faultyLines.length && t("pronunciations.skipped", { count: saved.faultyLines.length });
  return [t("pronunciations.saved", { count: saved.count }), skipped].filter(Boolean).join(" ");
});

onClick(byId("revert"), async () => {
  await insist({ title: t("pronunciations.revert?"), action: t("pronunciations.revert"), isDangerous: true });
  edit(basedOn);
  editor.focus();
  await refresh();
});

editor.addEventListener("input", noteEdits);
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
const draft = forThisTab.get("pronunciations");
if (draft) edit(draft.basedOn, draft.edited);

export async function refresh() {
  show(await askForFile());
}

export async function open() {
  await refreshLanguages();
  await refresh();
}
