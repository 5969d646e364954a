// The editor. `state` is the truth: the controls, the picture and the variations all follow it.

import { at, merged, put, reading, same, withReading } from "./numbers.js";
import { LONG_MS, all, byId, element, isReturning, json, keepingUp, kept, reporting, setProse } from "./page.js";
import { viewer } from "./viewer.js";

const RETRY_MS = 1500, KEPT_STEPS = 40, KEPT_PICTURES = 200;
const { dataset } = byId("editor"), masters = JSON.parse(dataset.masters), original = JSON.parse(dataset.form);
const rows = all("[data-at]").map((row) => ({ row, place: JSON.parse(row.dataset.at), inputs: all("input, select", row) }));
const idIn = (address) => new URL(address, location).searchParams.get("id");
const draft = (address = location) => kept("localStorage", `draft:${idIn(address)}`), lastDraft = kept("localStorage", "last draft");
const drawings = new Map(); // by a form's text
const patterns = new Map(); // for each master, the last form in which it read more than 0

// `variations` are neighbours of `base`. A step of undo is a whole drag, a typed value or a variation.
let state = { form: structuredClone(original), base: null, variations: [] }, settled = structuredClone(state);
let earlier = [], later = [], locked = [];
let saved = { form: original }, retry, isKept = true;

const isUnsaved = () => !same(state.form, saved.form);
const openMembers = (master) => master.members.filter(({ place }) => !locked.includes(place[1]));
const formChanged = viewer(byId("viewer"), () => ["/api/edit/mesh", state.form]);

async function drawing(form) {
  const key = JSON.stringify(form), known = drawings.get(key);
  if (known?.judged || (known && !dataset.hasJudge)) return known;
  drawings.set(key, await json("/api/edit/draw", form, LONG_MS));
  if (drawings.size > KEPT_PICTURES) drawings.delete(drawings.keys().next().value);
  return drawings.get(key);
}

function scoreText({ judged, standing }) {
  if (!judged) return dataset.hasJudge ? "The judge is loading…" : "There is no judge to score it yet.";
  const score = judged.percentile < 100 && `score ${judged.score.toFixed(2)}`;
  const notes = [judged.taste === "starter" && "starter taste", judged.outside && "outside what the judge has seen"];
  return [standing, score, ...notes].filter(Boolean).join(" · ");
}

let drawn = null; // the form that the picture shows
const draw = keepingUp(async () => {
  clearTimeout(retry);
  const form = structuredClone(state.form);
  try {
    const found = await drawing(form);
    Object.assign(byId("picture"), { src: found.picture }).dataset.id = found.id;
    byId("score").textContent = scoreText(found);
    if (!found.judged && dataset.hasJudge) retry = setTimeout(draw, RETRY_MS);
    if (same(drawn, form)) drawVariations(); // the judge may have come since they were drawn
    else formChanged();
    drawn = form;
  } catch (error) {
    setProse(byId("score"), `This form could not be drawn, so the picture is of an earlier one. ${error.message}`);
    if (!error.cause) retry = setTimeout(draw, RETRY_MS);
    drawn = null;
  }
  byId("editor").classList.toggle("undrawn", !drawn);
  showTools();
});

const drawVariations = keepingUp(async () => {
  const { base, variations, form } = settled, grid = byId("variations");
  if (grid.children.length !== variations.length) grid.replaceChildren(...variations.map(() => element("button", { type: "button" })));
  const forms = variations.map((one) => merged(one, base, form, locked)), buttons = [...grid.children];
  // A picture that is out of date stays until its successor comes, but cannot be chosen.
  for (const [k, button] of buttons.entries()) button.disabled = button.dataset.id !== (drawings.get(JSON.stringify(forms[k]))?.id ?? "");
  for (const [k, button] of buttons.entries()) {
    const found = await drawing(forms[k]);
    if (settled.variations !== variations) return;
    const caption = found.judged?.score.toFixed(2) ?? ""; // near a winner, all percentiles are 100
    button.replaceChildren(element("img", { src: found.picture, alt: `Variation ${k + 1}` }), caption);
    Object.assign(button, { title: `Step into this variation: ${scoreText(found)}`, disabled: false }).dataset.id = found.id;
    button.onclick = () => vary(merged(variations[k], base, state.form, locked));
  }
});

const vary = reporting(async (form) => {
  if (form) change({ form, base: null, variations: [] }, true);
  const base = structuredClone(state.form);
  const variations = await json("/api/edit/variations", { ...base, locked, reach: byId("reach").valueAsNumber });
  if (form && !same(state.form, form)) return; // the user has gone on, or back
  change({ base, variations }, !form);
  if (form) settle(false);
});

// A value between two choices is a blend of both, which gets an entry of its own.
function showChoice(select, value) {
  select.querySelector("[data-blend]")?.remove();
  const name = (whole) => [...select.options].find((one) => Number(one.value) === whole)?.text ?? whole;
  if (![...select.options].some((one) => Number(one.value) === value)) {
    const text = [...new Set([Math.floor(value), Math.ceil(value)])].map(name).join(" + ");
    select.appendChild(new Option(text, value)).dataset.blend = "";
  }
  select.value = value;
}

function showValue(inputs, value, source, digits) {
  for (const input of inputs.filter((one) => one !== source)) {
    if (input.matches("select")) showChoice(input, value);
    else input.value = input.type === "range" ? value : Number(value.toFixed(digits));
  }
}

function showControls(source) {
  const { form } = state;
  for (const { row, place, inputs } of rows) {
    showValue(inputs, at(form, place), source, 3);
    if (row.dataset.switch) row.toggleAttribute("data-idle", !form.ornament[place[1]][row.dataset.switch]);
    for (const input of inputs) input.disabled = locked.includes(place[1]);
  }
  for (const [k, row] of all("[data-master]").entries()) {
    const members = openMembers(masters[k]), value = reading(masters[k], members, form);
    if (value) patterns.set(k, source?.closest("[data-master]") === row ? patterns.get(k) ?? form : structuredClone(form));
    showValue(all("input", row), 100 * value, source, 0);
    for (const input of all("input", row)) input.disabled = !members.length;
  }
  for (const note of all("[data-state]")) {
    const [set, on] = JSON.parse(note.dataset.state), motif = note.closest("details").querySelector("select[data-names]");
    note.textContent = form.ornament[set][on] ? motif?.selectedOptions[0].text ?? "on" : "off";
    note.classList.toggle("on", Boolean(form.ornament[set][on]));
  }
  for (const lock of all("[data-lock]")) lock.setAttribute("aria-pressed", locked.includes(Number(lock.dataset.lock)));
  for (const button of all("[data-source]")) button.disabled = locked.includes(Number(button.dataset.set));
}

function showTools() {
  byId("back").disabled = !earlier.length;
  byId("forward").disabled = !later.length;
  for (const id of ["save", "make"]) byId(id).disabled = byId("editor").classList.contains("undrawn");
  byId("saved").hidden = !saved.id || isUnsaved() || !same(drawn, state.form);
  byId("unsaved").hidden = !isUnsaved();
}

function change(changes, isStep, source) {
  Object.assign(state, changes);
  showControls(source);
  draw();
  if (isStep) settle();
  else showTools();
}

function settle(isNewStep = true) {
  if (isNewStep && !same(state, settled)) [earlier, later] = [[...earlier, settled], []];
  settled = structuredClone(state);
  remember();
  showTools();
  drawVariations();
}

function remember() {
  if (isUnsaved()) lastDraft.set(location.pathname + location.search);
  if (isUnsaved()) isKept = draft().set({ state, locked, earlier: earlier.slice(-KEPT_STEPS) }) ?? draft().set({ state, locked, earlier: [] });
  else if (byId("offer").hidden) draft().clear();
  byId("offer").hidden ||= isUnsaved();
}

function travel(from, to) {
  settle();
  if (!from().length) return;
  to().push(settled);
  state = structuredClone(settled = from().pop());
  change({}, false);
  settle(false);
}
const undo = () => travel(() => earlier, () => later), redo = () => travel(() => later, () => earlier);

// Typing takes effect when it is complete, and a slider as it moves.
function follow(inputs, apply) {
  for (const input of inputs) {
    const take = (isStep) => {
      if (input.value === "" || (input.type === "number" && !input.reportValidity())) return;
      change({ form: apply(Number(input.value)) }, isStep, input.type === "range" ? input : null);
    };
    if (input.type === "range") input.oninput = () => take(false);
    input.onchange = () => take(true);
    input.onblur = () => showControls();
  }
}

for (const { place, inputs } of rows) {
  follow(inputs, (value) => {
    const form = structuredClone(state.form);
    put(form, place, Number(value.toFixed(4)));
    return form;
  });
}
for (const [k, row] of all("[data-master]").entries()) {
  follow(all("input", row), (percent) => withReading(masters[k], openMembers(masters[k]), state.form, percent / 100, patterns.get(k) ?? state.form));
}
for (const lock of all("[data-lock]")) {
  lock.onclick = () => {
    const set = Number(lock.dataset.lock);
    locked = locked.includes(set) ? locked.filter((one) => one !== set) : [...locked, set];
    change({}, true);
  };
}
for (const button of all("[data-source]")) {
  const { zone, source } = button.dataset;
  button.onclick = reporting(async () => change({ form: await json("/api/edit/zone", { ...state.form, zone, source }) }, true));
}

// It stores the form that was on show when it was pressed, whatever is moved meanwhile.
async function save() {
  const form = structuredClone(state.form), answer = await drawing(form).then(() => json("/api/edit/save", form, LONG_MS));
  saved = { ...answer, form };
  Object.assign(byId("saved").firstElementChild, { href: answer.page, textContent: answer.id });
  draft().clear();
  history.replaceState(null, "", answer.editor);
  remember();
  showTools();
  return answer;
}

byId("vary").onclick = byId("reach").onchange = () => vary();
byId("back").onclick = undo;
byId("forward").onclick = redo;
byId("save").onclick = reporting(save);
byId("make").onclick = reporting(async () => location.assign((await save()).make));
byId("download").onclick = reporting(async () => {
  const { name, text } = await json("/api/edit/recipe", state.form);
  element("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
});
addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  const action = { z: event.shiftKey ? redo : undo, y: redo, s: () => byId("save").click() }[key];
  if (!action) return;
  event.preventDefault();
  if (event.target.type === "number") event.target.blur(); // which takes up what was typed, as a step
  action();
});
addEventListener("beforeunload", (event) => { if (isUnsaved() && !isKept) event.preventDefault(); });

function takeUp(work) {
  ({ state, locked, earlier } = work);
  settled = structuredClone(state);
  change({}, false);
  settle(false);
}

// The address names the form, so that a reload finds this one whichever the judge then likes best.
// One that names none leads to any unsaved work, for the same reason.
const elsewhere = !idIn(location) && lastDraft.get();
history.replaceState(null, "", dataset.address);
if (elsewhere && idIn(elsewhere) && idIn(elsewhere) !== idIn(location) && draft(elsewhere).get()) location.replace(elsewhere);
const unfinished = draft().get(), fits = unfinished?.state.form.ornament[0].length === original.ornament[0].length;
byId("offer").hidden = !fits || isReturning;
byId("offer").querySelector("button").onclick = () => takeUp(unfinished);
if (fits && isReturning) takeUp(unfinished);
else change({}, false);
