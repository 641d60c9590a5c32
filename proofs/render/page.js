
// A notebook may hold many reports, and runs this once for each: `ready` marks those that have been seen.
for (const report of document.querySelectorAll(".docalc:not(.ready)")) {
  report.classList.add("ready");
  const all = (selector, within = report) => [...within.querySelectorAll(selector)];
  const steps = all(".step"), caption = report.querySelector("aside .caption");
  const nodes = all("aside .node"), edges = all("aside .edge");

  // The terms of one line that the other lacks, each counted as often as it occurs.
  const unmatched = (line, other) => {
    const left = all(".formula .term", other).map((term) => term.innerHTML);
    return all(".formula .term", line).filter((term) => {
      const at = left.indexOf(term.innerHTML);
      if (at >= 0) left.splice(at, 1);
      return at < 0;
    });
  };

  const draw = (step, chosen) => {
    if (!caption) return;
    const views = all("template", step);
    const look = views.length ? JSON.parse(views[chosen].dataset.look) : { ends: [], given: [], cut: [], open: [] };
    for (const [name, key, items] of [["end", "ends", nodes], ["given", "given", nodes], ["cut", "cut", edges], ["open", "open", edges]])
      items.forEach((item, at) => item.classList.toggle(name, look[key].includes(at)));
    caption.replaceChildren(views.length ? views[chosen].content.cloneNode(true) : "This step reads no path in the diagram.");
    step.dataset.view = chosen;
    if (views.length < 2) return;
    caption.append(document.createElement("br"), "Guard (← →): ");
    views.forEach((_, at) => {
      const button = Object.assign(document.createElement("button"), { textContent: at + 1, tabIndex: -1 });
      button.setAttribute("aria-pressed", at === chosen);
      button.onclick = () => { draw(step, at); step.focus({ preventScroll: true }); };
      caption.append(button);
    });
  };

  const choose = (step) => {
    if (step.getAttribute("aria-pressed") === "true") return;
    for (const other of all('.step[aria-pressed="true"]')) other.setAttribute("aria-pressed", false);
    step.setAttribute("aria-pressed", true);
    for (const term of all(".before, .after")) term.classList.remove("before", "after");
    const above = step.previousElementSibling;
    let before = unmatched(above, step), after = unmatched(step, above);
    if (!before.length && !after.length) after = all(".formula .term", step); // only sums or brackets have moved
    for (const term of before) term.classList.add("before");
    for (const term of after) term.classList.add("after");
    draw(step, 0);
  };

  steps.forEach((step, at) => {
    step.onclick = step.onfocus = () => choose(step);
    step.onkeydown = (event) => {
      const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: steps.length - 1 }[event.key];
      const turn = { ArrowRight: 1, ArrowLeft: -1, Enter: 1, " ": 1 }[event.key], count = all("template", step).length;
      if (event.altKey || event.ctrlKey || event.metaKey || (next === undefined && !turn)) return;
      if (turn && count) draw(step, (Number(step.dataset.view) + turn + count) % count);
      steps[next]?.focus();
      event.preventDefault();
      event.stopPropagation();
    };
  });

  const faulty = report.querySelector(".step.is-false") ?? report.querySelector(".step.is-wrong_reason");
  if (faulty) choose(faulty);
}
