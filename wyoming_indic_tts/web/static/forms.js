// Emptying a form after it was sent, without losing what the user has entered since.

/**
 * Run `work`, then empty the fields with these names, except those that were changed meanwhile.
 * Resolves to the result, and to whether the user has begun the next entry.
 */
export async function thenClear(form, names, work) {
  const touched = new Set();
  const note = ({ target }) => touched.add(target.name);
  form.addEventListener("input", note);
  try {
    const result = await work();
    for (const field of names.filter((name) => !touched.has(name)).map((name) => form.elements[name])) {
      if (field.type === "checkbox") field.checked = false;
      else field.value = "";
    }
    return { result, hasMovedOn: touched.size > 0 };
  } finally {
    form.removeEventListener("input", note);
  }
}
