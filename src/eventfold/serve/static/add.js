// Paste a text, or drop files.
import { api, query, state } from "./client.js";

const log = el("div", { id: "added", "aria-live": "polite" });

async function send(name, path, options) {
  const line = el("div", { class: "card" }, el("b", {}, name), " Reading…");
  log.prepend(line);
  try {
    const added = await api(path, { method: "POST", ...options });
    const counts = ["new", "changed", "unchanged"].filter((kind) => added[kind]).map((kind) => plural(added[kind], `${kind} document`));
    line.replaceChildren(el("b", {}, name), ` ${counts.join(", ") || "Nothing added"}. `, el("a", { href: "#/events" }, "See the table"),
      ...added.unreadable.slice(0, 20).map((problem) => el("div", { class: "problem" }, `${problem.where}: ${problem.reason}`)));
    return added.unreadable.length === 0;
  } catch (error) {
    line.replaceChildren(el("b", {}, name), el("div", { class: "problem" }, error.message));
    return false;
  }
}

// What is typed stays until it has been stored, whichever view is shown meanwhile.
const form = el("form", { class: "card stack", onsubmit: async (submit) => {
  submit.preventDefault();
  const document = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  submit.submitter.disabled = true;
  if (await send(document.title || "Pasted text", "documents", { json: { documents: [document] } })) form.reset();
  submit.submitter.disabled = false;
  await state.refresh();
} },
el("div", { class: "filters" }, el("input", { name: "title", class: "grow", placeholder: "Headline", "aria-label": "Headline" }),
  el("input", { name: "outlet", placeholder: "Outlet", "aria-label": "Outlet" }), el("input", { name: "date", type: "date", "aria-label": "Published" })),
el("textarea", { name: "text", rows: 9, required: true, placeholder: "Paste the text, in English or Chinese", "aria-label": "Text" }),
el("div", { class: "bar" }, el("span", { class: "note tabs-like" }, "With a date of publication, “Tuesday” becomes a date."), el("button", { class: "primary" }, "Add")));

const order = el("select", { "aria-label": "Date order" }, el("option", { value: "" }, "as the file shows"), el("option", { value: "dmy" }, "3 April"), el("option", { value: "mdy" }, "March 4"));

async function upload(files) {
  for (const file of [...files]) await send(file.name, `files?${query({ name: file.name, date_order: order.value })}`, { file });
  await state.refresh();
}

addEventListener("dragover", (drag) => drag.dataTransfer.types.includes("Files") && drag.preventDefault());
addEventListener("drop", (drop) => {
  if (!drop.dataTransfer.files.length) return;
  drop.preventDefault();
  location.hash = "#/add";
  upload(drop.dataTransfer.files);
});

export async function addView() {
  const picker = el("input", { type: "file", multiple: true, "aria-label": "Files", onchange: () => upload(picker.files) });
  const drop = el("div", { class: "card drop" }, el("b", {}, "Drop files anywhere on this page"),
    el("span", { class: "muted" }, "Text, web pages, PDF, Word, CSV, Excel, JSON, Parquet or zip"), picker, el("label", { class: "muted" }, "Read 03/04/2021 as ", order));
  return { node: el("div", { class: "narrow" }, el("h1", {}, "Add documents"), form, drop, log) };
}
