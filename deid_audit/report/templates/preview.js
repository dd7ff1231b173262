"use strict";
// Only the open note is in the document, so the number of notes hardly matters.

const { notes, labels, attributes, kinds, contexts, lists, words } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const groupFilters = [...document.querySelectorAll("select.group")];
const menus = [...document.querySelectorAll("#filters select")];
const number = (value) => String(value).replace(/\B(?=(\d{3})+$)/g, words.thousands);
const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);

const [FEW_WORDS, MANY_WORDS] = [10, 100];

// A piece is plain text, or [original, redacted], or that with the fields of a token's mark.
const original = (piece) => (typeof piece === "string" ? piece : piece[0]);
const redacted = (piece) => (typeof piece === "string" ? piece : piece[1]);
function markOf(piece) {
  if (typeof piece === "string" || piece.length < 3) return null;
  const [kind, label, tier, continues, word] = piece.slice(2);
  return { kind, label, tier, continues, word };
}

// `stops` are the runs of tokens that n and p step through, in every note that is `shown`.
// `chosen` is a word of the lists: its kind, and its number in that kind's list.
const view = { shown: [], open: null, stops: [], stop: -1, label: null, tier: null, groups: [], pattern: null, chosen: null, listed: FEW_WORDS };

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

const picked = (menu) => (menu.value ? Number(menu.value) : null);
const fits = (wanted, value) => wanted === null || wanted === value;
const isWanted = (mark) => fits(view.label, mark.label) && fits(view.tier, mark.tier);
const inGroups = (groups) => view.groups.every((wanted, index) => fits(wanted, groups[index]));
const isChosen = (mark) => mark.kind === view.chosen?.kind && mark.word === view.chosen.word;

function counted(note) {
  const counts = { hidden: 0, leaked: 0, wrong: 0, other: 0 };
  for (const mark of note.marks) if (isWanted(mark)) counts[mark.kind] += 1;
  return counts;
}

function passes(note, kind) {
  const { hidden, leaked, wrong, other } = note.counts;
  if (!inGroups(note.groups)) return false;
  if ((view.label !== null || view.tier !== null) && hidden + leaked + wrong + other === 0) return false;
  if (view.chosen && !note.marks.some((mark) => isChosen(mark) && isWanted(mark))) return false;
  if (kind === "none" ? leaked + wrong > 0 : kind && note.counts[kind] === 0) return false;
  return !view.pattern || holds(note, view.pattern);
}

function applyFilters() {
  const kind = byId("kind")?.value ?? "";
  [view.label, view.tier, ...view.groups] = [byId("label"), byId("tier"), ...groupFilters].map(picked);
  listWords(kind);
  view.pattern = searchPattern(byId("search").value);
  for (const note of notes) note.counts = counted(note);
  view.shown = notes.filter((note) => passes(note, kind));
  const worse = (a, b, name) => b.counts[name] - a.counts[name];
  view.shown.sort((a, b) => (kind === "wrong" ? 0 : worse(a, b, "leaked")) || worse(a, b, "wrong"));

  const stepped = !kinds.leaked || kind === "none" ? "hidden" : kind || "leaked";
  const isStop = view.chosen ? isChosen : (mark) => mark.kind === stepped && !mark.continues;
  view.stops = view.shown.flatMap((note) => note.marks.filter((mark) => isStop(mark) && isWanted(mark)).map((mark) => ({ note, mark })));
  view.words = view.chosen ? words.chosen : words[stepped];
  byId("stepping").textContent = view.words.keys;
  byId("next").disabled = byId("previous").disabled = view.stops.length === 0;
  listNotes();
  openNote(view.shown[0] ?? null);
}

// The numbers and counts of a list's words under the filters, the commonest first.
function ranked({ rows }, applies) {
  const totals = new Map();
  for (const [word, context, tokens] of rows) if (applies[context]) totals.set(word, (totals.get(word) ?? 0) + tokens);
  return [...totals].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

function listWords(errorKind) {
  const applies = contexts.map(([label, tier, ...groups]) => isWanted({ label, tier }) && inGroups(groups));
  let [isCut, isChosenListed] = [false, false];
  for (const [kind, list] of Object.entries(lists)) {
    const row = byId(`words-${kind}`);
    row.hidden = errorKind !== "" && errorKind !== kind;
    const found = row.hidden ? [] : ranked(list, applies);
    const listed = found.filter(([word], place) => place < view.listed || isChosen({ kind, word }));
    isCut ||= found.length > FEW_WORDS;
    isChosenListed ||= listed.some(([word]) => isChosen({ kind, word }));
    const buttons = listed.map(([word, tokens]) => wordButton(kind, word, tokens));
    row.querySelector(".list").replaceChildren(...(buttons.length ? buttons : [element("span", "soft", words.none)]));
  }
  byId("more").hidden = !isCut;
  byId("more").textContent = view.listed === FEW_WORDS ? words.more : words.fewer;
  // A filter that nobody can see must not stay in force.
  if (!isChosenListed) view.chosen = null;
}

function wordButton(kind, word, tokens) {
  const button = Object.assign(element("button", "", ""), { type: "button", id: `word-${kind}-${word}` });
  button.append(element("span", "", lists[kind].spellings[word]), " ", element("b", "", number(tokens)));
  button.setAttribute("aria-pressed", isChosen({ kind, word }));
  button.onclick = () => {
    view.chosen = isChosen({ kind, word }) ? null : { kind, word };
    applyFilters();
    byId(button.id)?.focus({ preventScroll: true });
    if (view.chosen) step(1);
  };
  return button;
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
    for (const kind of kinds.leaked ? ["leaked", "wrong"].filter((each) => kinds[each]) : ["hidden"]) {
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
      mark.nodes = nodes.filter(Boolean);
      run.push(...mark.nodes);
    }
    rows.appendChild(element("div", "line", "")).append(left, right);
  }
  return rows;
}

function token(mark, text) {
  const node = element("mark", isWanted(mark) ? mark.kind : `${mark.kind} muted`, text);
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
  const place = { n: number(index + 1), total: number(view.stops.length), word: lists[view.chosen?.kind]?.spellings[view.chosen.word] };
  byId("position").textContent = stop ? `${fill(view.words.position, place)} · ${labels[stop.mark.label]}` : fill(view.words.total, place);
  const nodes = (view.chosen ? stop?.mark.nodes : stop?.mark.run) ?? [];
  for (const node of nodes) node.classList.add("current");
  nodes[0]?.scrollIntoView({ block: "center" });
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
byId("clear").onclick = () => (byId("filters").reset(), (view.chosen = null), saveMenus(), applyFilters());
byId("more").onclick = () => {
  view.listed = view.listed === FEW_WORDS ? MANY_WORDS : FEW_WORDS;
  listWords(byId("kind")?.value ?? "");
};
byId("next").onclick = () => step(1);
byId("previous").onclick = () => step(-1);

for (const note of notes) note.marks = note.lines.flat().map(markOf).filter(Boolean);
restoreMenus();
applyFilters();
