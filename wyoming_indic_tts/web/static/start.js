// Starting the page, and starting again if one of its files did not arrive.

const RETRY_MS = 2000;
// A fault that a reload does not mend must not reload for ever. The notice in the markup then stays.
const MOST_RELOADS = 3;

function hasRules({ sheet }) {
  try {
    return sheet.cssRules.length > 0;
  } catch {
    return false;
  }
}

/** A browser remembers a module that failed, so only a reload fetches it again. */
async function reloadOnceAnswered() {
  const reloads = history.state?.reloads ?? 0;
  if (reloads >= MOST_RELOADS) return;
  const isAnswered = () => fetch("icon.svg", { referrerPolicy: "same-origin" }).then(({ ok }) => ok, () => false);
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  while (!(await isAnswered()));
  history.replaceState({ reloads: reloads + 1 }, "");
  location.reload();
}

try {
  await import("./main.js");
  document.body.classList.remove("loading");
  document.getElementById("loading").remove();
  if ([...document.querySelectorAll("link[rel=stylesheet]")].every(hasRules)) history.replaceState(null, "");
  else reloadOnceAnswered();
} catch (error) {
  console.error(error);
  reloadOnceAnswered();
}
