// Small things that the browser keeps for the page. It may refuse, and then they are just forgotten.

// Under ingress, the storage is shared with Home Assistant and every other add-on.
const PREFIX = "wyoming-indic-tts.";

function shelf(area) {
  return {
    get(name) {
      try {
        return JSON.parse(window[area].getItem(PREFIX + name));
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        window[area].setItem(PREFIX + name, JSON.stringify(value));
      } catch {}
    },
  };
}

export const forThisTab = shelf("sessionStorage");
export const forThisBrowser = shelf("localStorage");
