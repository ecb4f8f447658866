// The corrections that need a second choice: which event to merge with, which type, which words.
import { api, correct, debounced, dialog, options, query, state } from "./client.js";
import { linkedTable } from "./list.js";
import { reasons, selectedSpan } from "./sources.js";

async function apply(node, action, event, details) {
  node.close();
  await correct(action, event, details);
  await state.refresh();
}

export async function mergeDialog(event) {
  const search = el("input", { type: "search", class: "grow", placeholder: "Search all events", "aria-label": "Search all events", oninput: debounced(update) });
  const results = el("div", { class: "results" });
  const confirm = el("div", { class: "confirm" });
  const node = dialog("Merge with which event?", el("div", { class: "filters" }, search), results, confirm);
  node.classList.add("wide");
  let turn = 0;

  async function propose(other) {
    for (const row of results.querySelectorAll("tr.link")) row.classList.toggle("current", row.dataset.id === other.id);
    const why = await api(`events/${event.id}/explain/${other.id}`);
    const button = el("button", { class: "primary", onclick: () => apply(node, "merge", event, { other: other.id }) }, "Merge these two");
    confirm.replaceChildren(reasons(why), button);
    button.focus();
  }

  // Without a search: its type in its place, then in its month, then anywhere.
  async function update() {
    const mine = ++turn;
    const month = event.date?.slice(0, 7).replace(/\/.*/, "");
    const asks = search.value ? [{ search: search.value }]
      : [event.place && { place: event.place.name }, month && { since: month, until: month }, {}].filter(Boolean).map((ask) => ({ ...ask, type: event.type }));
    const pages = await Promise.all(asks.map((ask) => api(`events?${query({ ...ask, order: "documents", limit: 15 })}`)));
    const found = new Map(pages.flatMap((page) => page.events).map((other) => [other.id, other]));
    found.delete(event.id);
    if (mine === turn) results.replaceChildren(linkedTable([...found.values()].slice(0, 20), propose));
  }
  await update();
}

export function typeDialog(event) {
  const select = el("select", { class: "grow", "aria-label": "New type" }, options(Object.keys(state.overview.types).map((name) => [name, name]), event.type));
  const node = dialog("Change the type", el("form", { class: "filters", onsubmit: (submit) => { submit.preventDefault(); apply(node, "retype", event, { type: select.value }); } },
    select, el("button", { class: "primary" }, "Change")));
}

export function markDialog(event, sources) {
  const selected = selectedSpan();
  const words = el("input", { class: "grow", required: true, value: selected?.text, placeholder: "The words, as a source has them", "aria-label": "Words", oninput: () => words.setCustomValidity("") });
  const role = el("select", { "aria-label": "Role" }, options(state.overview.types[event.type].roles.map((name) => [name, name])));

  // Typed words are taken where they stand nearest to a mention.
  function find(text) {
    const found = sources.flatMap((source) => [...source.text.matchAll(new RegExp(text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&"), "giu"))].slice(0, 200).map((match) => {
      const start = [...source.text.slice(0, match.index)].length;
      const distance = Math.min(...event.mentions.filter((mention) => mention.document === source.id).map((mention) => Math.abs(mention.start - start)));
      return { document: source.id, start, end: start + [...match[0]].length, distance };
    }));
    return found.sort((a, b) => a.distance - b.distance)[0];
  }

  const node = dialog("Mark a missed value", el("form", { class: "filters", onsubmit: (submit) => {
    submit.preventDefault();
    const span = selected?.text === words.value ? selected : find(words.value.trim());
    if (span) return apply(node, "mark", event, { role: role.value, span });
    words.setCustomValidity("None of the sources shown has these words.");
    words.reportValidity();
  } }, words, role, el("button", { class: "primary" }, "Mark")), el("p", { class: "note" }, "You can also select the words in a source first."));
  if (selected) role.focus();
}
