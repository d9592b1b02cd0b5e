// Showing the section that the address names, and keeping it current.

import * as prepared from "./prepared.js";
import * as pronunciations from "./pronunciations.js";
import * as speak from "./speak.js";
import { refreshStatus, showBanners } from "./status.js";
import * as voices from "./voices.js";

const VIEWS = new Map(Object.entries({ speak, voices, pronunciations, prepared, status: {} }));
const POLL_MS = 2000;
let current;
let opened = null; // so that a section that could not load tries again

async function update() {
  const view = VIEWS.get(current);
  try {
    await (opened === view ? view.refresh?.() : view.open?.());
    opened = view;
    await refreshStatus();
  } catch (error) {
    showBanners([{ text: error.message, tone: "bad" }]);
  }
}

function navigate() {
  current = VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "speak";
  for (const section of document.querySelectorAll("[data-view]")) section.hidden = section.dataset.view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${current}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  opened = null;
  return update();
}

async function poll() {
  if (!document.hidden) await update();
  setTimeout(poll, POLL_MS);
}

addEventListener("hashchange", navigate);
navigate().then(() => setTimeout(poll, POLL_MS));
