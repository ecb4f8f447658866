// A map with no tiles: the gazetteer's towns draw the land, and events sit on top.
import { api, query } from "./client.js";

let townsLoaded;
const mercator = (latitude) => -Math.asinh(Math.tan((Math.max(-80, Math.min(80, latitude)) * Math.PI) / 180)) * (180 / Math.PI);

export async function drawMap(wanted, narrow) {
  townsLoaded ??= api("towns").then(({ latitudes, longitudes, names }) => names.map((name, n) => [longitudes[n], mercator(latitudes[n]), name]));
  const [towns, found] = await Promise.all([townsLoaded, api(`map?${query(wanted)}`)]);
  const points = found.map(({ latitude, longitude, events: count, event: id }) => ({ x: longitude, y: mercator(latitude), count, id }));
  const canvas = el("canvas", { tabindex: 0, role: "img", "aria-label": `A map of ${plural(points.length, "place")}` });
  let view, width, height, marks = [], frame;

  function fit() {
    const extent = (axis, all) => points.length ? points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [1e9, -1e9]) : all;
    const [[left, right], [top, bottom]] = [extent("x", [-150, 170]), extent("y", [-80, 50])];
    view = { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.min(width / (1.3 * (right - left) + 12), height / (1.3 * (bottom - top) + 12)) };
  }

  function draw() {
    const pen = canvas.getContext("2d");
    const colour = (name) => getComputedStyle(canvas).getPropertyValue(name);
    const at = (x, y) => [width / 2 + (x - view.x) * view.scale, height / 2 + (y - view.y) * view.scale];
    const inside = (x, y) => x > 0 && x < width && y > 0 && y < height;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    Object.assign(pen, { fillStyle: colour("--muted"), globalAlpha: 0.3, font: "11px system-ui, sans-serif", textAlign: "left", textBaseline: "middle" });
    const dot = Math.min(3.5, 1.1 + view.scale / 14);
    const labels = [];
    for (const [townX, townY, name] of towns) {
      const [x, y] = at(townX, townY);
      if (!inside(x, y)) continue;
      pen.fillRect(x - dot / 2, y - dot / 2, dot, dot);
      if (name && labels.length < width / 40 && labels.every(([u, v]) => Math.abs(u - x) > 95 || Math.abs(v - y) > 34)) labels.push([x, y, name]);
    }
    pen.globalAlpha = 1;
    // Places that fall in one cell of the screen share a mark.
    const cells = new Map();
    for (const point of points) {
      const [x, y] = at(point.x, point.y);
      if (!inside(x, y)) continue;
      const key = `${Math.floor((point.x * view.scale) / 36)} ${Math.floor((point.y * view.scale) / 36)}`;
      const mark = cells.get(key) ?? cells.set(key, { x, y, count: 0, places: 0, point }).get(key);
      mark.count += point.count;
      mark.places += 1;
    }
    marks = [...cells.values()];
    for (const [x, y, name] of labels) {
      if (marks.every((mark) => Math.abs(mark.x - x - 25) > 45 || Math.abs(mark.y - y) > 18)) {
        Object.assign(pen, { strokeStyle: colour("--card"), lineWidth: 3, lineJoin: "round", fillStyle: colour("--ink") });
        pen.strokeText(name, x + 4, y);
        pen.fillText(name, x + 4, y);
      }
    }
    for (const mark of marks) {
      mark.radius = 9 + 2.5 * Math.log10(mark.count);
      pen.beginPath();
      pen.arc(mark.x, mark.y, mark.radius, 0, 7);
      Object.assign(pen, { fillStyle: colour("--accent"), strokeStyle: colour("--card"), lineWidth: 2, textAlign: "center" });
      pen.fill();
      pen.stroke();
      pen.fillStyle = colour("--on-accent");
      pen.fillText(mark.count < 1000 ? mark.count : `${Math.round(mark.count / 1000)}k`, mark.x, mark.y + 0.5);
    }
  }

  const redraw = () => { cancelAnimationFrame(frame); frame = requestAnimationFrame(draw); };
  function zoom(factor, x = width / 2, y = height / 2) {
    const scale = Math.max(1, Math.min(20000, view.scale * factor));
    const shift = 1 / view.scale - 1 / scale;
    view = { x: view.x + (x - width / 2) * shift, y: view.y + (y - height / 2) * shift, scale };
    redraw();
  }
  const pan = (x, y) => { view.x -= x / view.scale; view.y -= y / view.scale; redraw(); };
  const under = (event) => marks.find((mark) => Math.hypot(mark.x - event.offsetX, mark.y - event.offsetY) <= mark.radius + 2);

  let dragged = 0;
  canvas.addEventListener("wheel", (event) => { event.preventDefault(); zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY); });
  canvas.addEventListener("pointerdown", (event) => { dragged = 0; canvas.setPointerCapture(event.pointerId); });
  canvas.addEventListener("pointermove", (event) => {
    canvas.style.cursor = under(event) ? "pointer" : "grab";
    if (!event.buttons) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    pan(event.movementX, event.movementY);
  });
  canvas.addEventListener("click", async (event) => {
    const mark = dragged < 5 && under(event);
    if (!mark) return;
    if (mark.count === 1) location.hash = `#/event/${mark.point.id}`;
    else if (mark.places > 1 && view.scale < 20000) zoom(3, mark.x, mark.y);
    else narrow({ view: "table", place: (await api(`events/${mark.point.id}`)).place.name });
  });
  canvas.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    if (move) { event.preventDefault(); pan(...move); }
  });
  new ResizeObserver(() => {
    if (!canvas.clientWidth) return;
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    if (!view) fit();
    draw();
  }).observe(canvas);

  const located = plural(points.reduce((sum, point) => sum + point.count, 0), "event");
  return el("div", { class: "card map" }, canvas,
    el("div", { class: "zoom" }, el("button", { "aria-label": "Zoom in", onclick: () => zoom(2) }, "+"), el("button", { "aria-label": "Zoom out", onclick: () => zoom(0.5) }, "−")),
    el("div", { class: "credit muted" }, `${located} with coordinates · Places from GeoNames (CC BY 4.0)`));
}
