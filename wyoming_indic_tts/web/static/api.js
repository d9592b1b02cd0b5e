// Talking to the server.

import { parse, t } from "./words.js";

export const UNREACHABLE = "unreachable";

class ServerError extends Error {
  constructor(message, code, status) {
    super(message);
    Object.assign(this, { code, status });
  }
}

function unreachable(error) {
  throw error?.name === "AbortError" ? error : new ServerError(t("error.unreachable"), UNREACHABLE);
}

async function send(path, fields, signal) {
  // Home Assistant sets "no-referrer", under which some browsers give their Origin as "null".
  const options = { referrerPolicy: "same-origin", signal };
  if (fields instanceof FormData || fields instanceof Blob) {
    Object.assign(options, { method: "POST", body: fields });
  } else if (fields) {
    const headers = { "Content-Type": "application/json" };
    Object.assign(options, { method: "POST", headers, body: JSON.stringify(fields) });
  }
  const response = await fetch(`api/${path}`, options).catch(unreachable);
  if (response.ok) return response;
  const { status } = response;
  const { error, code } = await response.text().then(parse).catch(() => ({}));
  // Ingress answers for an add-on that is stopped.
  if (!error && status >= 502) unreachable();
  throw new ServerError(error ?? t("error.http", { status }), code, status);
}

// A server that hangs must not leave the page showing its last good news.
const LONGEST_READ_MS = 15_000;

export async function ask(path, fields) {
  const response = await send(path, fields, fields ? undefined : AbortSignal.timeout(LONGEST_READ_MS));
  return response.text().then(parse).catch(unreachable);
}

/** An `ask` for one thing that changes. A slow reply yields to a later one, or it could bring back a deleted row. */
export function askerFor(path) {
  let [asked, answered, newest] = [0, 0, null];
  return async (fields) => {
    const number = ++asked;
    const reply = await ask(path, fields);
    if (number > answered) [answered, newest] = [number, reply];
    return newest;
  };
}

export async function askForSound(path, fields, signal) {
  const response = await send(path, fields, signal);
  const standby = response.headers.get("X-Standby-Reason");
  return { blob: await response.blob().catch(unreachable), standby: standby && parse(decodeURIComponent(standby)) };
}

/** Refuse here what the server would refuse only after a long upload. */
export function checkSize(file, mostBytes) {
  if (file.size > mostBytes) throw new Error(t("error.too-large", { megabytes: mostBytes / 2 ** 20 }));
}
