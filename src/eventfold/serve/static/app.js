// Routing and the keyboard.
import { addView } from "./add.js";
import { api, state, toast, undo } from "./client.js";
import { eventView } from "./event.js";
import { historyView } from "./history.js";
import { listView, queueView } from "./list.js";

const VIEWS = { events: listView, review: queueView, event: eventView, add: addView, history: historyView };
let latest = 0;

async function render() {
  const turn = ++latest;
  const [path, search] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  const overview = (state.overview = await api("overview"));
  const { node, keys = {} } = await (Object.hasOwn(VIEWS, name) ? VIEWS[name] : listView)(Object.fromEntries(new URLSearchParams(search)), id)
    .catch((error) => ({ node: el("p", { class: "empty" }, `Sorry: ${error.message} `, el("a", { href: "#/events" }, "All events")) }));
  if (turn !== latest) return;
  state.keys = { u: () => undo(), ...keys };
  $("view").replaceChildren(node);
  $("waiting").textContent = overview.unreviewed.toLocaleString("en");
  $("totals").textContent = `${overview.name} · ${plural(overview.events, "event")} · ${plural(overview.documents, "document")}`;
  const section = name === "event" ? state.back : `#/${name || "events"}`;
  for (const link of document.querySelectorAll("nav a")) link.classList.toggle("on", Boolean(link.hash) && section.startsWith(link.hash));
}

state.refresh = render;
// The old view goes at once, or what is typed into it while the next one loads would be lost.
addEventListener("hashchange", () => { state.keys = {}; $("view").replaceChildren(); render().then(() => scrollTo(0, 0)); });
addEventListener("unhandledrejection", (event) => { event.preventDefault(); toast(`Sorry: ${event.reason.message}`); });
addEventListener("keydown", (event) => {
  const typing = event.target.closest?.("input:not([type=checkbox]), textarea, select");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat && !"jk".includes(event.key)) return;
  if (document.querySelector("dialog[open]") || !Object.hasOwn(state.keys, event.key)) return;
  event.preventDefault();
  state.keys[event.key]();
});
render();
