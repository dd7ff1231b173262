"use strict";
// Only the open note is in the document, so the number of notes hardly matters.

const { notes, labels, attributes, kinds, words } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const groupFilters = [...document.querySelectorAll("select.group")];
const menus = [...document.querySelectorAll("#filters select")];
const number = (value) => String(value).replace(/\B(?=(\d{3})+$)/g, words.thousands);
const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);

// A piece is plain text, or [original, redacted], or that with a token's kind, label and `continues`.
const original = (piece) => (typeof piece === "string" ? piece : piece[0]);
const redacted = (piece) => (typeof piece === "string" ? piece : piece[1]);
const markOf = (piece) =>
  typeof piece === "string" || piece.length < 3 ? null : { kind: piece[2], label: piece[3], continues: piece[4] };

// `stops` are the runs of tokens that n and p step through, in every note that is `shown`.
const view = { shown: [], open: null, stops: [], stop: -1, label: null, pattern: null };

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Without accents, and as long as before, so that a match's offsets hold for the text itself.
const unaccented = (text) => text.replace(/[\u00c0-\u024f\u1e00-\u1eff]/g, (letter) => letter.normalize("NFD")[0]);

function searchPattern(query) {
  const characters = [...unaccented(query).replace(/\p{M}/gu, "").trim().replace(/\s+/g, " ")];
  const literal = (each) => (each === " " ? "\\s+" : `\\u{${each.codePointAt(0).toString(16)}}\\p{M}*`);
  return characters.length ? new RegExp(characters.map(literal).join(""), "giu") : null;
}

function holds(note, pattern) {
  note.searchable ??= unaccented([note.id, ...note.lines.map((line) => line.map(original).join(""))].join("\n"));
  return note.searchable.search(pattern) >= 0;
}

const hasLabel = (mark) => view.label === null || mark.label === view.label;

function counted(note) {
  const counts = { hidden: 0, leaked: 0, wrong: 0 };
  for (const mark of note.marks) if (hasLabel(mark)) counts[mark.kind] += 1;
  return counts;
}

function passes(note, kind) {
  const { hidden, leaked, wrong } = note.counts;
  if (groupFilters.some((filter, index) => filter.value && Number(filter.value) !== note.groups[index])) return false;
  if (view.label !== null && hidden + leaked + wrong === 0) return false;
  if (kind === "none" ? leaked + wrong > 0 : kind && note.counts[kind] === 0) return false;
  return !view.pattern || holds(note, view.pattern);
}

function applyFilters() {
  const kind = byId("kind")?.value ?? "";
  view.label = byId("label").value ? Number(byId("label").value) : null;
  view.pattern = searchPattern(byId("search").value);
  for (const note of notes) note.counts = counted(note);
  view.shown = notes.filter((note) => passes(note, kind));
  const worse = (a, b, name) => b.counts[name] - a.counts[name];
  view.shown.sort((a, b) => (kind === "wrong" ? 0 : worse(a, b, "leaked")) || worse(a, b, "wrong"));

  const stepped = !kinds.leaked || kind === "none" ? "hidden" : kind || "leaked";
  view.stops = view.shown.flatMap((note) =>
    note.marks.filter((mark) => mark.kind === stepped && !mark.continues && hasLabel(mark)).map((mark) => ({ note, mark })),
  );
  view.words = words[stepped];
  byId("stepping").textContent = view.words.keys;
  byId("next").disabled = byId("previous").disabled = view.stops.length === 0;
  listNotes();
  openNote(view.shown[0] ?? null);
}

function listNotes() {
  byId("matching").textContent = fill(words.matching, { n: number(view.shown.length), total: number(notes.length) });
  for (const kind of Object.keys(kinds)) {
    byId(`count-${kind}`).textContent = number(view.shown.reduce((sum, note) => sum + note.counts[kind], 0));
  }
  const items = document.createDocumentFragment();
  for (const note of view.shown) {
    note.item = items.appendChild(element("li", "", ""));
    note.item.append(Object.assign(element("span", "", note.id), { title: note.id }));
    for (const kind of kinds.leaked ? ["leaked", "wrong"] : ["hidden"]) {
      const badge = element("mark", kind, note.counts[kind] ? number(note.counts[kind]) : "");
      note.item.append(Object.assign(badge, { title: kinds[kind] }));
    }
    note.item.onclick = () => openNote(note);
  }
  byId("notes").replaceChildren(items);
}

function openNote(note) {
  view.open?.item.removeAttribute("aria-current");
  view.open = note;
  note?.item.setAttribute("aria-current", "true");
  byId("nothing").hidden = note !== null;
  byId("note-id").textContent = note?.id ?? "";
  const groups = note?.groups.map((group, index) => `${attributes[index].name}: ${attributes[index].groups[group]}`);
  byId("note-groups").textContent = groups?.join(" · ") ?? "";
  byId("lines").replaceChildren(note ? drawn(note) : "");
  byId("reader").scrollTop = 0;
  if (note) keepInList(note.item);
  showStop(-1);
  highlightMatches();
}

// Unlike scrollIntoView, this never scrolls a narrow page away from the search box.
function keepInList(item) {
  const [list, box] = [byId("notes").getBoundingClientRect(), item.getBoundingClientRect()];
  byId("notes").scrollTop += Math.min(box.top - list.top, 0) + Math.max(box.bottom - list.bottom, 0);
}

function drawn(note) {
  const rows = document.createDocumentFragment();
  let index = 0;
  let run = null;
  for (const line of note.lines) {
    const [left, right] = [element("div", "original", ""), element("div", "redacted", "")];
    for (const piece of line) {
      const mark = markOf(piece) && note.marks[index++];
      const nodes = [original(piece), redacted(piece)].map((text) => (mark && text ? token(mark, text) : text));
      left.append(nodes[0]);
      right.append(nodes[1]);
      if (!mark) continue;
      if (!mark.continues) run = mark.run = [];
      run.push(...nodes.filter(Boolean));
    }
    rows.appendChild(element("div", "line", "")).append(left, right);
  }
  return rows;
}

function token(mark, text) {
  const node = element("mark", hasLabel(mark) ? mark.kind : `${mark.kind} muted`, text);
  node.dataset.tip = `${kinds[mark.kind]} · ${labels[mark.label]}`;
  return node;
}

function highlightMatches() {
  if (!CSS.highlights) return;
  const found = new Highlight();
  for (const side of view.pattern ? byId("lines").querySelectorAll(".original") : []) {
    const nodes = [...side.childNodes].map((node) => node.firstChild ?? node);
    // Matches come in order, so one walk over the nodes serves them all.
    let [index, passed] = [0, 0];
    const place = (offset) => {
      while (offset > passed + nodes[index].length) passed += nodes[index++].length;
      return [nodes[index], offset - passed];
    };
    for (const match of unaccented(side.textContent).matchAll(view.pattern)) {
      const range = new Range();
      range.setStart(...place(match.index));
      range.setEnd(...place(match.index + match[0].length));
      found.add(range);
    }
  }
  CSS.highlights.set("found", found);
  const [first] = found;
  const reader = byId("reader");
  if (first) reader.scrollTop += first.getBoundingClientRect().top - reader.getBoundingClientRect().top - reader.clientHeight / 2;
}

function showStop(index) {
  for (const node of byId("lines").querySelectorAll(".current")) node.classList.remove("current");
  view.stop = index;
  const stop = view.stops[index];
  const place = { n: number(index + 1), total: number(view.stops.length) };
  byId("position").textContent = stop ? `${fill(view.words.position, place)} · ${labels[stop.mark.label]}` : fill(view.words.total, place);
  stop?.mark.run.forEach((node) => node.classList.add("current"));
  stop?.mark.run[0].scrollIntoView({ block: "center" });
}

function step(direction) {
  const total = view.stops.length;
  if (total === 0) return;
  let index = view.stop + direction;
  if (view.stop < 0) {
    // From the top of a note that was opened by hand.
    const onward = new Set(view.shown.slice(view.shown.indexOf(view.open)));
    index = Math.max(view.stops.findIndex((stop) => onward.has(stop.note)), 0) - (direction < 0 ? 1 : 0);
  }
  index = (index + total) % total;
  if (view.stops[index].note !== view.open) openNote(view.stops[index].note);
  showStop(index);
}

function turn(direction) {
  const note = view.shown[view.shown.indexOf(view.open) + direction];
  if (note) openNote(note);
}

const shortcuts = new Map([
  ["n", () => step(1)],
  ["p", () => step(-1)],
  ["j", () => turn(1)],
  ["k", () => turn(-1)],
  ["/", () => (byId("search").focus(), byId("search").select())],
]);

const leaveFilters = () => byId("reader").focus({ preventScroll: true });

// The tab's history keeps the menus' positions over a reload. A search may be a name, so it is not kept.
const saveMenus = () => history.replaceState({ menus: menus.map((menu) => menu.selectedIndex) }, "");

function restoreMenus() {
  menus.forEach((menu, index) => {
    const saved = history.state?.menus?.[index];
    if (saved < menu.length) menu.selectedIndex = saved;
  });
}

// In a menu, letters pick an option. So one that was set with the pointer hands the keys back.
let usesPointer = false;
document.addEventListener("pointerdown", () => (usesPointer = true));
document.addEventListener("keydown", (event) => {
  usesPointer = false;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = event.target === byId("search") || menus.includes(event.target);
  const action = isTyping ? ["Enter", "Escape"].includes(event.key) && leaveFilters : shortcuts.get(event.key.toLowerCase());
  if (!action) return;
  event.preventDefault();
  action();
});
for (const menu of menus) {
  menu.addEventListener("change", () => {
    saveMenus();
    if (usesPointer) leaveFilters();
  });
}
byId("filters").addEventListener("input", applyFilters);
byId("clear").onclick = () => (byId("filters").reset(), saveMenus(), applyFilters());
byId("next").onclick = () => step(1);
byId("previous").onclick = () => step(-1);

for (const note of notes) note.marks = note.lines.flat().map(markOf).filter(Boolean);
restoreMenus();
applyFilters();
