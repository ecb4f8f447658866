// The API's reference page, drawn from its OpenAPI document.
const spec = await (await fetch("/openapi.json")).json();
const between = (items, separator) => items.map((item, n) => [n > 0 && separator, item]);

function typeOf(schema = {}) {
  if (schema.$ref) return el("a", { href: `#${schema.$ref.split("/").pop()}` }, schema.$ref.split("/").pop());
  if (schema.anyOf) return between(schema.anyOf.map(typeOf), " | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return ["[", between(schema.prefixItems.map(typeOf), ", "), "]"];
  return schema.items ? ["list of ", typeOf(schema.items)] : schema.format === "binary" ? "a file" : schema.type ?? "any";
}

const fields = (rows) => el("dl", { class: "fields" }, rows.map(([name, schema, note]) =>
  [el("dt", {}, el("code", {}, name)), el("dd", {}, typeOf(schema), note && el("div", { class: "muted" }, note))]));
const body = (part) => Object.values(part?.content ?? {})[0]?.schema;

const operations = Object.entries(spec.paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) =>
  el("details", { class: "card" },
    el("summary", {}, el("code", {}, el("b", {}, method.toUpperCase()), ` ${path}`), el("div", { class: "muted" }, operation.description)),
    fields([
      ...(operation.parameters ?? []).map((parameter) => [parameter.name, parameter.schema, parameter.description]),
      ["body", body(operation.requestBody)], ["answer", body(operation.responses[200])],
    ].filter(([, schema]) => schema)))));
const errors = Object.entries(spec.paths["/api/events"].get.responses).filter(([status]) => status >= 400);
const records = Object.entries(spec.components.schemas).map(([name, schema]) =>
  el("section", { class: "card", id: name }, el("h3", {}, name),
    fields(Object.entries(schema.properties ?? {}).map(([field, type]) => [field, type, type.description]))));

$("view").append(el("h1", {}, "HTTP API"), ...operations,
  el("h2", {}, "Errors"), el("div", { class: "card" }, errors.map(([status, error]) => el("div", {}, el("code", {}, status), ` ${error.description}`))),
  el("h2", {}, "Records"), ...records);
