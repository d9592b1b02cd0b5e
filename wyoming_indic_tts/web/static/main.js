// Showing the section that the address names, and keeping it current.

import { UNREACHABLE } from "./api.js";
import { byId, drawEach, notice, offer } from "./dom.js";
import { clearMessages } from "./messages.js";
import * as prepared from "./prepared.js";
import * as pronunciations from "./pronunciations.js";
import * as sounds from "./sounds.js";
import * as speak from "./speak.js";
import * as status from "./status.js";
import * as voices from "./voices.js";
import { choosePageLanguage, pageLanguages } from "./words.js";

// A section's `open` runs when it is shown, and its `refresh` every few seconds after that.
const VIEWS = new Map(Object.entries({ speak, voices, sounds, pronunciations, prepared, status }));
const POLL_MS = 2000;
let current;
let opened = null; // forgotten after a failure, since a server that has restarted may offer other things

function showFailure(error) {
  drawEach(byId("failure"), error ? [error.message] : [], (text) => notice(text, "bad"));
}

async function update() {
  const view = VIEWS.get(current);
  try {
    await Promise.all([opened === view ? view.refresh?.() : view.open(), status.refreshStatus()]);
    opened = view;
    showFailure(null);
    clearMessages((cause) => cause === UNREACHABLE);
  } catch (error) {
    opened = null;
    showFailure(error);
  }
}

function reopen() {
  opened = null;
  return update();
}

function navigate() {
  current = VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "speak";
  for (const section of document.querySelectorAll("[data-view]")) section.hidden = section.dataset.view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${current}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  return reopen();
}

async function poll() {
  if (!document.hidden) await update();
  setTimeout(poll, POLL_MS);
}

offer(byId("page-language"), pageLanguages, document.documentElement.lang);
byId("page-language").addEventListener("change", ({ target }) => {
  choosePageLanguage(target.value);
  reopen();
});
addEventListener("hashchange", navigate);
navigate().then(() => setTimeout(poll, POLL_MS));
