// A source document with an event's spans highlighted.

const CONTEXT = 260;
export const spanKey = (citation) => JSON.stringify([citation.document, citation.start, citation.end]);

function spansIn(event, id) {
  const spans = event.mentions.map((citation) => ({ ...citation, label: event.type, kind: "trigger" }));
  for (const value of [...event.arguments, ...event.conflicts]) {
    spans.push(...value.citations.map((citation) => ({ ...citation, label: value.role, kind: value.reason ? "lost" : "argument" })));
  }
  return spans.filter((span) => span.document === id);
}

// The stretches of a long text that lie near a span.
function excerpts(spans, length) {
  const found = [];
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    const [from, to] = [Math.max(0, start - CONTEXT), Math.min(length, end + CONTEXT)];
    if (found.length && from <= found.at(-1)[1] + CONTEXT) found.at(-1)[1] = Math.max(found.at(-1)[1], to);
    else found.push([from, to]);
  }
  return found;
}

// Every piece of text knows its offset in code points, so that a selection can be turned back into a span.
function highlighted(characters, spans, [from, to], leaving, changed) {
  const edges = [...new Set([from, to, ...spans.flatMap((span) => [span.start, span.end])])].filter((at) => from <= at && at <= to).sort((a, b) => a - b);
  return edges.slice(1).map((end, n) => {
    const start = edges[n];
    const text = characters.slice(start, end).join("");
    const covering = spans.filter((span) => span.start <= start && end <= span.end);
    if (!covering.length) return el("span", { "data-start": start }, text);
    const [span] = covering;
    const properties = { "data-start": start, class: span.kind, title: [...new Set(covering.map((s) => s.label))].join(", "), "data-span": spanKey(span) };
    if (span.kind !== "trigger") return el("mark", { ...properties, "data-role": end === span.end && span.label }, text);
    const toggle = () => { if (!leaving.delete(spanKey(span))) leaving.add(spanKey(span)); changed(); };
    return el("mark", { ...properties, tabindex: 0, role: "checkbox", "aria-checked": String(leaving.has(spanKey(span))), onclick: toggle,
      onkeydown: (key) => { if (key.key === " " || key.key === "Enter") { key.preventDefault(); toggle(); } } }, text);
  });
}

export function reasons(why) {
  return el("div", { class: "why" }, el("b", {}, why.verdict), !why.objection && ` ${percent(why.probability)} likely to be the same event.`,
    why.evidence.length > 0 && ` Evidence: ${why.evidence.join("; ")}.`);
}

export function sourceCard(event, source, leaving, changed) {
  const characters = [...source.text];
  const spans = spansIn(event, source.id);
  const own = spans.filter((span) => span.kind === "trigger").map(spanKey);
  const text = el("div", { class: "passage", "data-document": source.id });
  const show = (parts) => text.replaceChildren(...parts.map((part) =>
    el("p", {}, part[0] > 0 && "… ", highlighted(characters, spans, part, leaving, changed), part[1] < characters.length && " …")));
  const parts = excerpts(spans, characters.length);
  show(parts);
  const cut = parts.length > 1 || parts[0][0] > 0 || parts[0][1] < characters.length;
  const whole = cut && el("button", { class: "value", onclick: () => { show([[0, characters.length]]); whole.remove(); } }, "Show the whole text");
  const box = event.documents.length > 1 && el("label", { class: "muted pick" },
    el("input", { type: "checkbox", "data-mentions": JSON.stringify(own), onchange: (change) => {
      for (const key of own) change.target.checked ? leaving.add(key) : leaving.delete(key);
      changed();
    } }), "Another event");
  return el("article", { class: "card" }, el("header", {}, sourceLine(source.id, source), box), text, whole, source.why && reasons(source.why));
}

// The span that is selected in a source, if one is.
export function selectedSpan() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const [start, end] = [[range.startContainer, range.startOffset], [range.endContainer, range.endOffset]].map(([node, offset]) => {
    const piece = node.nodeType === Node.TEXT_NODE && node.parentElement.closest("[data-start]");
    return piece && { document: piece.closest("[data-document]").dataset.document, at: Number(piece.dataset.start) + [...node.data.slice(0, offset)].length };
  });
  return start && end && start.document === end.document ? { document: start.document, start: start.at, end: end.at, text: String(selection) } : null;
}
