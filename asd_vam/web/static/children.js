// The list of children. Each card shows one child's state, and keeps its own fields and result.
import { byId, element, fromTemplate, keepInStep, putText, rebuild, say } from "./dom.js";
import { openReplay } from "./replay.js";
import { change, download, inTurn, request, send } from "./server.js";

const cards = new WeakMap();

export function showChildren(children) {
  byId("no-children").hidden = children.length > 0;
  keepInStep(byId("children"), children, createCard, (node, child) => cards.get(node).show(child));
}

function createCard({ key }) {
  const card = new Card(fromTemplate("child"), `children/${key}`);
  cards.set(card.node, card);
  return card.node;
}

class Card {
  editsUnderWay = 0;
  wanted = null; // The key of the result to show.
  fetched = null; // The last result: {key, html, replay}.

  constructor(node, path) {
    Object.assign(this, { node, path, form: node.querySelector("form"), outcome: node.querySelector(".outcome") });
    this.form.addEventListener("input", () => this.edit());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.edit();
      change("POST", `${path}/ask`);
    });
    node.addEventListener("click", (event) => this[event.target.dataset.action]?.());
  }

  show(child) {
    this.child = child;
    const part = (selector) => this.node.querySelector(selector);
    // What was typed is newer than any answer that is still on its way.
    const isCurrent = !this.editsUnderWay;
    const stage = isCurrent || !child.result ? child.stage : "details";
    this.node.dataset.stage = stage;
    this.node.setAttribute("aria-label", child.id);
    putText(part("h3"), child.id);
    putText(part(".stage"), say(`stage_${stage}`));
    for (const [name, value] of Object.entries(isCurrent ? child.details : {})) {
      if (this.form.elements[name].value !== value) this.form.elements[name].value = value;
    }
    rebuild(part(".recordings"), child.recordings, (all) => all.map((one) => this.recordingRow(one)));
    part(".mix-up").hidden = !child.mix_ups.length;
    rebuild(part(".mix-up div"), child.mix_ups, (texts) => texts.map((textContent) => element("p", { textContent })));
    rebuild(part(".problems"), child.problems, (texts) =>
      texts.map((textContent) => element("p", { textContent, className: "problem" })));
    this.showResult(isCurrent ? child.result : null);
  }

  recordingRow({ key, text, moves }) {
    const path = `${this.path}/recordings/${key}`;
    const button = (textContent, onclick) => element("button", { type: "button", className: "link", textContent, onclick });
    const row = element("li");
    const isOnly = this.child.recordings.length === 1;
    row.dataset.key = key;
    row.append(element("span", { textContent: text }));
    for (const { part, id } of moves) {
      row.append(button(say("move_to", { child: id }), () => (!isOnly || this.mayGo()) && change("PUT", path, { part })));
    }
    if (!isOnly) row.append(button(say("remove_recording"), () => change("DELETE", path)));
    return row;
  }

  showResult(key) {
    this.outcome.hidden = !key || key !== this.fetched?.key;
    // Asked for once: after a failure, "See the result" tries again.
    const isNew = key && key !== this.wanted && key !== this.fetched?.key;
    this.wanted = key;
    if (!isNew) return;
    inTurn(async () => {
      if (!this.node.isConnected || this.wanted !== key) return;
      const wasOpen = this.outcome.querySelector("details")?.open ?? false;
      this.fetched = await (await request("GET", `${this.path}/result`)).json();
      this.outcome.innerHTML = this.fetched.html; // The server's template has escaped every name.
      this.outcome.querySelector("details").open = wasOpen;
      this.show(this.child);
    });
  }

  edit() {
    const json = Object.fromEntries(new FormData(this.form));
    this.editsUnderWay++;
    this.show(this.child);
    inTurn(async () => {
      // Of several keys pressed meanwhile, only the last needs sending.
      if (this.editsUnderWay > 1) return this.editsUnderWay--;
      await send("PUT", `${this.path}/details`, { json }).finally(() => this.editsUnderWay--);
      this.show(this.child);
    });
  }

  mayGo() {
    const isUnsaved = this.child.stage !== "saved" && Object.values(this.child.details).some(Boolean);
    return !isUnsaved || confirm(say("confirm_remove", { child: this.child.id }));
  }

  // The actions that buttons name.

  accept() {
    change("POST", `${this.path}/accept`).then(() => this.form.elements.years.focus());
  }

  remove() {
    if (this.mayGo()) change("DELETE", this.path);
  }

  download() {
    download(`${this.path}/report`, this.child.report_name);
  }

  replay() {
    openReplay(this.fetched.replay);
  }
}
