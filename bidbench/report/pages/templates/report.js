function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Says how many of a table's columns are out of sight on each side, and scrolls to them.
function watchColumns(scroller) {
  const [first, ...others] = scroller.querySelectorAll("thead th");
  const buttons = [-1, 1].map((way) =>
    element("button", {
      type: "button",
      onclick: () => scroller.scrollBy(way * Math.max(60, scroller.clientWidth - covered() - 60), 0),
    }),
  );
  const bar = element("p", { className: "beyond", hidden: true }, ...buttons);
  const covered = () => (getComputedStyle(first).left === "0px" ? first.offsetWidth : 0);
  const columns = (count) => `${count} more column${count === 1 ? "" : "s"}`;

  function update() {
    const edge = scroller.getBoundingClientRect().left;
    const boxes = others.map((heading) => heading.getBoundingClientRect());
    const before = boxes.filter((box) => box.left < edge + covered() - 2).length;
    const after = boxes.filter((box) => box.right > edge + scroller.clientWidth + 2).length;
    bar.hidden = scroller.scrollWidth <= scroller.clientWidth + 2;
    Object.assign(buttons[0], { textContent: `\u2190 ${columns(before)}`, hidden: !before });
    Object.assign(buttons[1], { textContent: `${columns(after)} \u2192`, hidden: !after });
    scroller.classList.toggle("cut", after > 0);
    scroller.style.setProperty("--first", `${covered() + 4}px`);
    scroller.style.setProperty("--head", `${first.offsetHeight + 4}px`);
  }

  scroller.before(bar);
  scroller.addEventListener("scroll", update);
  // The table changes size when its card does, and also when its rows do.
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  [scroller, scroller.firstElementChild].forEach((box) => observer.observe(box));
  scroller.addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

document.querySelectorAll(".scroll").forEach(watchColumns);
