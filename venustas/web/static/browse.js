// Stars, the parts of a page that arrive later, and turning a form.

import { byId, json, keepingUp, loaded, pause, reporting, request, setProse } from "./page.js";

const DEGREES_PER_PIXEL = 0.4, DEGREES_PER_KEY = 10, RETRY_MS = 1500, SLOWEST_PART_MS = 600000;

addEventListener("click", reporting(async ({ target }) => {
  if (!target.matches(".star")) return;
  const change = { id: target.dataset.id, starred: target.getAttribute("aria-pressed") !== "true" };
  target.setAttribute("aria-pressed", (await json("/api/star", change)).starred);
}));

async function follow(part) {
  for (let before; ; await pause(part.dataset.every ?? RETRY_MS)) {
    const response = document.hidden ? null : await request(part.dataset.part, undefined, SLOWEST_PART_MS).catch((error) => error);
    if (response instanceof Error) {
      if (response.cause && !part.dataset.every) return setProse(part, response.message);
      continue;
    }
    const html = await response?.text().catch(() => undefined);
    if (html === undefined) continue;
    if (html !== before) part.innerHTML = before = html; // from our templates, which escape all text
    if (part.querySelector(".job")) part.classList.add("watched");
    if (response.status === 200 && !part.dataset.every) return;
  }
}

function makeTurnable(picture) {
  const home = () => ({ azimuth: Number(picture.dataset.azimuth), elevation: Number(picture.dataset.elevation) });
  let camera = home(), last;
  const stored = picture.src;
  loaded(picture.dataset.large).then(({ src }) => { if (picture.src === stored) picture.src = src; }, () => {});
  const draw = keepingUp(async () => {
    picture.src = (await loaded(`${picture.dataset.turned}&${new URLSearchParams(camera)}`)).src;
  });
  const turn = (right, down) => {
    camera = { azimuth: camera.azimuth - right, elevation: Math.max(-90, Math.min(90, camera.elevation + down)) };
    draw();
  };
  picture.onpointerdown = (event) => { picture.setPointerCapture(event.pointerId); last = event; };
  picture.onpointermove = (event) => {
    if (!picture.hasPointerCapture(event.pointerId)) return;
    turn((event.clientX - last.clientX) * DEGREES_PER_PIXEL, (event.clientY - last.clientY) * DEGREES_PER_PIXEL);
    last = event;
  };
  picture.ondblclick = () => { camera = home(); draw(); };
  picture.onkeydown = (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    turn(step[0] * DEGREES_PER_KEY, step[1] * DEGREES_PER_KEY);
  };
}

document.querySelectorAll("[data-part]").forEach(follow);
if (byId("picture")?.dataset.turned) makeTurnable(byId("picture"));
