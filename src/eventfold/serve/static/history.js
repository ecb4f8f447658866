// Every correction, newest first, each with its own undo.
import { DONE, api, undo } from "./client.js";

const SHOWN = 200;

export async function historyView() {
  const corrections = (await api("corrections")).reverse();
  const entry = ({ action, number, mentions: [first], type, role, value }) => {
    const anchor = value ?? first;
    return el("div", { class: "card bar" },
      el("div", { class: "tabs-like" }, el("b", {}, DONE[action], type && ` to ${type}`, role && ` for ${role}`), el("span", { class: "muted" }, ` · ${anchor.document}`),
        el("p", { class: "passage" }, `…${anchor.before}`, el("mark", {}, anchor.text), `${anchor.after}…`)),
      el("button", { onclick: () => undo(number) }, "Undo"));
  };
  const list = el("div", {}, corrections.slice(0, SHOWN).map(entry));
  const rest = corrections.length > SHOWN && el("button", { onclick: () => { list.append(...corrections.slice(SHOWN).map(entry)); rest.remove(); } }, "Show all");
  return { node: el("div", { class: "narrow" }, el("h1", {}, "History"), corrections.length ? [list, rest] : el("p", { class: "empty" }, "No corrections yet.")) };
}
