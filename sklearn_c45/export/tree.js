// Folds a flat list of rows. A row's subtree is the rows after it, up to `end`.
"use strict";
const STEPS_IN_PATH = 12;
const byId = (id) => document.getElementById(id);
const tree = byId("tree");
const rows = [];
const rowOf = new Map();
const ancestors = [];
for (const element of tree.children) {
  const depth = element.getAttribute("aria-level") - 1;
  for (const closed of ancestors.splice(depth)) closed.end = rows.length;
  const row = { element, depth, index: rows.length, parent: ancestors.at(-1) };
  row.isTest = element.hasAttribute("aria-expanded");
  ancestors.push(row);
  rows.push(row);
  rowOf.set(element, row);
}
for (const closed of ancestors) closed.end = rows.length;
let current = rows[0];

const isOpen = (row) => row.element.getAttribute("aria-expanded") === "true";
const isShown = (row) => !row.element.hidden;

function setOpen(changed, open) {
  for (const row of changed) {
    if (row.isTest) row.element.setAttribute("aria-expanded", open);
  }
  for (const row of rows.slice(1)) {
    const shown = isShown(row.parent) && isOpen(row.parent);
    if (shown !== isShown(row)) row.element.hidden = !shown;
  }
  select(pathTo(current).findLast(isShown));
}

function pathTo(row) {
  const path = [];
  for (; row; row = row.parent) path.push(row);
  return path.reverse();
}

// The current row is the tree's one stop for the Tab key.
function select(row) {
  // Not from the row itself, which would lose the focus.
  if (row !== current) current.element.removeAttribute("tabindex");
  current = row;
  row.element.tabIndex = 0;
  const path = pathTo(row).slice(1);
  const steps = path.slice(-STEPS_IN_PATH).map((step) => step.element.querySelector("bdi").textContent);
  byId("path").textContent = (path.length > STEPS_IN_PATH ? ["\u2026", ...steps] : steps).join(" \u203a ");
}

function focusOn(row) {
  if (!row) return;
  select(row);
  row.element.focus();
}

const toggle = (row) => setOpen([row], !isOpen(row));
const keys = {
  ArrowDown: (row) => focusOn(rows[isOpen(row) ? row.index + 1 : row.end]),
  ArrowUp: (row) => focusOn(rows.slice(0, row.index).findLast(isShown)),
  ArrowRight: (row) => (isOpen(row) ? focusOn(rows[row.index + 1]) : setOpen([row], true)),
  ArrowLeft: (row) => (isOpen(row) ? setOpen([row], false) : focusOn(row.parent)),
  Home: () => focusOn(rows[0]),
  End: () => focusOn(rows.findLast(isShown)),
  Enter: toggle,
  " ": toggle,
  "*": (row) => setOpen(rows.slice(row.index, row.end), true),
};

tree.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(keys, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key](current);
});
tree.addEventListener("click", (event) => {
  const row = rowOf.get(event.target.closest("[role=treeitem]"));
  if (!row || !getSelection().isCollapsed) return;
  focusOn(row);
  toggle(row);
});
byId("expand").addEventListener("click", () => setOpen(rows, true));
byId("collapse").addEventListener("click", () => setOpen(rows.slice(1), false));

// The browser's own search cannot see folded rows.
byId("find").addEventListener("keydown", (event) => {
  const wanted = event.target.value.toLowerCase();
  if (event.key !== "Enter" || event.isComposing || !wanted) return;
  const matches = rows.filter((row) => row.element.firstChild.textContent.toLowerCase().includes(wanted));
  const match = matches.find((row) => row.index > current.index) ?? matches[0];
  byId("found").textContent = match ? `${matches.indexOf(match) + 1} of ${matches.length}` : "Not found";
  if (!match) return;
  setOpen(pathTo(match).slice(0, -1), true);
  select(match);
  match.element.scrollIntoView({ block: "nearest" });
});

byId("controls").hidden = false;
setOpen(rows.filter((row) => row.depth >= tree.dataset.open), false);
