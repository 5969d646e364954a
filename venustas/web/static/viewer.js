// The 3D view. The server's picture shows until the form is moved, and again when it is put back.

import { LONG_MS, all, keepingUp, loaded, request } from "./page.js";
import { plaster } from "./plaster.js";

const DEGREES_PER_PIXEL = 0.4, DEGREES_PER_KEY = 10, STEP = 1.4, LEAST_ZOOM = 0.5, MOST_ZOOM = 24;
const REST_MS = 150, FINEST = 2, MOST_SAMPLES = 6e6, SLOW_FRAME_MS = 34;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// `asked` gives the address of the mesh, and any body to post. Call the result when the form changes.
export function viewer(frame, asked) {
  const picture = frame.querySelector("img"), canvas = frame.querySelector("canvas");
  const home = { azimuth: Number(frame.dataset.azimuth), elevation: Number(frame.dataset.elevation), zoom: 1, x: 0, y: 0 };
  let camera = { ...home }, painter, isMoved = false, isStale = true, hasMesh = false;
  let due, resting, lastFrame = 0, density = Math.min(devicePixelRatio, FINEST);

  const load = keepingUp(async () => {
    if (painter === undefined) painter = plaster(canvas, home);
    frame.classList.toggle("flat", !painter);
    if (!painter || !isStale) return;
    isStale = false;
    const [address, body] = asked();
    const response = await request(address, body, LONG_MS).catch((error) => { isStale = true; throw error; });
    painter.load(await response.arrayBuffer());
    hasMesh = true;
    show();
  });
  // Without WebGL the server draws each turn of a stored form, and nothing zooms.
  const drawThere = keepingUp(async () => {
    const { azimuth, elevation } = camera;
    picture.src = (await loaded(`${frame.dataset.turned}&${new URLSearchParams({ azimuth, elevation })}`)).src;
  });

  function paint(now) {
    // A slow graphics card gets fewer samples while the form moves, and all of them at rest.
    if (now - lastFrame > SLOW_FRAME_MS && now - lastFrame < 1000 && resting) density = Math.max(density * 0.85, 0.5);
    [due, lastFrame] = [null, now];
    painter.draw(camera, density);
    frame.classList.toggle("moved", isMoved);
    refine();
  }

  function refine() {
    clearTimeout(resting);
    resting = setTimeout(() => {
      if (pointers.size) return refine(); // a slow frame would hold up the drag
      resting = null;
      painter?.draw(camera, Math.min(FINEST, Math.sqrt(MOST_SAMPLES / canvas.clientWidth / canvas.clientHeight)));
    }, REST_MS);
  }

  function show() {
    frame.dataset.camera = JSON.stringify(camera);
    if (painter && hasMesh && isMoved) due ??= requestAnimationFrame(paint);
    else frame.classList.remove("moved");
  }

  function change(changes) {
    camera = { ...camera, ...changes };
    isMoved = changes !== home;
    load().then(() => { if (!painter && frame.dataset.turned) drawThere(); });
    show();
  }
  const pixel = (zoom = camera.zoom) => hasMesh ? painter.pixel(zoom) : 0;
  const within = (value, least, most) => Math.max(least, Math.min(most, value));
  const turn = (right, down) => change({ azimuth: camera.azimuth - right, elevation: within(camera.elevation + down, -90, 90) });
  const slide = (right, down) => change({ x: within(camera.x - right * pixel(), -1, 1), y: within(camera.y + down * pixel(), -1, 1) });

  function zoomBy(factor, about) {
    const zoom = within(camera.zoom * factor, LEAST_ZOOM, MOST_ZOOM), box = frame.getBoundingClientRect();
    const [right, up] = about ? [about.clientX - box.left - box.width / 2, box.top + box.height / 2 - about.clientY] : [0, 0];
    const gain = pixel() - pixel(zoom);
    change({ zoom, x: within(camera.x + right * gain, -1, 1), y: within(camera.y + up * gain, -1, 1) });
  }

  const pointers = new Map(), gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  frame.onpointerenter = frame.onfocus = load;
  frame.onpointerdown = (event) => {
    if (event.target.matches("button")) return;
    frame.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  frame.onpointerup = frame.onpointercancel = (event) => pointers.delete(event.pointerId);
  frame.onpointermove = (event) => {
    const last = pointers.get(event.pointerId), other = [...pointers.values()].find((one) => one !== last);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const right = event.clientX - last.clientX, down = event.clientY - last.clientY;
    if (other) {
      const between = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
      slide(right / 2, down / 2);
      zoomBy(gap(event, other) / (gap(last, other) || 1), between);
    } else if (event.shiftKey || event.buttons > 1) slide(right, down);
    else if (right || down) turn(right * DEGREES_PER_PIXEL, down * DEGREES_PER_PIXEL);
  };
  frame.oncontextmenu = (event) => { if (isMoved) event.preventDefault(); };
  frame.ondblclick = ({ target }) => { if (!target.matches("button")) change(home); };
  frame.addEventListener("wheel", (event) => {
    if (painter === null) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), event);
  }, { passive: false });
  const actions = { "+": () => zoomBy(STEP), "=": () => zoomBy(STEP), "-": () => zoomBy(1 / STEP), 0: () => change(home) };
  for (const [key, [right, down]] of Object.entries(KEYS)) actions[key] = () => turn(right * DEGREES_PER_KEY, down * DEGREES_PER_KEY);
  frame.onkeydown = (event) => {
    if (!actions[event.key] || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    actions[event.key]();
  };
  for (const button of all("button", frame)) button.onclick = actions[button.dataset.key];
  canvas.addEventListener("webglcontextlost", (event) => { event.preventDefault(); [painter, hasMesh] = [null, false]; show(); });
  canvas.addEventListener("webglcontextrestored", () => { [painter, isStale] = [undefined, true]; load(); });
  new ResizeObserver(show).observe(frame);

  return () => {
    isStale = true;
    if (isMoved) load();
    else hasMesh = false;
  };
}
