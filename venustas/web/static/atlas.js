// Zooming and moving the atlas. The view is kept in the history, so Back returns to the same place.

import { byId } from "./page.js";

const CLOSE = 120, LARGEST = 900, THUMBNAIL = 4, CLICK_SLOP = 5, STEP = 1.5, KEY_PIXELS = 80;

function show(frame, map) {
  const figures = [...map.children], columns = Number(map.dataset.columns), sample = map.querySelector("img");
  const [fullWidth, fullHeight] = ["width", "height"].map((side) => Number(sample.getAttribute(side)));
  const aspect = fullHeight / fullWidth, rows = Math.ceil(figures.length / columns);
  for (const { style, dataset } of figures) style.gridArea = `${+dataset.row + 1} / ${+dataset.column + 1}`;
  const smallest = () => Math.min(frame.clientWidth / columns, frame.clientHeight / rows / aspect);
  let { cell, x, y } = history.state?.view ?? { cell: 0, x: 0, y: 0 }, remembering;

  function draw() {
    cell = Math.max(smallest(), Math.min(cell, LARGEST));
    const within = (at, size, room) => size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, at));
    x = within(x, cell * columns, frame.clientWidth);
    y = within(y, cell * aspect * rows, frame.clientHeight);
    Object.assign(map.style, { left: `${x}px`, top: `${y}px`, gridTemplateColumns: `repeat(${columns}, ${cell}px)` });
    map.classList.toggle("close", cell >= CLOSE);
    clearTimeout(remembering);
    remembering = setTimeout(settle, 120);
  }

  function settle() {
    history.replaceState({ view: { cell, x, y } }, "");
    if (cell * devicePixelRatio <= fullWidth / THUMBNAIL) return;
    for (const figure of figures) {
      const left = x + figure.dataset.column * cell, top = y + figure.dataset.row * cell * aspect;
      const shows = left > -cell && left < frame.clientWidth && top > -cell * aspect && top < frame.clientHeight;
      const image = figure.querySelector("img");
      if (shows && image.getAttribute("src") !== image.dataset.full) image.src = image.dataset.full;
    }
  }

  function zoom(factor, about) {
    const box = frame.getBoundingClientRect(), before = cell;
    const [fixedX, fixedY] = about ? [about.clientX - box.left, about.clientY - box.top] : [box.width / 2, box.height / 2];
    cell = Math.max(smallest(), Math.min(cell * factor, LARGEST));
    x = fixedX + (x - fixedX) * cell / before;
    y = fixedY + (y - fixedY) * cell / before;
    draw();
  }
  const move = (right, down) => { x += right; y += down; draw(); };

  const pointers = new Map(), gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  let travelled = 0;
  frame.onpointerdown = (event) => { if (!event.button) pointers.set(event.pointerId, event); travelled = 0; };
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId), other = [...pointers.values()].find((one) => one !== last);
    if (!last) return;
    pointers.set(event.pointerId, event);
    travelled += gap(event, last);
    if (other) zoom(gap(event, other) / (gap(last, other) || 1), other);
    else move(event.clientX - last.clientX, event.clientY - last.clientY);
  });
  frame.addEventListener("click", (event) => {
    if (event.detail && travelled > CLICK_SLOP) { event.preventDefault(); event.stopPropagation(); } else settle();
  }, true);
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), event);
  }, { passive: false });
  frame.addEventListener("focusin", ({ target }) => {
    const figure = target.closest("figure");
    if (!figure || !target.matches(":focus-visible")) return;
    x = frame.clientWidth / 2 - (+figure.dataset.column + 0.5) * cell;
    y = frame.clientHeight / 2 - (+figure.dataset.row + 0.5) * cell * aspect;
    draw();
  });
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const step = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    const factor = { "+": STEP, "=": STEP, "-": 1 / STEP }[event.key];
    if (step) move(step[0] * KEY_PIXELS, step[1] * KEY_PIXELS);
    if (factor) zoom(factor);
    if (step || factor) event.preventDefault();
  });
  byId("in").onclick = () => zoom(STEP);
  byId("out").onclick = () => zoom(1 / STEP);
  byId("whole").onclick = () => zoom(0);
  new ResizeObserver(draw).observe(frame);
}

const showOnceHere = () => byId("map") && (watching.disconnect(), show(byId("window"), byId("map")));
const watching = new MutationObserver(showOnceHere);
watching.observe(byId("atlas"), { childList: true });
showOnceHere();
