// The disk that is used, and freeing what is not needed.

import { ask } from "./api.js";
import { onClick } from "./buttons.js";
import { insist } from "./dialog.js";
import { byId, drawEach, element, heading, row } from "./dom.js";
import { size } from "./formats.js";
import { t } from "./words.js";

const sum = (items) => size(items.reduce((total, { bytes }) => total + bytes, 0));

const drawItem = ({ title, bytes }) => row(heading(element("span", {}, title), element("span", {}, size(bytes))));

export async function refreshDisk() {
  const { used, unused, free } = await ask("disk");
  const items = [...used.map(({ kind, bytes }) => ({ title: t(`folder.${kind}`), bytes })), { title: t("disk.free"), bytes: free }];
  drawEach(byId("disk"), items, drawItem);
  byId("unused").textContent = unused.length ? t("disk.unused", { size: sum(unused) }) : t("disk.all-used");
  byId("prune").hidden = !unused.length;
  return unused;
}

onClick(byId("prune"), async () => {
  const unused = await refreshDisk();
  if (!unused.length) return "";
  await insist({
    title: t("disk.prune?", { size: sum(unused) }),
    content: [element("p", {}, t("disk.prune-hint")), element("ul", { className: "rows compact" }, ...unused.map(drawItem))],
    action: t("common.delete"),
    isDangerous: true,
  });
  const { deleted } = await ask("disk/prune", {});
  await refreshDisk();
  return t("disk.pruned", { size: sum(deleted) });
});
