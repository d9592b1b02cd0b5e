// The pronunciations: one at a time, or the whole file in an editor.

import { ask, askerFor } from "./api.js";
import { button, onClick, onSubmit } from "./buttons.js";
import { choiceOf, insist } from "./dialog.js";
import { actions, byId, drawEach, element, notice, row, tag } from "./dom.js";
import { thenClear } from "./forms.js";
import { languageName, refreshLanguages } from "./languages.js";
import { forThisTab } from "./storage.js";
import { t } from "./words.js";

const editor = byId("editor");
const form = byId("spelling-form");
const askForFile = askerFor("pronunciations");
// The file that the editor began from, with its own line ends.
let basedOn = "";
let lastGoodSource = null;

const isEdited = () => editor.value !== basedOn.replace(/\r\n?/g, "\n");

/** Home Assistant closes this page without asking when another panel is opened, so edits are also kept. */
function noteEdits() {
  byId("unsaved").hidden = byId("revert").hidden = !isEdited();
  byId("restore").hidden = isEdited() || !lastGoodSource;
  forThisTab.set("pronunciations", isEdited() ? { basedOn, edited: editor.value } : null);
}

function edit(source, edited = source) {
  basedOn = source;
  editor.value = edited;
  noteEdits();
}

function show({ source, entries, faultyLines, problem, usingLastGood, lastGood }) {
  lastGoodSource = lastGood;
  if (!isEdited() && source !== basedOn) edit(source);
  else noteEdits();
  const warnings = [
    ...(problem ? [[problem, usingLastGood && t("pronunciations.last-good")].filter(Boolean).join(" ")] : []),
    ...faultyLines,
  ];
  drawEach(byId("pronunciation-faults"), warnings, (text) => notice(text, "warning"));
  drawEach(byId("entries"), entries, drawEntry, t("pronunciations.none"));
}

function drawEntry({ written, spoken, language, except }) {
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
      except.length > 0 && tag(t("pronunciations.except", { languages: languageNames(except) })),
      button(t("common.delete"), `delete ${language} ${written}`, remove, "danger"),
    ),
  );
}

const languageNames = (codes) => codes.map(languageName).join(", ");

async function askAboutExceptions(error) {
  const { content, chosen } = choiceOf([
    ["replace", t("pronunciations.everywhere")],
    ["keep", t("pronunciations.elsewhere")],
  ]);
  const title = t("pronunciations.exceptions?");
  await insist({ title, content: [element("p", {}, error.message), ...content], action: t("pronunciations.add") });
  return chosen();
}

async function askToSave(error, title) {
  await insist({ title, content: [element("p", {}, error.message)], action: t("common.save"), isDangerous: true });
  return true;
}

// By the code of the server's question, which is also the field for the answer.
const QUESTIONS = {
  exceptions: askAboutExceptions,
  empty: (error) => askToSave(error, t("pronunciations.empty?")),
  overwrite: (error) => askToSave(error, t("pronunciations.overwrite?")),
};

async function askAnswering(path, fields) {
  try {
    return await ask(path, fields);
  } catch (error) {
    if (error.status !== 409) throw error;
    return askAnswering(path, { ...fields, [error.code]: await QUESTIONS[error.code](error) });
  }
}

onSubmit(form, async () => {
  const entry = Object.fromEntries(new FormData(form));
  const { result, hasMovedOn } = await thenClear(form, ["written", "spoken"], () => askAnswering("pronunciations/add", entry));
  if (!hasMovedOn) form.elements.written.focus();
  await refresh();
  return [
    result.replaced ? t("pronunciations.replaced", { ...entry, old: result.replaced }) : t("pronunciations.added", entry),
    result.except.length && t("pronunciations.own-stays", { languages: languageNames(result.except) }),
  ].filter(Boolean).join(" ");
});

onSubmit(editor.form, async () => {
  const source = editor.value;
  const saved = await askAnswering("pronunciations", { source, basedOn });
  // What was typed meanwhile began from `source`, and lacks whatever the server merged in.
  if (editor.value === source) edit(saved.source);
  else edit(source, editor.value);
  await refresh();
  return [
    t("pronunciations.saved", { count: saved.entries.length }),
    saved.takenOver.length && t("pronunciations.merged", { names: saved.takenOver.join(", ") }),
    saved.faultyLines.length && t("pronunciations.skipped", { count: saved.faultyLines.length }),
  ].filter(Boolean).join(" ");
});

onClick(byId("restore"), () => {
  edit(basedOn, lastGoodSource);
  editor.focus();
  return t("pronunciations.restored");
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
