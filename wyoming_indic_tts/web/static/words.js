// The page's own words, from words/<language>.json.

import { forThisBrowser } from "./storage.js";

const read = async (path) => (await fetch(path, { referrerPolicy: "same-origin" })).json();

/** Every translation, by language code. They are small, and switching then needs no server. */
const translations = await read("api/words");
const root = document.documentElement;

export const pageLanguages = Object.entries(translations).map(([code, words]) => [code, words["language.name"]]);

/** A sentence from the server, which reads in whichever language the page has at that moment. */
class Message {
  toString() {
    return this[root.lang] ?? this.en;
  }
}

/** Parse JSON from the server, in which an object with `en` is a message. */
export const parse = (json) =>
  JSON.parse(json, (key, value) => (typeof value?.en === "string" ? Object.assign(new Message(), value) : value));

export const hasWords = (key) => Object.hasOwn(translations.en, key);

/** The words for `key`, with each {name} in them filled from `values`. */
export function t(key, values = {}) {
  const words = translations[root.lang][key] ?? translations.en[key] ?? key;
  return words.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

function apply(code) {
  root.lang = code;
  root.dir = t("language.direction");
  for (const each of document.querySelectorAll("[data-t]")) each.textContent = t(each.dataset.t);
  for (const each of document.querySelectorAll("[data-t-label]")) each.setAttribute("aria-label", t(each.dataset.tLabel));
}

export function choosePageLanguage(code) {
  forThisBrowser.set("language", code);
  apply(code);
}

const wishes = [forThisBrowser.get("language"), ...navigator.languages.map((tag) => tag.toLowerCase().split("-")[0])];
apply(wishes.find((code) => Object.hasOwn(translations, code)) ?? "en");
