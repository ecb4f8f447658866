"use strict";
// What the report and the app share. Text reaches the page only as text nodes, never as markup.

function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

const $ = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
const placeName = (place) => (place ? [...new Set([place.name, place.country])].filter(Boolean).join(", ") : "");

function byRole(values) {
  const roles = new Map();
  for (const value of values) roles.set(value.role, [...(roles.get(value.role) ?? []), value]);
  return roles;
}

function sourceLine(id, source) {
  const title = source.title || id;
  const link = /^https?:\/\//i.test(source.url ?? "") && el("a", { href: source.url, target: "_blank", rel: "noreferrer" }, title);
  const particulars = [source.outlet, source.date ?? "undated"].filter(Boolean).join(" · ");
  return el("div", {}, el("b", {}, link || title), el("div", { class: "muted" }, particulars));
}

function tags(event) {
  return [
    !event.happened && el("span", { class: "tag", title: "Planned, feared, denied or foiled" }, "did not happen"),
    event.review && el("span", { class: `tag ${event.review}` }, event.review),
  ];
}

// `show(event, role, text, values)` makes the element for one value, or for the date, place or type.
function eventTable(events, show, rowProperties = () => ({})) {
  if (!events.length) return el("p", { class: "empty" }, "No events match.");
  const shown = 4;
  const row = (event) => {
    const roles = byRole(event.arguments);
    const cell = (role, text) => {
      const values = roles.get(role) ?? [];
      return text ? show(event, role, text, values) : values[0] && el("span", { class: "muted" }, show(event, role, values[0].value, values));
    };
    const people = [...roles].filter(([role]) => role !== "time" && role !== "place").map(([role, values]) =>
      el("span", { class: "role" }, el("i", {}, role),
        values.slice(0, shown).map((value, n) => [n > 0 && "; ", show(event, role, value.value, [value])]),
        values.length > shown && ["; ", show(event, role, `${values.length - shown} more`, values.slice(shown))], " "));
    const disputed = event.conflicts.length > 0 &&
      el("span", { class: "tag" }, show(event, "conflicts", plural(event.conflicts.length, "conflict"), event.conflicts));
    return el("tr", rowProperties(event),
      el("td", { class: "date" }, cell("time", event.date?.replace("/", " – ")),
        !event.date && event.first_reported && el("div", { class: "muted" }, `reported ${event.first_reported}`)),
      el("td", { class: "kind" }, el("span", { class: `type ${event.category}` }, show(event, "mentions", event.type, [{ citations: event.mentions }])), tags(event)),
      el("td", { class: "place" }, cell("place", placeName(event.place))),
      el("td", { class: "who" }, people, disputed),
      el("td", { class: "number", "data-label": "Sources" }, String(event.documents.length)),
      el("td", { class: "number", "data-label": "Confidence" }, percent(event.confidence)));
  };
  const headings = ["Date", "Event", "Place", "Who and what", "Sources", "Confidence"];
  return el("table", { class: "events" },
    el("thead", {}, el("tr", {}, headings.map((text, n) => el("th", { class: n > 3 && "number" }, text)))),
    el("tbody", {}, events.map(row)));
}
