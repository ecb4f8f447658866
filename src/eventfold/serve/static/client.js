// Talking to the API, and the small pieces of interface that every view uses.

export const state = { overview: null, keys: {}, made: [], list: [], back: "#/events", refresh: async () => {} };

export function dialog(title, ...content) {
  const node = el("dialog", { "aria-label": title, onclose: () => node.remove() },
    el("button", { class: "close", type: "button", "aria-label": "Close", tabindex: -1, onclick: () => node.close() }, "✕"), el("h3", {}, title), content);
  document.body.append(node);
  node.showModal();
  node.querySelector("input, select")?.focus();
  return node;
}

let asking;
function askForToken() {
  asking ??= new Promise((resolve) => {
    const input = el("input", { type: "password", class: "grow", "aria-label": "Token" });
    const node = dialog("This server needs its token", el("form", { method: "dialog", class: "filters" }, input, el("button", { class: "primary" }, "Continue")));
    node.addEventListener("close", () => { sessionStorage.token = input.value.replace(/[^!-~]/g, ""); asking = null; resolve(); });
  });
  return asking;
}

export const query = (values) => String(new URLSearchParams(Object.entries(values).filter(([, value]) => value !== "" && value != null)));

async function request(path, { method = "GET", json, file } = {}) {
  const headers = { ...(sessionStorage.token && { Authorization: `Bearer ${sessionStorage.token}` }), ...(json && { "Content-Type": "application/json" }) };
  const response = await fetch(`/api/${path}`, { method, headers, body: file ?? (json && JSON.stringify(json)) })
    .catch(() => { throw new Error("the server does not answer. Is `eventfold serve` still running?"); });
  if (response.status === 401) return askForToken().then(() => request(path, { method, json, file }));
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

export const api = async (path, options) => (await request(path, options)).json();

export async function download(path) {
  const response = await request(path);
  const url = URL.createObjectURL(await response.blob());
  el("a", { href: url, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

let hiding;
export function toast(message, ...actions) {
  $("toast").replaceChildren(message, ...actions);
  $("toast").hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("toast").hidden = true), 7000);
}

export const DONE = {
  accept: "Accepted", reject: "Rejected", merge: "Merged", split: "Split", retype: "Changed the type", choose: "Chose a value", mark: "Marked a value",
};

export async function correct(action, event, details = {}) {
  const { number } = await api("corrections", { method: "POST", json: { action, event: event.id, ...details } });
  state.made.push(number);
  toast(DONE[action], el("button", { onclick: () => undo(number) }, "Undo"));
}

// Without a number, the latest correction made in this tab: never a colleague's.
export async function undo(number = state.made.at(-1)) {
  if (number === undefined) return toast("Nothing to undo in this tab. Earlier corrections are under History.");
  state.made = state.made.filter((other) => other !== number);
  const { action } = await api(`corrections/${number}`, { method: "DELETE" });
  toast(`Undone: ${DONE[action].toLowerCase()}`);
  await state.refresh();
}

export const keyed = (label, key, onclick, properties = {}) =>
  el("button", { onclick, "aria-keyshortcuts": key, ...properties }, label, el("kbd", { "aria-hidden": "true" }, key));

export const options = (entries, chosen) => entries.map(([value, label]) => el("option", { value, selected: value === chosen }, label));
export const plain = (event, role, text) => el("span", { class: "value" }, text);

export function debounced(action) {
  let timer;
  return () => { clearTimeout(timer); timer = setTimeout(action, 150); };
}
