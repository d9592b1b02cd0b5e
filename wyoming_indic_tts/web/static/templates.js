// Messages that stand for several: in our own {a|b} form, or in Home Assistant's template language.

import { ask } from "./api.js";

const JINJA = /\{\{.*?\}\}|\{%.*?%\}/gs;
const FIELD = /\{[^{}]*(\||\.\.)[^{}]*\}/;

export const hasJinja = (text) => text.search(JINJA) >= 0;

/** Whether it has a field that Home Assistant would not fill in, and a speaker would read out. */
export const hasFields = (text) => FIELD.test(text.replace(JINJA, " "));

/**
 * One message that `typed` stands for, as `text`, with the number of `variants` if it is a template.
 * A template that cannot be filled in has an `error` and no text.
 */
export async function example(typed) {
  if (!typed.text.includes("{")) return { text: typed.text };
  try {
    const { template, variants, examples, reason } = await ask("announcements/count", typed);
    return template ? { text: examples[0], variants, reason } : { text: typed.text };
  } catch (error) {
    return hasJinja(typed.text) || hasFields(typed.text) ? { error } : { text: typed.text, error };
  }
}
