// A study's settings: its library, its ranges beside a live preview, and its vote files.

import { refreshParts } from "./parts.js";
import { put } from "./numbers.js";
import { LONG_MS, all, byId, json, onSubmit, setProse, typed, uploaded } from "./page.js";
import { livePreview } from "./samples.js";

if (byId("ranges")) {
  const form = byId("ranges"), values = JSON.parse(form.dataset.values);
  let saved = JSON.stringify(values);
  const refresh = livePreview("/api/ranges/preview", () => values), isUnsaved = () => JSON.stringify(values) !== saved;
  form.addEventListener("change", ({ target }) => {
    if (!target.dataset.at || !target.reportValidity()) return;
    put(values, JSON.parse(target.dataset.at), Number(target.value) / Number(target.dataset.per ?? 1));
    byId("ranges-state").textContent = isUnsaved() ? "Not saved yet" : "";
    refresh();
  });
  onSubmit(form, async () => {
    const sent = structuredClone(values);
    sent.mark = values.mark = (await json("/api/ranges/save", sent)).mark;
    saved = JSON.stringify(sent);
    byId("ranges-state").textContent = isUnsaved() ? "Not saved yet" : "Saved. New forms and searches use them.";
  });
  addEventListener("beforeunload", (event) => { if (isUnsaved()) event.preventDefault(); });
  refresh();

  onSubmit(byId("grow"), async () => {
    await json("/api/library/grow", { count: byId("grow").elements.count.valueAsNumber });
    refreshParts();
  });
}

onSubmit(byId("import"), async () => {
  const upload = await uploaded([...byId("import").elements.file.files]);
  setProse(byId("imported"), "");
  setProse(byId("imported"), (await json("/api/votes/import", { upload, options: typed(byId("import")) }, LONG_MS)).said);
});
for (const field of all("[readonly]")) field.onfocus = () => field.select();
