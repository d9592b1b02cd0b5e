// The choices of pace, volume and chime that a voice or a message can have.

import { count, decibels } from "./formats.js";
import { t } from "./words.js";

const RATES = [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5, 2];
const VOLUMES = [-24, -18, -12, -6, -3, 0, 3, 6, 12];

/** A value that was set on the command line is offered too. */
const including = (usual, own, label) =>
  [...new Set([...usual, own])].sort((a, b) => a - b).map((value) => [String(value), label(value)]);

export const ratePairs = (own = 1) => including(RATES, own, (rate) => `${count(rate)}×`);
export const volumePairs = (own = 0) => including(VOLUMES, own, decibels);

export const playableSounds = (sounds) => sounds.filter(({ problem }) => !problem).map(({ name }) => name);

/** The text with the tags that ask for these choices. A sound's name cannot hold a quote or a bracket. */
export function withDelivery(text, { chime, rate, volume, urgent }) {
  if (!text) return "";
  const attributes = [
    rate && rate !== "1" && `rate="${Math.round(100 * rate)}%"`,
    Number(volume) && `volume="${volume > 0 ? "+" : ""}${volume}dB"`,
  ].filter(Boolean);
  const spoken = attributes.length ? `<prosody ${attributes.join(" ")}>${text}</prosody>` : text;
  return [urgent && "<urgent>", chime && `<chime name="${chime}"/>`, spoken].filter(Boolean).join("");
}

export const chimePairs = (sounds, own) => [
  ["", t("preset.no-chime")],
  ...[...new Set([...sounds, own])].filter(Boolean).map((name) => [name, name]),
];
