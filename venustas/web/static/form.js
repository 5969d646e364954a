// A stored form in the 3D view.

import { byId, loaded } from "./page.js";
import { viewer } from "./viewer.js";

const frame = byId("viewer"), picture = byId("picture"), stored = picture.src;
loaded(frame.dataset.large).then(({ src }) => { if (picture.src === stored) picture.src = src; }, () => {});
viewer(frame, () => [frame.dataset.mesh]);
