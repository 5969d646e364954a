// A live preview of random forms, for setting up a study and for changing its ranges.

import { LONG_MS, byId, json, keepingUp, loaded, setProse } from "./page.js";

// `asked` gives what to post, or nothing if there is nothing to show. `shown` gets each answer that
// is still current. Returns a function that asks again.
export function livePreview(address, asked, shown = () => {}) {
  const stage = byId("preview"), grid = byId("samples");
  let page = 0;
  const refresh = keepingUp(async () => {
    const body = asked(), isCurrent = () => JSON.stringify(asked()) === JSON.stringify(body);
    if (!body) return grid.replaceChildren();
    stage.ariaBusy = "true";
    try {
      const answer = await json(address, { ...body, page }, LONG_MS), images = await Promise.all(answer.pictures.map(loaded));
      const ratio = images[0].naturalHeight / images[0].naturalWidth;
      grid.className = ratio > 2 ? "tall" : ratio < 0.5 ? "wide" : "";
      grid.replaceChildren(...images);
      setProse(byId("preview-fault"), "");
      if (isCurrent()) shown(answer);
    } catch (error) {
      if (isCurrent()) setProse(byId("preview-fault"), error.message);
    }
    stage.ariaBusy = "false";
  });
  byId("others").onclick = () => { page++; refresh(); };
  return refresh;
}
