// Talking to the server.

class ServerError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function send(path, fields) {
  // Home Assistant sets "no-referrer", under which some browsers give their Origin as "null".
  const options = { referrerPolicy: "same-origin" };
  if (fields instanceof FormData) {
    Object.assign(options, { method: "POST", body: fields });
  } else if (fields) {
    const headers = { "Content-Type": "application/json" };
    Object.assign(options, { method: "POST", headers, body: JSON.stringify(fields) });
  }
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new ServerError("The server does not answer. Check that it is running.");
  });
  if (!response.ok) {
    const { error } = await response.json().catch(() => ({}));
    const fallback = `The request failed (HTTP ${response.status}). Reload the page, or see the server's log.`;
    throw new ServerError(error ?? fallback, response.status);
  }
  return response;
}

export async function ask(path, fields) {
  return (await send(path, fields)).json();
}

/** Like `ask`, but where the server would overwrite something, the user decides. */
export async function askToReplace(path, fields, question) {
  try {
    return await ask(path, fields);
  } catch (error) {
    if (error.status !== 409 || !confirm(`${error.message} ${question}`)) throw error;
    if (!(fields instanceof FormData)) return ask(path, { ...fields, replace: true });
    fields.set("replace", "true");
    return ask(path, fields);
  }
}
