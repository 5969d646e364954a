// The form that starts a search. The job itself is a part of the page, which parts.js follows.

import { refreshParts } from "./parts.js";
import { LONG_MS, all, byId, element, json, onSubmit, typed, uploaded } from "./page.js";

const form = byId("search"), picks = all("#picks input");
let picked = picks.filter((box) => box.checked); // oldest first

const room = () => ({ one: 1, blend: 2 })[form.elements.origin.value] ?? 0;

function show() {
  picked = room() ? picked.slice(-room()) : picked;
  for (const box of picks) box.checked = picked.includes(box);
  byId("picks").hidden = !room();
  for (const part of all("[data-when]")) part.hidden = form.elements.time.value !== part.dataset.when;
  for (const rule of all("#rules > *")) rule.querySelector("small").textContent = rule.querySelector("select").selectedOptions[0].title;
  byId("size").hidden = !all("#rules option:checked").some((option) => "physical" in option.dataset);
  byId("likeness").hidden = !form.elements.like.files.length;
}

form.addEventListener("change", ({ target }) => {
  if (picks.includes(target)) picked = [...picked.filter((box) => box !== target), ...target.checked ? [target] : []];
  show();
});
byId("add-rule").onclick = () => {
  const rule = byId("rules").appendChild(byId("rule").content.firstElementChild.cloneNode(true));
  rule.querySelector("button").onclick = () => { rule.remove(); show(); };
  rule.querySelector("select").focus();
  show();
};

// While a job runs, no other can start. The next one can start from its winners.
addEventListener("part", () => {
  form.hidden = Boolean(document.querySelector("[data-running]"));
  for (const winner of all("#winners figure").reverse()) {
    if (picks.some((box) => box.value === winner.dataset.id)) continue;
    picks.push(element("input", { type: "checkbox", value: winner.dataset.id }));
    byId("picks").prepend(element("label", {}, picks.at(-1), winner.querySelector("img").cloneNode()));
  }
});

onSubmit(form, async () => {
  const options = typed(form), { time, origin, like } = form.elements;
  if (/^\d/.test(time.value)) options.time = time.value;
  else if (!options.time && !options.until) throw new Error("Say how long to search.");
  if (picked.length < room()) throw new Error(room() > 1 ? "Choose two forms to blend." : "Choose a form to start from.");
  if (origin.value === "starred") options.start = "starred";
  else if (room()) [options.start, options.blend] = picked.map((box) => box.value);
  options.require = all("#rules > *").map((rule) => all("select, input", rule).map((field) => field.value).join(""));
  const upload = like.files.length ? await uploaded([...like.files]) : null;
  await json("/api/search/start", { options, upload }, LONG_MS);
  refreshParts();
  scrollTo({ top: 0 });
});
show();
