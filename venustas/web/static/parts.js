// What all pages do: stars, buttons that post, and the parts of a page that arrive or change later.

import { LONG_MS, all, byId, isReturning, json, pause, reporting, request, setProse } from "./page.js";

const RETRY_MS = 800;
const wakers = new Set();

export const refreshParts = () => wakers.forEach((wake) => wake());

// `data-every` makes it ask again for ever. Otherwise it does so while the status is 202.
export async function follow(part) {
  const address = part.dataset.part, { every } = part.dataset;
  for (let before; part.dataset.part === address; await rest(every ?? RETRY_MS)) {
    if (document.hidden && before !== undefined) continue;
    const response = await request(address, undefined, LONG_MS).catch((error) => error);
    if (part.dataset.part !== address) return;
    if (response instanceof Error) {
      if (response.cause && !every) return setProse(part, response.message);
      part.classList.add("cut-off");
      continue;
    }
    const html = await response.text().catch(() => undefined);
    if (html === undefined) continue;
    part.classList.remove("cut-off");
    if (html !== before) replace(part, before = html);
    part.dispatchEvent(new CustomEvent("part", { bubbles: true }));
    if (response.status === 200 && !every) return;
  }
}

function replace(part, html) {
  const focused = part.contains(document.activeElement) && document.activeElement.dataset.post;
  part.innerHTML = html; // from our templates, which escape all text
  if (focused) all("[data-post]", part).find((one) => one.dataset.post === focused)?.focus({ preventScroll: true });
  if (part.querySelector(".job")) part.classList.add("watched");
}

async function rest(ms) {
  let wake;
  await Promise.race([pause(ms), new Promise((resolve) => wakers.add(wake = resolve))]);
  wakers.delete(wake);
}

function showStars(isStarred) {
  for (const star of all(".star")) star.setAttribute("aria-pressed", isStarred(star.dataset.id) ?? star.getAttribute("aria-pressed"));
}

addEventListener("click", reporting(async ({ target }) => {
  const { id, post, body } = target.dataset;
  if (target.matches(".star")) {
    const { starred } = await json("/api/star", { id, starred: target.getAttribute("aria-pressed") !== "true" });
    showStars((other) => other === id ? starred : undefined);
  } else if (post) {
    target.disabled = true;
    const { next } = await json(post, JSON.parse(body ?? "{}"), LONG_MS).finally(() => { target.disabled = false; });
    if (next) location.assign(next);
    else refreshParts();
  }
}));

// Back shows a page as it was, without the stars that were given since.
addEventListener("pageshow", async ({ persisted }) => {
  if (!(persisted || isReturning) || !document.querySelector(".star")) return;
  const starred = await json("/api/starred").catch(() => null);
  if (starred) showStars((id) => starred.includes(id));
});

// A page that waits for the library's first forms.
addEventListener("part", ({ target }) => {
  if (byId("waiting") && Number(target.firstElementChild?.dataset.have) >= Number(byId("waiting").dataset.needs)) location.reload();
});

all("[data-part]").forEach(follow);
