// Completion, copying and keyboard shortcuts. The pages work without them. Text is only ever set as text.
"use strict";

const form = document.querySelector("form.box");
const input = form?.elements.q;
const list = document.getElementById("completions");
const LAST_NAME = /[^\s,;]*$/;
let pending = new AbortController();

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function offer(apis) {
  pending.abort();
  list.replaceChildren(...apis.map((api, index) => {
    const option = Object.assign(document.createElement("li"), { id: `completion-${index}`, role: "option" });
    option.dataset.name = api.name;
    option.append(element("code", api.name), element("span", api.uses.toLocaleString("en")));
    return option;
  }));
  list.hidden = !apis.length;
  input.ariaExpanded = String(!list.hidden);
  input.removeAttribute("aria-activedescendant");
}

async function complete() {
  const prefix = input.value.match(LAST_NAME)[0];
  // After a plain word the text is probably a question, unless this word looks like code.
  const isProse = /(^|\s)\p{L}+\s/u.test(input.value) && !/[._]/.test(input.value);
  if (prefix.length < 2 || isProse) return offer([]);
  pending.abort();
  pending = new AbortController();
  const fields = new URLSearchParams({ prefix, k: 8 });
  const filters = new FormData(form);
  for (const [parameter, field] of Object.entries({ repo: "repositories", glob: "paths", language: "language" })) {
    for (const value of filters.getAll(parameter)) fields.append(field, value);
  }
  fields.set("no_tests", filters.getAll("tests").includes("no"));
  try {
    const response = await fetch(`/api/v1/complete?${fields}`, { signal: pending.signal });
    offer(response.ok ? (await response.json()).apis : []);
  } catch (error) {
    if (error.name !== "AbortError") offer([]);
  }
}

function accept(option) {
  input.value = input.value.replace(LAST_NAME, () => option.dataset.name);
  offer([]);
}

function navigateCompletions(event) {
  const options = [...list.children];
  const chosen = options.find((option) => option.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && options.length) {
    pending.abort(); // a late answer would take the choice away
    const next = options.at(chosen ? (options.indexOf(chosen) + step) % options.length : Math.min(step, 0));
    for (const option of options) option.ariaSelected = String(option === next);
    input.setAttribute("aria-activedescendant", next.id);
    event.preventDefault();
  } else if (event.key === "Enter" && chosen) {
    accept(chosen);
  } else if (event.key === "Tab" && chosen) {
    accept(chosen);
    input.value += " ";
    event.preventDefault();
  } else if (event.key === "Escape") {
    if (list.hidden) input.blur();
    offer([]);
  }
}

// Browsers withhold the clipboard API from plain HTTP on any host but localhost, and a policy may refuse it.
// If the older way fails too, the code stays selected, for the reader to copy.
async function copied(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    return true;
  } catch {
    getSelection().selectAllChildren(code);
    if (!document.execCommand("copy")) return false;
    getSelection().removeAllRanges();
    return true;
  }
}

async function copy(button) {
  const isCopied = await copied(button.parentElement.querySelector("code"));
  const announcement = document.getElementById("announcement");
  button.textContent = announcement.textContent = isCopied ? "Copied" : "The browser refused: copy the selection";
  setTimeout(() => { button.textContent = "Copy"; announcement.textContent = ""; }, isCopied ? 1500 : 6000);
}

function moveFocus(step) {
  const cards = [...document.querySelectorAll("article[tabindex]")];
  const next = cards[cards.indexOf(document.activeElement.closest("article")) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

const clickInCard = (selector) => document.activeElement.closest("article")?.querySelector(selector)?.click();
const shortcuts = {
  "/": () => { input?.focus(); input?.select(); },
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  c: () => clickInCard(".copy"),
  o: () => clickInCard(".place"),
};

input?.addEventListener("input", complete);
input?.addEventListener("keydown", navigateCompletions);
input?.addEventListener("blur", () => offer([]));
list?.addEventListener("mousedown", (event) => {
  event.preventDefault();
  const option = event.target.closest("li");
  if (option) {
    accept(option);
    form.requestSubmit();
  }
});

document.addEventListener("click", (event) => {
  if (event.target.matches(".copy")) copy(event.target);
});

document.addEventListener("keydown", (event) => {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.target.matches("textarea") && event.key === "Enter" && isModified) {
    event.target.form.requestSubmit();
  } else if (!isModified && !event.target.matches("input, textarea") && Object.hasOwn(shortcuts, event.key)) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});

// Mining a large index takes seconds, so show that the next page is on its way.
addEventListener("beforeunload", () => document.body.classList.add("leaving"));
addEventListener("pageshow", () => document.body.classList.remove("leaving"));

// Some browsers keep even a no-store page in memory for Back, and its reader may have signed out by then.
addEventListener("pagehide", (event) => event.persisted && document.body.replaceChildren());
addEventListener("pageshow", (event) => event.persisted && location.reload());
