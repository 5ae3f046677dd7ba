// Suggestions while typing, and menus that close. Every page works without this.

function suggestFor(input) {
  const list = document.createElement("ul");
  Object.assign(list, { id: "suggestions", className: "suggestions", role: "listbox", hidden: true });
  list.ariaLabel = input.dataset.label;
  input.after(list);
  Object.assign(input, { role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  let active = -1;
  let timer;
  let request;

  function activate(place) {
    active = place;
    [...list.children].forEach((option, each) => (option.ariaSelected = String(each === place)));
    if (place < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[place].id);
  }

  function show(suggestions) {
    list.replaceChildren(
      ...suggestions.map(({ text, kind, url }, place) => {
        const option = Object.assign(document.createElement("li"), { id: `suggestion-${place}`, role: "option" });
        option.dataset.url = url;
        option.append(
          Object.assign(document.createElement("span"), { textContent: text, dir: "auto" }),
          Object.assign(document.createElement("small"), { textContent: kind }),
        );
        return option;
      }),
    );
    list.hidden = !suggestions.length;
    input.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  function cancel() {
    clearTimeout(timer);
    request?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  async function ask() {
    request = new AbortController();
    try {
      const query = new URLSearchParams({ q: input.value });
      const reply = await fetch(`${input.dataset.suggest}?${query}`, { signal: request.signal });
      show((await reply.json()).suggestions);
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  input.addEventListener("input", () => {
    cancel();
    activate(-1);
    timer = setTimeout(ask, 150);
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const stops = list.children.length + 1; // the field itself is one
    if (event.key === "ArrowDown") activate(((active + 2) % stops) - 1);
    else if (event.key === "ArrowUp") activate(((active + stops) % stops) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) location.assign(list.children[active].dataset.url);
    else return;
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the field
  list.addEventListener("click", (event) => {
    const option = event.target.closest("li");
    if (option) location.assign(option.dataset.url);
  });
}

document.querySelectorAll("input[data-suggest]").forEach(suggestFor);

document.addEventListener("click", (event) => {
  document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu.contains(event.target)));
});
document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && event.target.closest(".menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
