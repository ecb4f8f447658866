// One event: its values, conflicts and sources, and the corrections.
import { api, correct, keyed, query, state, toast } from "./client.js";
import { markDialog, mergeDialog, typeDialog } from "./dialogs.js";
import { sourceCard, spanKey } from "./sources.js";

const SOURCES = 20;

function reveal(value) {
  const keys = new Set(value.citations.map(spanKey));
  const marks = [...document.querySelectorAll("mark[data-span]")].filter((mark) => mark.classList.toggle("sought", keys.has(mark.dataset.span)));
  marks[0]?.scrollIntoView({ block: "center", behavior: "smooth" });
}

function valueLine(value, sources) {
  const figure = value.number != null && [value.bound !== "exact" && value.bound, value.number.toLocaleString("en"), value.unit].filter(Boolean).join(" ");
  const resolved = value.role === "time" && value.entity;
  const cited = new Set(value.citations.map((citation) => citation.document));
  const latest = sources.filter((source) => cited.has(source.id) && source.date).at(-1)?.date;
  return el("div", { class: "line" }, el("button", { class: "value", onclick: () => reveal(value) }, value.value),
    el("span", { class: "muted" }, [(figure || resolved) && `= ${figure || resolved}`, plural(cited.size, "source"), value.dated && latest].filter(Boolean).join(" · ")));
}

function conflictsCard(event, sources) {
  const choose = (value) => correct("choose", event, { role: value.role, span: value.citations[0] }).then(state.refresh);
  const line = (value) => valueLine({ ...value, dated: true }, sources);
  return [...byRole(event.conflicts)].map(([role, lost]) => el("div", { class: "card conflict" },
    el("div", {}, el("h2", {}, `${role} · in the table`), event.arguments.filter((value) => value.role === role).slice(0, 5).map(line)),
    el("div", {}, el("h2", {}, "Also reported"), lost.map((value) => el("div", { class: "rival" }, line(value),
      el("div", { class: "note" }, `Lost: ${value.reason}.`), el("button", { onclick: () => choose(value) }, "Use this"))))));
}

export async function eventView(_, id) {
  const [event, sources] = await Promise.all([api(`events/${id}`), api(`events/${id}/sources?limit=${SOURCES}`)]);
  const leaving = new Set();
  const at = state.list.indexOf(id);
  const go = (by) => (location.hash = state.list[at + by] && at >= 0 ? `#/event/${state.list[at + by]}` : state.back);

  async function judge(action) {
    await correct(action, event);
    if (state.back !== "#/review") return state.refresh();
    const { events } = await api(`events?${query({ review: "unreviewed", order: "uncertain", limit: 50 })}`);
    const skipped = new Set(state.list.slice(0, Math.max(0, at)));
    const next = events.find((other) => !skipped.has(other.id));
    state.list = events.map((other) => other.id);
    location.hash = next ? `#/event/${next.id}` : state.back;
  }

  async function split() {
    if (!leaving.size) return toast("First tick the sources, or click the highlighted event words, that tell of another event.");
    await correct("split", event, { mentions: event.mentions.filter((mention) => leaving.has(spanKey(mention))) });
    await state.refresh();
  }

  function changed() {
    for (const mark of cards.querySelectorAll("mark.trigger")) mark.setAttribute("aria-checked", leaving.has(mark.dataset.span));
    for (const box of cards.querySelectorAll("[data-mentions]")) box.checked = JSON.parse(box.dataset.mentions).every((key) => leaving.has(key));
    buttons.s.classList.toggle("primary", leaving.size > 0);
  }

  const cards = el("div", {}, sources.map((source) => sourceCard(event, source, leaving, changed)));
  const more = el("button", { hidden: sources.length >= event.documents.length, onclick: async () => {
    more.disabled = true;
    const next = await api(`events/${id}/sources?limit=${SOURCES}&offset=${sources.length}`).finally(() => (more.disabled = false));
    sources.push(...next);
    cards.append(...next.map((source) => sourceCard(event, source, leaving, changed)));
    more.hidden = sources.length >= event.documents.length;
  } }, "More sources");

  const actions = {
    a: ["Accept", () => judge("accept")], r: ["Reject", () => judge("reject")], m: ["Merge", () => mergeDialog(event)], s: ["Split", split],
    t: ["Change type", () => typeDialog(event)], v: ["Mark a value", () => markDialog(event, sources)],
  };
  // A press must not clear the selection that "Mark a value" reads.
  const buttons = Object.fromEntries(Object.entries(actions).map(([key, [label, action]]) =>
    [key, keyed(label, key, action, { class: { a: "accept", r: "reject" }[key], onmousedown: (press) => press.preventDefault() })]));
  const where = event.place && [...new Set([event.place.name, event.place.admin1, event.place.country])].filter(Boolean).join(", ");
  const facts = [event.date?.replace("/", " – ") ?? "No date", where, `${percent(event.confidence)} confidence`,
    event.link_confidence != null && `weakest merge ${percent(event.link_confidence)}`];

  const node = el("div", { class: "event" },
    el("div", { class: "bar" }, el("a", { class: "tabs-like", href: state.back }, state.back === "#/review" ? "← Review" : "← Events"),
      at >= 0 && [keyed("Previous", "k", () => go(-1)), keyed("Next", "j", () => go(1))]),
    el("div", { class: "heading" },
      el("div", {}, el("h1", {}, el("span", { class: `type ${event.category}` }, event.type), tags(event)), el("div", { class: "muted" }, facts.filter(Boolean).join(" · "))),
      el("div", { class: "filters" }, Object.values(buttons))),
    el("div", { class: "columns" },
      el("section", { id: "values" }, el("h2", {}, "Values"),
        el("dl", { class: "card fields" }, event.arguments.length ? [...byRole(event.arguments)].map(([role, values]) =>
          [el("dt", {}, role), el("dd", {}, values.map((value) => valueLine(value, sources)))]) : el("dd", { class: "muted" }, "None found.")),
        event.conflicts.length > 0 && [el("h2", {}, "Conflicts"), conflictsCard(event, sources)]),
      el("section", {}, el("h2", {}, plural(event.documents.length, "source")), cards, more)));
  const keys = Object.fromEntries(Object.entries(actions).map(([key, [, action]]) => [key, action]));
  return { node, keys: { ...keys, j: () => go(1), k: () => go(-1), Escape: () => (location.hash = state.back) } };
}
