// The action for Home Assistant. It is written here, since Safari lets a page copy only within the click.

import { hasJinja } from "./templates.js";

// JSON's strings are YAML's too, except that YAML refuses these characters or takes them for line ends.
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Always in quotes: Home Assistant's editor and its core disagree on which bare words are numbers. */
const quoted = (text) => JSON.stringify(text).replace(UNPRINTABLE, escaped);

/** A template is left for Home Assistant to fill in. It would refuse a stray "{{", "{%" or "{#". */
const withoutStrayBraces = (text) => (hasJinja(text) ? text : text.replace(/\{(?=[{%#])/g, "{{ '{' }}"));

export const speakAction = ({ text, voice }) => `action: tts.speak
target:
  entity_id: tts.wyoming_indic_tts
data:
  media_player_entity_id: media_player.your_speaker
  message: ${quoted(withoutStrayBraces(text))}
  language: ${voice.split("-")[0]}
  options:
    voice: ${voice}
`;
