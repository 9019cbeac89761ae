
const ROWS_AT_ONCE = 100;
const { settings, chips, cases } = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const rows = document.querySelector(".grid tbody");
const more = document.getElementById("more");
const [corner, ...headings] = document.querySelectorAll(".grid th");
let matching = [];
let columns = [];

function matcher({ text, result, fails, passes, cause, invariant, ...exact }) {
  const words = text.toLowerCase().split(/\s+/);
  const ofAttempts = chips.some((chip) => chip.results.includes(result));
  const isLost = (chip) => chip.cause === "infrastructure";
  // A lost attempt is no setting's failure, unless a cause or a result asks for it.
  const sought = chips.map(
    (chip) =>
      chip.cause &&
      (cause || invariant || ofAttempts || !isLost(chip)) &&
      (!cause || chip.cause === cause) &&
      (!invariant || chip.invariants.includes(invariant)) &&
      (!ofAttempts || chip.results.includes(result)),
  );
  const hasFailure = (cell) => cell.some(([chip]) => sought[chip]);
  const allPassed = (cell) => {
    const judged = cell.map(([chip]) => chips[chip]).filter((chip) => chip.state !== "pending" && !isLost(chip));
    return judged.length && judged.every((chip) => chip.state === "pass");
  };
  return (one) =>
    Object.entries(exact).every(([name, value]) => !value || one[name] === value) &&
    words.every((word) => `${one.id} ${one.text}`.toLowerCase().includes(word)) &&
    (!result || ofAttempts || one.flags.includes(result)) &&
    (!passes || allPassed(one.cells[settings.indexOf(passes)])) &&
    (fails
      ? hasFailure(one.cells[settings.indexOf(fails)])
      : !(cause || invariant || ofAttempts) || one.cells.some(hasFailure));
}

function rowOf(one) {
  const address = (file) => `cases/${one.files[file]}${location.search}`;
  const about = [one.kind === "delivery" ? one.workflow : one.kind.replace("_", " "), one.tier];
  const name = [element("a", { href: address(0) }, one.id), element("small", {}, about.filter(Boolean).join(" \u00b7 "))];
  const cells = columns.map((column) =>
    one.cells[column].map(([chip, file, anchor]) => {
      const title = `${one.id}, ${settings[column]}, ${chips[chip].words}`;
      const href = `${address(file)}#${anchor}`;
      return element("a", { className: `chip ${chips[chip].state}`, href, title, ariaLabel: title, tabIndex: -1 });
    }),
  );
  return element("tr", {}, ...[name, ...cells].map((content) => element("td", {}, ...content)));
}

function showMore() {
  const shown = rows.childElementCount;
  rows.append(...matching.slice(shown, shown + ROWS_AT_ONCE).map(rowOf));
  const left = matching.length - rows.childElementCount;
  more.hidden = !left;
  more.textContent = `Show ${Math.min(left, ROWS_AT_ONCE)} more of the other ${left.toLocaleString("en")}`;
}

function applyFilters() {
  const filters = Object.fromEntries(new FormData(form));
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  if (query !== location.search.slice(1)) history.replaceState(null, "", `${location.pathname}${query && "?"}${query}#cases`);
  matching = cases.filter(matcher(filters));
  // The settings that are being compared come first, side by side.
  const chosen = [filters.fails, filters.passes].filter(Boolean).map((label) => settings.indexOf(label));
  columns = [...new Set([...chosen, ...settings.keys()])];
  corner.after(...columns.map((column) => headings[column]));
  rows.replaceChildren();
  showMore();
  document.querySelector("output").value = [matching, cases].map((list) => list.length.toLocaleString("en")).join(" of ");
  document.querySelector("[type=reset]").hidden = !query;
}

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const field of form.querySelectorAll("[name]")) {
    field.value = query.get(field.name) ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
  applyFilters();
}

// A row is one tab stop, and the arrow keys reach the rest.
function moveFocus(event) {
  const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (across === undefined || event.altKey || event.metaKey) return;
  const row = event.target.closest("tr");
  const place = [...row.querySelectorAll("a")].indexOf(event.target) + across;
  const links = rows.children[row.sectionRowIndex + down]?.querySelectorAll("a");
  links?.[Math.min(place, links.length - 1)]?.focus({ preventScroll: true });
  event.preventDefault();
}

document.getElementById("plain").remove();
document.getElementById("grid").hidden = false;
form.addEventListener("input", applyFilters);
form.addEventListener("reset", () => setTimeout(applyFilters));
form.addEventListener("submit", (event) => event.preventDefault());
rows.addEventListener("keydown", moveFocus);
more.addEventListener("click", showMore);
rows.closest(".scroll").addEventListener("scroll", ({ target }) => {
  if (!more.hidden && target.scrollTop > target.scrollHeight - 2 * target.clientHeight) showMore();
});
addEventListener("popstate", readAddress);
readAddress();
