const { events, sources, documents } = JSON.parse($("data").textContent);
const sourceOf = new Map(Object.entries(sources));
const PAGE = 200;
let limit = PAGE;

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const countries = new Intl.DisplayNames(["en"], { type: "region" });
const words = new Map();
function wordsOf(event) {
  if (!words.has(event)) {
    const place = event.place ?? {};
    const cited = [...event.mentions, ...event.arguments.flatMap((value) => value.citations)].map((citation) => citation.text);
    const country = /^[A-Z]{2}$/.test(place.country ?? "") ? countries.of(place.country) : "";
    words.set(event, fold([event.type, event.date, place.name, place.admin1, country, ...cited].join(" ")));
  }
  return words.get(event);
}

// Offsets count code points, and JavaScript's count UTF-16 units, so the passage is taken apart first.
function quotation(citation) {
  const source = sourceOf.get(citation.document);
  const [offset, text] = source.passages.find(([start, passage]) => start <= citation.start && citation.end <= start + [...passage].length);
  const part = (from, to) => [...text].slice(from, to).join("");
  const [start, end] = [citation.start - offset, citation.end - offset];
  return el("div", { class: "source" }, sourceLine(citation.document, source),
    el("p", { class: "passage" }, part(0, start), el("mark", {}, part(start, end)), part(end)));
}

function showSources(event, role, text, values) {
  const close = el("button", { class: "close", "aria-label": "Close", onclick: () => ($("panel").hidden = true) }, "✕");
  $("panel").replaceChildren(el("div", {}, close, el("h2", {}, `${event.type} · ${role}`), el("h3", {}, text),
    values.map((value) => [
      value.reason && el("p", { class: "note" }, el("b", {}, `${value.role}: ${value.value}`), ` lost: ${value.reason}.`),
      value.citations.map(quotation),
    ])));
  $("panel").hidden = false;
  $("panel").scrollTop = 0;
}

function render() {
  const wanted = fold($("search").value).split(/\s+/).filter(Boolean);
  const found = events.filter((event) =>
    (!$("type").value || event.type === $("type").value) && wanted.every((word) => wordsOf(event).includes(word)));
  const rank = { documents: (event) => event.documents.length, confidence: (event) => event.confidence }[$("order").value];
  if (rank) found.sort((a, b) => rank(b) - rank(a));
  const show = (...value) => el("button", { class: "value", onclick: () => showSources(...value) }, value[2]);
  $("table").replaceChildren(eventTable(found.slice(0, limit), show));
  $("more").hidden = found.length <= limit;
  $("totals").textContent = `${found.length < events.length ? `${found.length.toLocaleString("en")} of ` : ""}` +
    `${plural(events.length, "event")} from ${plural(documents, "document")}`;
}

for (const type of [...new Set(events.map((event) => event.type))].sort()) $("type").append(el("option", { value: type }, type));
for (const id of ["search", "type", "order"]) $(id).addEventListener("input", () => { limit = PAGE; render(); });
$("more").addEventListener("click", () => { limit += 5 * PAGE; render(); });
document.addEventListener("keydown", (key) => { if (key.key === "Escape") $("panel").hidden = true; });
render();
