// The Make page. What was made is offered only while the fields still say what it was made with.

import { follow } from "./parts.js";
import { all, byId, isReturning, json, kept, onSubmit, typed } from "./page.js";

const page = byId("making"), forms = all("form[data-product]"), made = byId("made");
const memory = kept("sessionStorage", `make:${page.dataset.form}:${page.dataset.job}:${page.dataset.mark}`);
let placed = null; // the last order, and what was asked for in it

const current = () => forms.find((form) => form.dataset.product === all("[name=product]:checked")[0].value);
const fields = () => all("input, select", page), isTicked = (field) => ["radio", "checkbox"].includes(field.type);
// Not its place, since the forms that can stand beside this one change with the judge.
const keyOf = (field) => [field.form?.dataset.product, field.name, field.dataset.option, isTicked(field) && field.value].join();

function asked(form = current()) {
  const { suffix, together } = form.elements, job = Number(page.dataset.job) || null;
  return { form: page.dataset.form, job, product: form.dataset.product, suffix: suffix.value, together: Boolean(together?.value), options: typed(form) };
}

function show() {
  for (const form of forms) form.hidden = form !== current();
  const isCurrent = JSON.stringify(asked()) === placed?.asked;
  page.classList.toggle("outdated", Boolean(placed) && !isCurrent);
  const result = isCurrent && made.querySelector("[data-shows]"), shown = byId("result");
  if (result && shown.firstElementChild?.getAttribute("src") !== result.dataset.shows) {
    shown.replaceChildren(result.content.cloneNode(true));
    made.scrollIntoView({ block: "nearest" });
  }
  shown.hidden = !result;
  byId("subject").hidden = Boolean(result);
  memory.set({ placed, fields: Object.fromEntries(fields().map((field) => [keyOf(field), isTicked(field) ? field.checked : field.value])) });
}

function watch() {
  made.replaceChildren();
  made.dataset.part = `/parts/made?order=${placed.order}`;
  follow(made);
  show();
}

for (const form of forms) {
  onSubmit(form, async () => {
    const order = asked(form);
    if (made.querySelector("progress")) await json("/api/make/stop", { order: placed.order }).catch(() => {});
    placed = { ...await json("/api/make", order), asked: JSON.stringify(order) };
    watch();
  });
}
page.addEventListener("input", show);
made.addEventListener("part", show);

// A reload, or a visit elsewhere during long work, comes back to the same order.
const before = memory.get();
if (before && (before.placed || isReturning)) {
  for (const field of fields().filter((one) => keyOf(one) in before.fields)) field[isTicked(field) ? "checked" : "value"] = before.fields[keyOf(field)];
  if ((placed = before.placed)) watch();
}
show();
