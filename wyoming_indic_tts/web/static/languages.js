// The languages and their speakers, as the server last gave them, and something to say in each.

import { ask } from "./api.js";
import { offer } from "./dom.js";
import { hasWords, t } from "./words.js";

export const SAMPLES = {
  as: "নমস্কাৰ! আজি বতৰ ভাল।",
  bn: "নমস্কার! আজ তাপমাত্রা 28°C।",
  brx: "खुलुमबाय! नों माबोरै दं?",
  doi: "नमस्ते! तुंदा केह् हाल ऐ?",
  en: "Hello! It is 28°C outside.",
  gu: "નમસ્તે! આજે તાપમાન 28°C છે.",
  hi: "नमस्ते! आज तापमान 28°C है।",
  kn: "ನಮಸ್ಕಾರ! ಇಂದು ತಾಪಮಾನ 28°C ಇದೆ.",
  kok: "नमस्कार! तूं कसो आसा?",
  ks: "آداب! تُہۍ چھِوا وارٕ؟",
  mai: "प्रणाम! अहाँ केहन छी?",
  ml: "നമസ്കാരം! ഇന്ന് താപനില 28°C ആണ്.",
  mni: "ꯈꯨꯔꯨꯝꯖꯔꯤ꯫",
  mr: "नमस्कार! आज तापमान 28°C आहे.",
  ne: "नमस्ते! आज तापक्रम 28°C छ।",
  or: "ନମସ୍କାର! ଆଜି ତାପମାତ୍ରା 28°C ଅଛି।",
  pa: "ਸਤ ਸ੍ਰੀ ਅਕਾਲ! ਅੱਜ ਤਾਪਮਾਨ 28°C ਹੈ।",
  sa: "नमस्ते! भवतः स्वागतम् अस्ति।",
  sat: "ᱡᱚᱦᱟᱨ᱾",
  sd: "ڀلي ڪري آيا! توهان ڪيئن آهيو؟",
  ta: "வணக்கம்! இன்று வெப்பநிலை 28°C.",
  te: "నమస్కారం! ఈ రోజు ఉష్ణోగ్రత 28°C.",
  ur: "آداب! آج درجہ حرارت 28°C ہے۔",
};

export const known = { languages: [], default: {} };

export const languageOf = (code) => known.languages.find((language) => language.code === code);

/** A language's name in the page's language, where the browser knows it. */
export function languageName(code) {
  const { lang } = document.documentElement;
  const translated = lang !== "en" && new Intl.DisplayNames(lang, { type: "language", fallback: "none" }).of(code);
  return translated || (languageOf(code)?.name ?? code);
}

function languagePair({ code, nativeName }) {
  const name = languageName(code);
  return [code, code === document.documentElement.lang || name === nativeName ? nativeName : `${name} · ${nativeName}`];
}

export const spokenLanguagePairs = () => known.languages.filter(({ speakers }) => speakers.length).map(languagePair);

/** A household's own speakers keep the names that it gave them. */
export const speakerPair = ({ name, label }) => [name, hasWords(`speaker.${name}`) ? t(`speaker.${name}`) : String(label)];

export function translatedLabel(label) {
  const speaker = known.languages.flatMap(({ speakers }) => speakers).find((each) => each.label === label);
  return speaker ? speakerPair(speaker)[1] : label;
}

export const speakerPairs = (code) => (languageOf(code)?.speakers ?? []).map(speakerPair);

export async function refreshLanguages() {
  Object.assign(known, await ask("speakers"));
  for (const select of document.querySelectorAll("select[data-languages]")) {
    const pairs = known.languages.map(languagePair);
    if (select.dataset.languages === "or-all") offer(select, [["", t("common.every-language")], ...pairs]);
    else offer(select, pairs, select.value || known.default.language);
  }
}
