// Saying how something went, beside the control that was used, until the user moves on.

import { element, withKey } from "./dom.js";

/** The cause of a message that typing does not remove: only the next action does. */
export const LASTING = "lasting";

const shown = new Map(); // each message's element, with its control's key, its cause and its place on the page

const topOf = (message) => message.getBoundingClientRect().top + scrollY;
const placeBeside = (control, message) => (control.closest(".actions, .heading, label") ?? control).after(message);

/** Find out now where `control` is, since its work may redraw or remove it. */
export function reporter(control) {
  const card = control.closest(".card, dialog");
  const { key } = control.dataset;
  return (text, tone = "good", cause = undefined) => {
    if (!text) return;
    const message = element("p", { className: `outcome notice ${tone}`, dir: "auto" }, text);
    message.setAttribute("role", "alert");
    const present = withKey(key) || control;
    if (!card?.offsetHeight) {
      if (tone !== "bad") return;
      document.querySelector("main").prepend(message); // the user has gone to another section
    } else if (present.isConnected && !present.closest("[hidden]")) {
      placeBeside(present, message);
    } else {
      message.classList.add("floating");
      card.append(message);
    }
    shown.set(message, { key, cause, top: topOf(message) });
    message.scrollIntoView({ block: "nearest" });
  };
}

/** Remove every message, or those whose cause passes the test. */
export function clearMessages(isOver = () => true) {
  for (const [message, { cause }] of shown) {
    if (!isOver(cause)) continue;
    message.remove();
    shown.delete(message);
  }
}

addEventListener("drawn", () => {
  for (const [message, state] of shown) {
    if (!message.isConnected && withKey(state.key)) placeBeside(withKey(state.key), message);
    // A list that grows above a message must not push it off the screen.
    const [before, now] = [state.top, topOf(message)];
    const wasInView = before >= scrollY && before < scrollY + innerHeight;
    if (wasInView && now - before > 1 && !message.matches(".floating")) message.scrollIntoView({ block: "nearest" });
    state.top = now;
  }
});
addEventListener("input", () => clearMessages((cause) => cause !== LASTING), true);
addEventListener("hashchange", () => clearMessages(), true);
