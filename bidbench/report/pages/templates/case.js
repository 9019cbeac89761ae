
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target; (fold = fold?.closest("details")); fold = fold.parentElement) fold.open = true;
  target?.scrollIntoView();
}

// The address holds the overview's filters, so that going back finds them as they were.
for (const link of document.links) link.search = location.search;

// A click on a link to where the address already points changes nothing that an event reports.
addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link?.href === location.href) reveal(link.hash);
});
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
