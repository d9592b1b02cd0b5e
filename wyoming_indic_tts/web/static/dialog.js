// Asking the user before going on.

import { ask } from "./api.js";
import { onSubmit } from "./buttons.js";
import { actions, element } from "./dom.js";
import { t } from "./words.js";

/**
 * Resolves to whether the user chose `action`. If there is `work`, it is done first, and its error keeps
 * the dialog open, with whatever was typed into `content`.
 */
export function confirmed({ title, content = [], action, isDangerous = false, work }) {
  const cancel = element("button", { type: "button", autofocus: isDangerous }, t("common.cancel"));
  const form = element(
    "form",
    { className: "stack" },
    element("h2", {}, title),
    ...content,
    actions(element("button", { className: isDangerous ? "primary dangerous" : "primary" }, action), cancel),
  );
  const dialog = element("dialog", {}, form);
  dialog.setAttribute("aria-label", title);
  cancel.addEventListener("click", () => dialog.close());
  onSubmit(form, async () => {
    await work?.();
    dialog.close("yes");
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/** Go on only if the user agrees. Otherwise the work that asked ends without a message. */
export async function insist(question) {
  if (!(await confirmed(question))) throw new DOMException("Cancelled", "AbortError");
}

/** Radio buttons for [value, label] pairs, of which the first is chosen. */
export function choiceOf(pairs) {
  const inputs = pairs.map(([value], index) => element("input", { type: "radio", name: "choice", value, checked: !index }));
  const content = inputs.map((input, index) => element("label", { className: "check" }, input, pairs[index][1]));
  return { content, chosen: () => inputs.find(({ checked }) => checked).value };
}

/** Like `ask`, but where the server would overwrite something, the user decides. */
export async function askToReplace(path, fields, title) {
  try {
    return await ask(path, fields);
  } catch (error) {
    if (error.status !== 409) throw error;
    await insist({ title, action: t("common.replace"), isDangerous: true });
    if (!(fields instanceof FormData)) return ask(path, { ...fields, replace: true });
    fields.set("replace", "true");
    return ask(path, fields);
  }
}
