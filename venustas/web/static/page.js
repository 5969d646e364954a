// What every page's script needs: requests, and telling the user when one fails.

const PATIENCE_MS = 20000;
// Sent with each request, so that a tab left open never writes into a study that is served later.
const STUDY = document.querySelector("meta[name=study]").content;

export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function request(address, body, patience = PATIENCE_MS) {
  const headers = { "venustas-study": STUDY, "content-type": "application/json" };
  const options = body === undefined ? { headers } : { headers, method: "POST", body: JSON.stringify(body) };
  const response = await fetch(address, { ...options, cache: "no-store", signal: AbortSignal.timeout(patience) })
    .catch(() => { throw new Error("The server does not answer."); });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response;
}

export const json = async (address, body) => (await request(address, body)).json();

// Shows a message, and resolves when the user has pressed its button.
export function complain(message, button = "Close") {
  const box = byId("trouble");
  setProse(box.firstElementChild, message);
  box.lastElementChild.textContent = button;
  box.hidden = false;
  return new Promise((resolve) => {
    box.lastElementChild.onclick = () => { box.hidden = true; resolve(); };
  });
}

export const reporting = (action) => (...values) =>
  action(...values).catch((error) => { complain(error.message); });

// Runs one at a time, and once more if it was called meanwhile: a drag never builds up a queue.
export function keepingUp(action) {
  let isRunning = false, isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    for (isRunning = true; isDue; ) {
      isDue = false;
      await reporting(action)();
    }
    isRunning = false;
  };
}

export async function loaded(source) {
  const image = new Image();
  Object.assign(image, { src: source, alt: "", draggable: false });
  await image.decode().catch(() => { throw new Error("A picture could not be loaded."); });
  return image;
}

// Text in `backticks` is shown as code. Nothing is ever read as HTML.
export function setProse(element, text) {
  element.replaceChildren(...(text ?? "").split("`").map((part, k) =>
    k % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part));
}
