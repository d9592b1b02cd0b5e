// Numbers, sizes and times, as the page's language writes them.

const locale = () => `${document.documentElement.lang}-IN`;
const inUnit = (value, unit, options) =>
  value.toLocaleString(locale(), { style: "unit", unit, maximumSignificantDigits: 2, ...options });

export const count = (value) => value.toLocaleString(locale(), { maximumFractionDigits: 2 });
export const percent = (done, total) => `${Math.floor((100 * done) / total)}%`;
export const decibels = (value) => `${value > 0 ? "+" : ""}${count(value)} dB`;

export function size(bytes) {
  const [unit, factor] = bytes >= 1e9 ? ["gigabyte", 1e9] : bytes >= 1e6 ? ["megabyte", 1e6] : ["kilobyte", 1e3];
  return inUnit(Math.max(bytes / factor, Math.sign(bytes)), unit, { maximumSignificantDigits: 3 });
}

export function duration(seconds) {
  if (seconds >= 5400) return inUnit(seconds / 3600, "hour", { unitDisplay: "long" });
  if (seconds >= 90) return inUnit(Math.round(seconds / 60), "minute", { unitDisplay: "long" });
  return inUnit(Math.round(seconds * 100) / 100, "second", { unitDisplay: "long" });
}

/** A time in seconds since 1970, with its date unless that is today. */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(locale(), { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}
