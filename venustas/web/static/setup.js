// Setting up a study. Only the fields that are on show count, so a cage never gets another's sizes.

import { LONG_MS, all, byId, complain, element, json, onSubmit, reporting, setProse, typed, uploaded } from "./page.js";
import { profileEditor } from "./profile.js";
import { livePreview } from "./samples.js";

const form = byId("setup"), known = JSON.parse(form.dataset.known);
const uploads = {}; // by the kind of cage
let profile = null, isNamed = false;

const cage = () => form.elements.cage.value;
const showProfile = profileEditor(byId("profile"), (points) => { profile = points; refresh(); });

function chosen() {
  const options = typed(form);
  for (const { name, value } of all("#ornaments :not([hidden]) > * > label > :checked")) {
    if (value) options[value] = [...options[value] ?? [], name];
  }
  for (const slider of all("#camera input")) if (slider.dataset.moved) options[slider.name] = slider.value;
  if (byId("smooth").checked) { delete options.without; delete options.always; }
  return { cage: cage(), upload: uploads[cage()], profile, options };
}

const refresh = livePreview("/api/setup/preview", () => {
  const hasNoForms = cage() === "pictures" || (cage() === "mesh" && !uploads.mesh);
  return hasNoForms ? null : chosen();
}, ({ description, notes, ornaments, zones, camera, defaults }) => {
  setProse(byId("description"), [description, ...notes].join(" "));
  for (const row of all("[data-ornament]")) row.hidden = !ornaments.includes(row.dataset.ornament);
  for (const field of all("input[data-option]", form)) field.placeholder = defaults[field.dataset.option] ?? field.placeholder;
  for (const slider of all("#camera input")) if (!slider.dataset.moved) slider.value = (camera[slider.name] + 180) % 360 - 180;
  showAngles();
  if (byId("plain").dataset.zones === (byId("plain").dataset.zones = Object.keys(zones).join())) return;
  byId("plain").hidden = !Object.keys(zones).length;
  byId("plain").lastElementChild.replaceChildren(...Object.entries(zones).map(([value, title]) => {
    const box = element("input", { type: "checkbox", value });
    Object.assign(box.dataset, { option: "plain", many: "" });
    return element("label", {}, box, element("span", {}, title));
  }));
});

function showAngles() {
  for (const slider of all("#camera input")) slider.nextElementSibling.value = `${slider.value}°`;
}

function suggestName(name) {
  let free = name;
  for (let k = 2; known.taken.includes(free); k++) free = `${name}-${k}`;
  if (!isNamed) form.elements.name.value = free;
}

function showCage() {
  const kind = cage(), sizes = known.sizes[kind] ?? [];
  for (const field of all("[data-sizes] .field")) field.hidden = !sizes.includes(field.dataset.name);
  for (const field of all("[data-sizes] [data-option], [data-option=levels]")) field.value = "";
  for (const part of all("[data-for]")) {
    const shows = { element: sizes.length, profile: kind in known.profiles, forms: kind !== "pictures", free: !sizes.length };
    part.hidden = !(shows[part.dataset.for] ?? part.dataset.for === kind);
  }
  for (const slider of all("#camera input")) delete slider.dataset.moved;
  Object.assign(byId("plain"), { hidden: true }).dataset.zones = "";
  profile = null;
  if (kind in known.profiles) showProfile(known.profiles[kind]);
  for (const id of ["description", "preview-fault"]) setProse(byId(id), "");
  suggestName(kind);
  refresh();
}

const take = reporting(async (files, kind) => {
  if (!files.length) return;
  byId("trouble").hidden = true; // it spoke of the file before
  const say = (text) => setProse(byId("description"), text);
  const upload = await uploaded(files, (done) => say(`Reading ${files.length > 1 ? "the files" : files[0].name}: ${Math.round(100 * done)}%`));
  if (kind === "profile") {
    const points = await json("/api/setup/profile", { upload }).finally(() => say(""));
    if (!(cage() in known.profiles)) { form.elements.cage.value = "vase"; showCage(); }
    showProfile(profile = points);
    return refresh();
  }
  uploads[kind] = upload;
  form.elements.cage.value = kind;
  showCage();
  if (kind === "mesh") suggestName(files[0].name.replace(/\.[^.]*$/, ""));
  else say(`${files.length.toLocaleString("en")} files are ready. Vote on them to teach a judge, whose taste a study of forms can then start from.`);
});

const ends = (kind) => ({ name }) => known.suffixes[kind].some((suffix) => name.toLowerCase().endsWith(suffix));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) return complain("Open the folder, and drop its files.");
  const files = [...event.dataTransfer.files].filter(({ name }) => !name.startsWith(".")), isProfile = files.length === 1 && /\.(csv|tsv|txt)$/i.test(files[0].name);
  take(files, isProfile ? "profile" : !files.some(ends("mesh")) && files.some(ends("pictures")) ? "pictures" : "mesh");
});

form.addEventListener("change", ({ target }) => {
  if (target.type === "file") take([...target.files], target.dataset.kind).then(() => { target.value = ""; });
  else if (target.name === "cage") showCage();
  else if (target.name === "name") isNamed = Boolean(target.value.trim());
  else if (!target.closest("#naming")) refresh();
  byId("ornaments").hidden = byId("smooth").checked;
});
byId("camera").addEventListener("input", ({ target }) => { target.dataset.moved = "yes"; showAngles(); refresh(); });
// Enter in a size shows it, and does not yet start the study.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input:not([type=file])") && !event.target.closest("#naming")) { event.preventDefault(); refresh(); }
});

onSubmit(form, async () => {
  const { name, count, taste } = form.elements, details = { name: name.value, count: count.valueAsNumber, taste_from: taste?.value || null };
  location.assign((await json("/api/setup/start", { ...chosen(), ...details }, LONG_MS)).next);
});
showCage();
