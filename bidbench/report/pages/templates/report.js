function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  const fold = target?.closest("details");
  if (fold) {
    fold.open = true;
    fold.scrollIntoView();
  }
}

function filter(form) {
  const { text, flag, ...exact } = Object.fromEntries(new FormData(form));
  const words = text.toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll(".grid tbody tr")];
  for (const row of rows) {
    const has = row.dataset;
    row.hidden = !(
      words.every((word) => has.text.toLowerCase().includes(word)) &&
      (!flag || has.flags.split(" ").includes(flag)) &&
      Object.entries(exact).every(([name, value]) => !value || has[name] === value)
    );
  }
  form.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

addEventListener("hashchange", reveal);
reveal();

const form = document.getElementById("filters");
if (form) {
  form.hidden = false;
  form.addEventListener("input", () => filter(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  // A browser restores the form's values when the reader comes back from a case.
  addEventListener("pageshow", () => filter(form));
}
