// The variants of one template: finding one, hearing it, and asking for another take.

import { drawAnnouncement, playNewTake } from "./announcement.js";
import { askerFor } from "./api.js";
import { attempt } from "./buttons.js";
import { byId, drawEach, withKey } from "./dom.js";
import { count } from "./formats.js";
import { t } from "./words.js";

const [card, search] = ["variants", "variant-search"].map(byId);
const askForVariants = askerFor("announcements/variants");
let shownId = null;

async function refresh() {
  const id = shownId;
  const { total, variants } = await askForVariants({ id, search: search.value });
  if (id !== shownId) return;
  const rows = variants.map((each) => ({ ...each, id }));
  drawEach(byId("variant-list"), rows, (each) => drawAnnouncement(each, refresh), t("variants.none"));
  byId("variant-count").textContent =
    total > rows.length ? t("variants.some", { shown: count(rows.length), total: count(total) }) : "";
  playNewTake(rows);
}

function close() {
  if (card.contains(document.activeElement)) withKey(`variants ${shownId}`)?.focus();
  card.hidden = true;
  shownId = null;
}

export async function showVariants({ id, text }) {
  shownId = id;
  search.value = "";
  await refresh();
  byId("variants-of").textContent = text;
  card.hidden = false;
  search.focus({ preventScroll: true });
  card.scrollIntoView({ block: "start" });
}

/** With the present list of `templates`, the variants of one that has gone are closed. */
export async function refreshVariants(templates) {
  if (templates ? templates.some(({ id }) => id === shownId) : shownId) await refresh();
  else close();
}

search.addEventListener("input", () => attempt(search, refresh));
byId("close-variants").addEventListener("click", close);
