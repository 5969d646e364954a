// The editor. `weights` is the truth; the sliders and the picture follow it.

import { byId, json, keepingUp, loaded, reporting } from "./page.js";

const RETRY_MS = 1500;
const sliders = [...document.querySelectorAll("[data-at]")];
const earlier = [];
let weights = JSON.parse(byId("editor").dataset.weights), settled = structuredClone(weights);
let retry, batch = 0;

function scoreText(judged) {
  if (!judged) return byId("editor").dataset.hasJudge ? "The judge is loading…" : "There is no judge to score it yet.";
  const { percentile, score, uncertainty, outside, taste } = judged;
  return [
    `percentile ${percentile.toFixed(1)}`,
    `score ${score.toFixed(2)} ± ${uncertainty.toFixed(2)}`,
    taste === "starter" && "starter taste",
    outside && "outside what the judge has seen",
  ].filter(Boolean).join(" · ");
}

const draw = keepingUp(async () => {
  clearTimeout(retry);
  const { id, picture, judged } = await json("/api/edit/draw", { weights });
  byId("picture").src = picture;
  byId("picture").dataset.id = id;
  byId("score").textContent = scoreText(judged);
  if (!judged && byId("editor").dataset.hasJudge) retry = setTimeout(draw, RETRY_MS);
});

function show() {
  for (const slider of sliders) {
    const [set, level, k] = JSON.parse(slider.dataset.at), value = weights[set][level][k];
    slider.value = value;
    slider.nextElementSibling.value = value.toFixed(3);
  }
  byId("back").disabled = !earlier.length;
  byId("saved").hidden = true;
  draw();
}

// One step for undo: a whole drag, or a variation.
function settle() {
  earlier.push(settled);
  settled = structuredClone(weights);
  byId("back").disabled = false;
}

const vary = reporting(async () => {
  const own = ++batch, grid = byId("variations");
  const neighbours = await json("/api/edit/variations", { weights, reach: Number(byId("reach").value) });
  if (own !== batch) return;
  const buttons = neighbours.map(() => Object.assign(document.createElement("button"), { disabled: true }));
  grid.replaceChildren(...buttons);
  for (const [k, neighbour] of neighbours.entries()) {
    const { id, picture, judged } = await json("/api/edit/draw", { weights: neighbour });
    if (own !== batch) return;
    buttons[k].append(await loaded(picture), judged ? judged.score.toFixed(2) : ""); // near a winner, all percentiles are 100
    buttons[k].dataset.id = id;
    buttons[k].title = `Step into this variation${judged ? ": " + scoreText(judged) : ""}`;
    buttons[k].onclick = () => { weights = structuredClone(neighbour); settle(); show(); vary(); };
    buttons[k].disabled = false;
  }
});

for (const slider of sliders) {
  const [set, level, k] = JSON.parse(slider.dataset.at);
  slider.oninput = () => { weights[set][level][k] = Number(slider.valueAsNumber.toFixed(4)); show(); };
  slider.onchange = settle;
}
byId("vary").onclick = byId("reach").onchange = vary;
byId("back").onclick = () => { settled = earlier.pop(); weights = structuredClone(settled); show(); };
byId("save").onclick = reporting(async () => {
  const { id, page, editor } = await json("/api/edit/save", { weights });
  Object.assign(byId("saved").firstElementChild, { href: page, textContent: id });
  byId("saved").hidden = false;
  history.replaceState(null, "", editor);
});
byId("download").onclick = reporting(async () => {
  const { name, text } = await json("/api/edit/recipe", { weights });
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
});
show();
