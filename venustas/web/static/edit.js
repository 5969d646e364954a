// The editor. `form`, its weights and its ornament, is the truth; the sliders and the picture follow it.

import { byId, json, keepingUp, loaded, reporting } from "./page.js";

const RETRY_MS = 1500;
const sliders = [...document.querySelectorAll("[data-at]")];
const controls = [...document.querySelectorAll("[data-control]")];
const earlier = [];
let form = JSON.parse(byId("editor").dataset.form), settled = structuredClone(form);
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
  const { id, picture, judged } = await json("/api/edit/draw", form);
  byId("picture").src = picture;
  byId("picture").dataset.id = id;
  byId("score").textContent = scoreText(judged);
  if (!judged && byId("editor").dataset.hasJudge) retry = setTimeout(draw, RETRY_MS);
});

// A value between two choices is a blend of both.
function controlText({ dataset, step }, value) {
  const choices = JSON.parse(dataset.choices), both = new Set([Math.floor(value), Math.ceil(value)]);
  return step === "1" ? [...both].map((k) => choices[k] ?? k).join(" + ") : value.toFixed(2);
}

function showOrnament() {
  for (const slider of controls) {
    const [set, k, on] = JSON.parse(slider.dataset.control), value = form.ornament[set][k];
    slider.value = value;
    slider.nextElementSibling.value = controlText(slider, value);
    slider.parentElement.toggleAttribute("data-idle", k !== on && !form.ornament[set][on]);
  }
  for (const note of document.querySelectorAll("[data-switch]")) {
    const [set, on] = JSON.parse(note.dataset.switch);
    note.textContent = form.ornament[set][on] ? "on" : "off";
  }
}

function show() {
  showOrnament();
  for (const slider of sliders) {
    const [set, level, k] = JSON.parse(slider.dataset.at), value = form.weights[set][level][k];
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
  settled = structuredClone(form);
  byId("back").disabled = false;
}

const vary = reporting(async () => {
  const own = ++batch, grid = byId("variations");
  const neighbours = await json("/api/edit/variations", { ...form, reach: Number(byId("reach").value) });
  if (own !== batch) return;
  const buttons = neighbours.map(() => Object.assign(document.createElement("button"), { disabled: true }));
  grid.replaceChildren(...buttons);
  for (const [k, neighbour] of neighbours.entries()) {
    const { id, picture, judged } = await json("/api/edit/draw", neighbour);
    if (own !== batch) return;
    buttons[k].append(await loaded(picture), judged ? judged.score.toFixed(2) : ""); // near a winner, all percentiles are 100
    buttons[k].dataset.id = id;
    buttons[k].title = `Step into this variation${judged ? ": " + scoreText(judged) : ""}`;
    buttons[k].onclick = () => { form = structuredClone(neighbour); settle(); show(); vary(); };
    buttons[k].disabled = false;
  }
});

for (const slider of sliders) {
  const [set, level, k] = JSON.parse(slider.dataset.at);
  slider.oninput = () => { form.weights[set][level][k] = Number(slider.valueAsNumber.toFixed(4)); show(); };
  slider.onchange = settle;
}
for (const slider of controls) {
  const [set, k] = JSON.parse(slider.dataset.control);
  slider.oninput = () => { form.ornament[set][k] = slider.valueAsNumber; show(); };
  slider.onchange = settle;
}
for (const button of document.querySelectorAll("[data-source]")) {
  button.onclick = reporting(async () => {
    form = await json("/api/edit/zone", { ...form, ...button.dataset });
    settle();
    show();
  });
}
byId("vary").onclick = byId("reach").onchange = vary;
byId("back").onclick = () => { settled = earlier.pop(); form = structuredClone(settled); show(); };
byId("save").onclick = reporting(async () => {
  const { id, page, editor } = await json("/api/edit/save", form);
  Object.assign(byId("saved").firstElementChild, { href: page, textContent: id });
  byId("saved").hidden = false;
  history.replaceState(null, "", editor);
});
byId("download").onclick = reporting(async () => {
  const { name, text } = await json("/api/edit/recipe", form);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
});
show();
