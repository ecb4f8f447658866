// Events by day, month or year. A bar narrows the table to its period.
import { api, query } from "./client.js";

function periods(first, last, length) {
  const found = [];
  const day = new Date(`${first.slice(0, length)}${"-01-01".slice(length - 4)}T00:00Z`);
  for (let name; (name = day.toISOString().slice(0, length)) <= last.slice(0, length);) {
    found.push(name);
    if (length === 10) day.setUTCDate(day.getUTCDate() + 1);
    else day.setUTCMonth(day.getUTCMonth() + (length === 7 ? 1 : 12));
  }
  return found;
}

export async function drawTimeline(wanted, narrow) {
  const days = await api(`timeline?${query(wanted)}`);
  if (!days.length) return el("p", { class: "empty" }, "None of these events has a date.");
  const [first, last] = [days[0].day, days.at(-1).day];
  const span = (new Date(last) - new Date(first)) / 864e5;
  const length = span < 100 ? 10 : span < 3000 ? 7 : 4;
  const counts = new Map();
  for (const { day, events: count } of days) counts.set(day.slice(0, length), (counts.get(day.slice(0, length)) ?? 0) + count);
  // Over centuries, empty years would crowd out the rest.
  const names = span > 40000 ? [...counts.keys()] : periods(first, last, length);
  const most = Math.max(...counts.values());
  const every = Math.ceil(names.length / Math.max(2, Math.floor(Math.min(innerWidth, 1360) / 110)));
  const bars = names.map((name, n) => {
    const count = counts.get(name) ?? 0;
    const fill = el("span", { class: "fill" }, count > 0 && names.length <= 40 && el("b", {}, count.toLocaleString("en")));
    fill.style.height = `${count && Math.max(2, (100 * count) / most)}%`;
    const label = `${name}: ${plural(count, "event")}`;
    return el("button", { class: "value", title: label, "aria-label": label, disabled: !count, onclick: () => narrow({ since: name, until: name }) },
      fill, n % every === 0 && (every === 1 || n + every / 2 <= names.length) && el("span", { class: "tick" }, name));
  });
  return el("div", { class: "card timeline" }, bars);
}
