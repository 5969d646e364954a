// A profile whose points can be dragged: radii and heights in millimetres, from the bottom up.

const SIDE = 320, MARGIN = 22, KEY_PIXELS = 4, LEAST = 1;

const shape = (tag, attributes) => {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
};

// Returns a function that shows other points. `changed` gets them after each move.
export function profileEditor(svg, changed) {
  let points = [], scale = 1, floor = 0, held = null;
  const x = (radius) => SIDE / 2 + radius * scale, y = (height) => SIDE - MARGIN - (height - floor) * scale;
  const body = shape("path", { class: "body" }), line = shape("path", { class: "line" }), handles = shape("g", {});
  svg.append(body, shape("line", { x1: SIDE / 2, x2: SIDE / 2, y1: 6, y2: SIDE - 6 }), line, handles);

  function draw() {
    const side = (sign) => points.map(({ radius, height }) => `${x(sign * radius)},${y(height)}`);
    body.setAttribute("d", `M${[...side(1), ...side(-1).reverse()].join("L")}Z`);
    line.setAttribute("d", `M${side(1).join("L")}`);
    while (handles.children.length > points.length) handles.lastChild.remove();
    while (handles.children.length < points.length) handles.append(shape("circle", { tabindex: 0, role: "button" }));
    for (const [k, { radius, height }] of points.entries()) {
      const label = `Point ${k + 1}: radius ${radius} mm at a height of ${height} mm`;
      const attributes = { cx: x(radius), cy: y(height), r: points.length > 30 ? 2 : 5, "aria-label": label };
      for (const [name, value] of Object.entries(attributes)) handles.children[k].setAttribute(name, value);
    }
  }

  function fit() {
    floor = points[0].height;
    const widest = Math.max(...points.map(({ radius }) => radius));
    scale = (SIDE - 2 * MARGIN) / Math.max(1.08 * (points.at(-1).height - floor), 2.4 * widest);
    draw();
  }

  function pointAt({ clientX, clientY }) {
    const at = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    const inside = (value) => Math.max(4, Math.min(SIDE - 4, value));
    return { radius: (inside(at.x) - SIDE / 2) / scale, height: (SIDE - MARGIN - inside(at.y)) / scale + floor };
  }

  // The first point stays the lowest, and the last the highest.
  function move(k, { radius, height }) {
    const others = points.filter((_, other) => other !== k).map((point) => point.height);
    const least = k === points.length - 1 ? Math.max(...others) + LEAST : k ? points[0].height + LEAST : -Infinity;
    const most = k === 0 ? Math.min(...others) - LEAST : k < points.length - 1 ? points.at(-1).height - LEAST : Infinity;
    const round = (value) => Number(value.toFixed(1));
    Object.assign(points[k], { radius: round(Math.max(radius, LEAST)), height: round(Math.max(least, Math.min(most, height))) });
    draw();
  }

  const numberOf = (target) => [...handles.children].indexOf(target);
  const done = () => { held = null; fit(); changed(structuredClone(points)); };
  function remove(k) {
    if (k <= 0 || k === points.length - 1) return;
    points.splice(k, 1);
    done();
  }

  svg.onpointerdown = (event) => {
    held = numberOf(event.target);
    if (event.target === line) {
      const point = pointAt(event), gap = (a, b) => Math.hypot(a.radius - b.radius, a.height - b.height);
      const detours = points.slice(1).map((next, k) => gap(points[k], point) + gap(point, next) - gap(points[k], next));
      held = detours.indexOf(Math.min(...detours)) + 1;
      points.splice(held, 0, { ...points[held - 1] });
      move(held, point);
    }
    if (held < 0) held = null;
    else event.target.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => { if (held !== null) move(held, pointAt(event)); };
  svg.onpointerup = svg.onpointercancel = () => { if (held !== null) done(); };
  svg.ondblclick = (event) => remove(numberOf(event.target));
  svg.onkeydown = (event) => {
    const k = numberOf(event.target), step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (["Delete", "Backspace"].includes(event.key)) remove(k);
    if (!step || k < 0) return;
    event.preventDefault();
    move(k, { radius: points[k].radius + step[0] * KEY_PIXELS / scale, height: points[k].height + step[1] * KEY_PIXELS / scale });
    done();
  };

  return (given) => { points = structuredClone(given); fit(); };
}
