// The table with its filters, and the review queue.
import { api, debounced, download, options, plain, query, state } from "./client.js";
import { drawMap } from "./map.js";
import { drawTimeline } from "./timeline.js";

const PAGE = 50;
const FILTERS = ["search", "type", "since", "until", "place", "participant", "min_confidence", "review"];

export function linkedTable(events, open = (event) => (location.hash = `#/event/${event.id}`)) {
  return eventTable(events, plain, (event) => ({
    tabindex: 0, class: "link", "data-id": event.id,
    onclick: () => open(event),
    onkeydown: (key) => key.key === "Enter" && open(event),
  }));
}

function step(by) {
  const rows = [...document.querySelectorAll("tr.link")];
  rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(document.activeElement) + by))]?.focus();
}

async function page(wanted, order, offset, go) {
  const { total, events } = await api(`events?${query({ ...wanted, order, offset, limit: PAGE })}`);
  state.list = events.map((event) => event.id);
  const range = total ? `${(offset + 1).toLocaleString("en")}–${(offset + events.length).toLocaleString("en")} of ${total.toLocaleString("en")}` : "";
  return el("div", {}, linkedTable(events), total > 0 && el("div", { class: "pager" }, el("span", { class: "muted" }, range),
    el("button", { disabled: offset === 0, onclick: () => go(Math.max(0, offset - PAGE)) }, "Previous"),
    el("button", { disabled: offset + PAGE >= total, onclick: () => go(offset + PAGE) }, "Next")));
}

export async function listView(params) {
  const results = el("div", { id: "results" });
  const wanted = () => Object.fromEntries(FILTERS.map((name) => [name, params[name]]));
  let turn = 0;

  async function update(changes = {}) {
    Object.assign(params, changes);
    const mine = ++turn;
    const go = (offset) => update({ offset }).then(() => scrollTo(0, 0));
    const table = () => page(wanted(), params.order ?? "documents", Number(params.offset ?? 0), go);
    const narrow = (more) => (location.hash = `#/events?${query({ ...params, offset: "", ...more })}`);
    const parts = params.view === "map" ? [drawMap(wanted(), narrow)]
      : params.view === "timeline" ? [drawTimeline(wanted(), narrow), page(wanted(), "date", Number(params.offset ?? 0), go)] : [table()];
    const nodes = await Promise.all(parts);
    if (mine !== turn) return;
    state.back = `#/events?${query(params)}`;
    if (results.isConnected) history.replaceState(null, "", state.back);
    results.replaceChildren(...nodes);
    for (const tab of tabs) tab.setAttribute("aria-selected", tab.name === (params.view || "table"));
    form.elements.order.hidden = Boolean(params.view) && params.view !== "table";
  }

  const changed = debounced(() => results.isConnected && form.checkValidity() && update({ ...Object.fromEntries(new FormData(form)), offset: "" }));
  const input = (name, label, more = {}) => el("input", { name, value: params[name], placeholder: label, "aria-label": label, ...more });
  const select = (name, label, entries) => el("select", { name, "aria-label": label }, options(entries, params[name]));
  const day = { class: "day", pattern: "\\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\\d|3[01]))?)?", title: "2026, 2026-03 or 2026-03-09" };
  const types = Object.entries(state.overview.types).filter(([, type]) => type.events).map(([name, type]) => [name, `${name} (${type.events.toLocaleString("en")})`]);
  const tabs = ["Table", "Timeline", "Map"].map((label) =>
    el("button", { type: "button", role: "tab", name: label.toLowerCase(), onclick: () => update({ view: label.toLowerCase(), offset: "" }) }, label));
  const formats = [["", "Export…"], ["csv", "CSV"], ["xlsx", "Excel"], ["jsonl", "JSON Lines"], ["parquet", "Parquet"], ["geojson", "GeoJSON"], ["training", "Reviewed, for training"]];
  const exporter = el("select", { "aria-label": "Export", oninput: (event) => {
    event.stopPropagation();
    download(exporter.value === "training" ? "training-data" : `export/${exporter.value}?${query(wanted())}`);
    exporter.value = "";
  } }, options(formats));
  const form = el("form", { oninput: changed, onsubmit: (event) => event.preventDefault() },
    el("div", { class: "filters" },
      input("search", "Search", { type: "search", class: "grow" }), select("type", "Type", [["", "All types"], ...types]),
      input("place", "Place", { class: "short" }), input("participant", "Participant", { class: "short" }),
      input("since", "From", day), input("until", "To", day),
      select("min_confidence", "Confidence", [["", "Any confidence"], ["0.5", "50% and up"], ["0.8", "80% and up"], ["0.95", "95% and up"]]),
      select("review", "Review", [["", "Not rejected"], ["unreviewed", "To review"], ["accepted", "Accepted"], ["rejected", "Rejected"]])),
    el("div", { class: "bar" }, el("div", { class: "tabs", role: "tablist" }, tabs),
      select("order", "Order", [["documents", "Most reported"], ["latest", "Latest first"], ["date", "Earliest first"], ["confidence", "Most confident"]]), exporter));
  await update();
  const note = el("p", { class: "note" }, "A row says what its sources report, allegations included. Open it to read them.");
  return { node: el("div", {}, form, results, note), keys: { "/": () => form.elements.search.focus(), j: () => step(1), k: () => step(-1) } };
}

export async function queueView({ offset = 0 }) {
  state.back = "#/review";
  const table = await page({ review: "unreviewed" }, "uncertain", Number(offset), (to) => (location.hash = `#/review?offset=${to}`));
  const start = state.list.length > 0 && el("a", { class: "button primary", href: `#/event/${state.list[0]}` }, "Start reviewing");
  const node = el("div", {}, el("div", { class: "bar" },
    el("div", { class: "tabs-like" }, el("h1", {}, "Review"), el("p", { class: "note" }, "The least certain merges come first, then the least confident single reports.")), start),
  state.list.length ? table : el("p", { class: "empty" }, "Every event has been reviewed."));
  return { node, keys: { j: () => step(1), k: () => step(-1) } };
}
