// The list of cases. Text from suites and models only ever goes into text nodes.
"use strict";

const PAGE_SIZE = 25;
const { dimensions, failed, cases, proofs, contexts, runs } = JSON.parse(document.getElementById("data").textContent);
const filters = document.getElementById("filters");
const list = document.getElementById("list");
const more = document.getElementById("more");
const chooser = document.getElementById("runs");

let run = runs.at(-1);
let matches = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

const tag = (text, tone = text) => element("span", `tag ${tone}`, text);
const note = (...children) => element("p", "note", ...children);
const block = (title, ...body) => element("div", "", element("h3", "", ...[title].flat()), ...body);

// Without a key or an oracle, only its contexts speak of a reply.
const isKeyless = (row) => row.support && row.verdict === "estimate: unjudged";
const verdictTag = (row) => (isKeyless(row) ? tag("keyless", "plain") : tag(row.verdict));

function quoted(...parts) {
  const node = element("pre", "", ...(parts.some(Boolean) ? parts : ["(empty)"]));
  node.dir = "auto";
  node.tabIndex = 0; // A long reply scrolls, so the keyboard has to reach it.
  return node;
}

// Filtering

// The values that a row has for each filter.
const FACETS = {
  verdict: (row) => (failed.includes(row.verdict) ? [row.verdict, "failed"] : [row.verdict]),
  ...Object.fromEntries(dimensions.map((name) => [name, (row) => [cases[row.case][name]]])),
  cause: (row) => [row.cause],
  retrieval: (row) => [row.retrieval],
  support: (row) => [row.support],
  reasons: (row) => [row.reasons],
  violation: (row) => (row.violations ?? []).map(([relation]) => relation),
  change: (row) => row.changes ?? [],
};

function searchText(row) {
  const { qid, family, question, expected } = cases[row.case];
  return (row.text ??= `${qid} ${family} ${question} ${expected} ${row.reply}`.toLowerCase());
}

function applyFilters() {
  const chosen = Object.fromEntries(new FormData(filters));
  const words = chosen.search.toLowerCase().split(/\s+/).filter(Boolean);
  const active = Object.keys(FACETS).filter((name) => chosen[name]);
  matches = run.rows.filter(
    (row) =>
      active.every((name) => FACETS[name](row).includes(chosen[name])) &&
      words.every((word) => searchText(row).includes(word)),
  );
  const [found, total] = [matches, run.rows].map((some) => some.length.toLocaleString("en"));
  document.getElementById("count").textContent = `${found} of ${total} replies match.`;
  list.replaceChildren();
  showMore();
}

function setFilters(values) {
  for (const field of filters.elements) {
    if (field.name) field.value = values[field.name] ?? "";
  }
  applyFilters();
}

function resetFilters() {
  if (run.rows.some((row) => failed.includes(row.verdict))) setFilters({ verdict: "failed" });
  else setFilters(run.rows.some((row) => row.support === "unsupported") ? { support: "unsupported" } : {});
}

function showMore() {
  const shown = list.childElementCount;
  // Each press doubles the list, so that its end is never many presses away.
  const items = matches.slice(shown, shown + Math.max(shown, PAGE_SIZE)).map(listItem);
  list.append(...items);
  more.hidden = list.childElementCount === matches.length;
  return items[0];
}

// One case

function listItem(row) {
  const { question, answer } = cases[row.case];
  const expected = answer ? ["Expected ", element("b", "", answer)] : ["No answer key"];
  const summary = element(
    "summary",
    "",
    verdictTag(row),
    element("span", "question", question),
    element("span", "said", row.support === "unsupported" && tag("unsupported", "warn"), ...expected, `, got: ${row.reply.slice(0, 200) || "nothing"}`),
  );
  const details = element("details", "", summary);
  details.addEventListener("toggle", () => details.append(detail(row)), { once: true });
  return element("li", "", details);
}

function detail(row) {
  const shown = cases[row.case];
  const replies = (owner) => owner.rows.filter((other) => other.case === row.case).map((other) => reply(owner, other));
  const left = [
    ...(shown.history ? [block("History", quoted(shown.history))] : []),
    block("Expected answer", element("p", "", shown.expected)),
    ...runs.flatMap(replies),
    ...(row.findings ?? []).map(([label, text]) => block(label, element("p", "", text))),
  ];
  const right = [
    proof("Proof", proofs[shown.proof]),
    proof(`Why not ${row.read}`, row.refutation ?? []),
    retrieved(row),
    relatives(row),
    block(
      "Case",
      note([...new Set([shown.category, shown.reasoning, shown.form, shown.variant, ...(row.changes ?? [])])].filter(Boolean).join(" · ")),
      element("code", "", `${run.explain} ${shown.argument ?? shown.qid}`),
    ),
  ];
  return element("div", "detail pair even", element("div", "stack", ...left), element("div", "stack", ...right));
}

function reply(owner, row) {
  const title = [
    runs.length > 1 ? `Reply of ${owner.letter}` : "Reply",
    owner.repeats > 1 && `, repeat ${(row.repeat ?? 0) + 1}`,
  ];
  return block(
    title,
    quoted(...(row.stretches ?? [[row.reply]]).map(([text, tone]) => (tone ? element("mark", tone, text) : text))),
    !isKeyless(row) && note(tag(row.verdict), " ", row.why),
    ...(row.marks ?? []).map(markedPart),
    row.thinking && element("div", "", note("Its reasoning, which is not judged:"), quoted(row.thinking)),
  );
}

function markedPart([label, tone, why, words, evidence]) {
  return element("div", `marked ${tone}`, note(tag(label, tone), " ", why), element("p", "", words), evidence && note(evidence));
}

function retrieved(row) {
  if (!row.contexts) return null;
  const passages = row.contexts.flatMap(([heading, text]) => [note(heading), quoted(contexts[text])]);
  return block("Contexts", ...(passages.length ? passages : [note("It retrieved nothing.")]));
}

function proof(title, steps) {
  return steps.length && block(title, element("div", "proof", ...steps.map((step) => proofStep(step, "div"))));
}

function proofStep([sentence, rule, premises], tagName) {
  const below = premises.length && element("ul", "", ...premises.map((step) => proofStep(step, "li")));
  return element(tagName, "", sentence, " ", tag(rule, "plain"), below);
}

function relatives(row) {
  const { family } = cases[row.case];
  const items = run.rows.filter((other) => cases[other.case].family === family && other.case !== row.case && !other.repeat).map((other) => {
    const broken = (row.violations ?? []).filter(([, partner]) => partner === other.case);
    const text = element(
      "span",
      "",
      cases[other.case].question,
      other.read && element("small", "", ` Said ${other.read}. `),
      ...broken.map(([relation]) => tag(`contradicts this reply: ${relation}`, "warn")),
    );
    return element("li", "", verdictTag(other), text);
  });
  return items.length && block("The rest of its family", element("ul", "relatives", ...items));
}

// Controls

function chooseRun(index) {
  run = runs[index];
  document.querySelectorAll(".run").forEach((part) => (part.hidden = Number(part.dataset.run) !== index));
  if (chooser) chooser.elements[index].checked = true;
}

chooser?.addEventListener("change", (event) => {
  chooseRun(Number(event.target.value));
  applyFilters();
});
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", resetFilters);
more.addEventListener("click", () => showMore().querySelector("summary").focus());

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-filter]");
  if (!link) return;
  const values = JSON.parse(link.dataset.filter);
  if ("run" in values) chooseRun(Number(values.run));
  setFilters(values);
});

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});

document.querySelectorAll("[data-scripted]").forEach((part) => (part.hidden = false));
chooseRun(runs.length - 1);
resetFilters();
