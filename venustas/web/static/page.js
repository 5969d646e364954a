// What every page's script needs: requests, files, fields, and telling the user when one fails.

const PATIENCE_MS = 20000, PIECE_BYTES = 60000;
export const LONG_MS = 600000; // for work that may have to compile kernels or read a large file
// Sent with each request, so that a tab left open never writes into another study.
export const STUDY = document.querySelector("meta[name=study]").content;

export const byId = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const newToken = (letter) =>
  letter + [...crypto.getRandomValues(new Uint8Array(10))].map((n) => n.toString(16).padStart(2, "0")).join("");
export const isReturning = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);

export async function request(address, body, patience = PATIENCE_MS) {
  const isFile = body instanceof Blob;
  const headers = { "venustas-study": STUDY, "content-type": isFile ? "application/octet-stream" : "application/json" };
  const options = body === undefined ? { headers } : { headers, method: "POST", body: isFile ? body : JSON.stringify(body) };
  const response = await fetch(address, { ...options, cache: "no-store", signal: AbortSignal.timeout(patience) })
    .catch(() => { throw new Error("The server does not answer."); });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response;
}

export const json = async (...given) => (await request(...given)).json();

// Sends files in pieces, and returns the token by which a request can name them.
export async function uploaded(files, onProgress = () => {}) {
  const upload = newToken("u"), total = files.reduce((sum, file) => sum + file.size, 0);
  let sent = 0;
  for (const file of files) {
    for (let at = 0; at === 0 || at < file.size; at += PIECE_BYTES) {
      const piece = file.slice(at, at + PIECE_BYTES);
      await request("/api/upload?" + new URLSearchParams({ upload, name: file.name, size: file.size, at }), piece);
      onProgress((sent += piece.size) / (total || 1));
    }
  }
  return upload;
}

// What is typed into the visible fields that stand for options, by the options' names.
export function typed(within) {
  const options = {};
  for (const field of all("[data-option]", within)) {
    const { option, many } = field.dataset, isUnset = ["checkbox", "radio"].includes(field.type) && !field.checked;
    if (field.closest("[hidden]") || isUnset || !field.value.trim()) continue;
    options[option] = many === undefined ? field.value : [...options[option] ?? [], field.value];
  }
  return options;
}

// Storage that a browser may refuse, or that may be full, is a convenience and never a condition.
export function kept(area, key) {
  const name = `${STUDY}:${key}`, attempt = (action) => { try { return action(window[area]); } catch { return null; } };
  return {
    get: () => attempt((storage) => JSON.parse(storage.getItem(name))),
    set: (value) => attempt((storage) => { storage.setItem(name, JSON.stringify(value)); return true; }),
    clear: () => attempt((storage) => storage.removeItem(name)),
  };
}

// Shows a message, and resolves when the user has pressed its button. One that asks for more than
// to be closed takes the focus.
export function complain(message, button) {
  const box = byId("trouble"), before = document.activeElement;
  setProse(box.firstElementChild, message);
  box.lastElementChild.textContent = button ?? "Close";
  box.hidden = false;
  if (button) box.lastElementChild.focus();
  return new Promise((resolve) => {
    box.lastElementChild.onclick = () => { box.hidden = true; if (button) before?.focus(); resolve(); };
  });
}

export const reporting = (action) => (...values) =>
  action(...values).catch((error) => { complain(error.message); });

// For a form: its button rests while the action runs, and a refusal appears beside that button.
export function onSubmit(form, action) {
  const fault = form.querySelector(".fault"), button = form.querySelector("[type=submit]");
  form.addEventListener("input", () => setProse(fault, ""));
  // A browser says nothing of a wrong field that is folded away.
  form.addEventListener("invalid", ({ target }) => all("details", form).forEach((one) => { one.open ||= one.contains(target); }), true);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    setProse(fault, "");
    await action().catch((error) => { setProse(fault, error.message); fault.scrollIntoView({ block: "nearest" }); });
    button.ariaBusy = "false";
  };
}

// Runs one at a time, and once more if it was called meanwhile: a drag never builds up a queue.
// It resolves when it has caught up.
export function keepingUp(action) {
  let running, isDue = false;
  async function run() {
    while (isDue) {
      isDue = false;
      await reporting(action)();
    }
    running = null;
  }
  return () => { isDue = true; return running ??= Promise.resolve().then(run); };
}

export async function loaded(source) {
  const image = new Image();
  Object.assign(image, { src: source, alt: "", draggable: false });
  await image.decode().catch(() => { throw new Error("A picture could not be loaded."); });
  return image;
}

// Text in `backticks` is shown as code. Nothing is ever read as HTML.
export function setProse(holder, text) {
  holder.replaceChildren(...(text ? text.split("`") : []).map((part, k) => k % 2 ? element("code", {}, part) : part));
}
