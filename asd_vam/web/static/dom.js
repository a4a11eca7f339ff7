// Building the page. Whatever a user typed or named goes in as text, never as markup.
let texts = {};

export const byId = (id) => document.getElementById(id);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function say(code, values = {}) {
  return (texts[code] ?? "").replace(/\{(\w+)\}/g, (field, name) => values[name] ?? field);
}

export function useTexts(language, newTexts) {
  document.documentElement.lang = language;
  texts = newTexts;
  putTexts(document);
}

// Of the jobs under way, the one that began first shows. An empty text ends a job; without a share, the bar only moves.
const jobs = new Map();
export function showProgress(job, text, share) {
  if (text) jobs.set(job, { text, share });
  else jobs.delete(job);
  const [shown] = jobs.values();
  const [label, bar] = byId("progress").children;
  byId("progress").hidden = !shown;
  putText(label, shown?.text ?? "");
  if (shown?.share === undefined) bar.removeAttribute("value");
  else bar.value = shown.share;
}

export function fromTemplate(id) {
  const node = byId(id).content.firstElementChild.cloneNode(true);
  putTexts(node);
  return node;
}

// Only where it differs, so that a screen reader does not read it out again.
export function putText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Rebuilds a part only when `content` has changed, so that it keeps the focus and any click that is under way.
const built = new WeakMap();
export function rebuild(node, content, build) {
  const signature = JSON.stringify([content, document.documentElement.lang]);
  if (built.get(node) !== signature) node.replaceChildren(...build(content));
  built.set(node, signature);
}

// One node for each item, which stays in the page for as long as its key does.
export function keepInStep(list, items, create, update) {
  const keys = new Set(items.map((item) => item.key));
  const nodes = new Map([...list.children].map((node) => [node.dataset.key, node]));
  for (const [key, node] of nodes) if (!keys.has(key)) node.remove();
  items.forEach((item, place) => {
    const node = nodes.get(item.key) ?? create(item);
    node.dataset.key = item.key;
    if (list.children[place] !== node) list.insertBefore(node, list.children[place] ?? null);
    update(node, item);
  });
}

function putTexts(root) {
  for (const node of root.querySelectorAll("[data-text]")) putText(node, say(node.dataset.text));
}
