// Browsers put no space round a function's name in MathML, and never break a formula into lines.
{
  const create = (name, ...children) => {
    const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", name);
    element.append(...children);
    return element;
  };
  const span = (name) => Object.assign(document.createElement("span"), { className: name });
  const isGap = (node, ems = 0) =>
    node.matches("mspace") && parseFloat(node.getAttribute("width")) > ems;
  const isOrdinary = (node) => node && !node.matches("mo") && !isGap(node);
  const isBracket = (node, form) =>
    node?.matches(`mo[form=${form}]`) && /[()[\]{}|∥‖⟨⟩]/.test(node.textContent);

  // As TeX does: a thin space on each side, unless an operator or a bracket opens there.
  for (const application of document.querySelectorAll("math mo")) {
    if (application.textContent !== "\u2061") continue;
    let name = application.parentElement;
    const scripted = "msub, msup, msubsup, munder, mover, munderover";
    if (name.matches(`:is(${scripted}) > :first-child`)) name = name.parentElement;
    if (!name.parentElement.matches("mrow, mtd")) continue;
    const [before, after] = [name.previousElementSibling, name.nextElementSibling];
    const isSpaced = before?.classList.contains("space-after");
    const follows = isOrdinary(before) || isBracket(before, "postfix");
    const opens = after?.matches("mspace") || isBracket(after?.firstElementChild, "prefix");
    if (follows && !isSpaced) name.classList.add("space-before");
    if (isOrdinary(after) && !opens) name.classList.add("space-after");
  }

  // A prime is raised already, and Chromium would raise it again.
  for (const script of document.querySelectorAll("math msup")) {
    if (/^[′″]$/.test(script.lastElementChild.textContent)) {
      script.replaceWith(create("mrow", ...script.children));
    }
  }

  // pandoc sets the comma of 60{,}000 as that of a list, with a space after it.
  for (const comma of document.querySelectorAll("math mn + mo:has(+ mn)")) {
    const [before, after] = [comma.previousElementSibling, comma.nextElementSibling];
    const source = comma.closest("math").querySelector("annotation").textContent;
    const written = `${before.textContent}{${comma.textContent}}${after.textContent}`;
    if (source.includes(written)) comma.setAttribute("rspace", "0");
  }

  // Where a formula may break outside its brackets, from the best place to the worst.
  const BREAKS = [
    (node) => isGap(node, 0.9),
    (node) => node.matches("mo") && /^[=≈≤≥<>←→∝]$/.test(node.textContent),
    (node) => isGap(node, 0.2) || (node.matches("mo") && /^[+−×⋅⋯]$/.test(node.textContent)),
  ];

  // Nested inline blocks, so that the browser takes a worse break only where it has to.
  const inPieces = (nodes, isDisplay, level = 0) => {
    if (level === BREAKS.length) {
      // The empty name keeps the spaces round an operator that opens a piece.
      const math = create("math", create("mrow", create("mi"), ...nodes, create("mi")));
      math.setAttribute("displaystyle", isDisplay);
      return math;
    }
    const [pieces, block] = [[[]], span("textnb-piece")];
    let depth = 0;
    for (const node of nodes) {
      const isBreak = depth === 0 && pieces.at(-1).length && BREAKS[level](node);
      depth += Number(isBracket(node, "prefix")) - Number(isBracket(node, "postfix"));
      if (isBreak && !isGap(node)) pieces.push([]);
      pieces.at(-1).push(node);
      if (isBreak && isGap(node)) pieces.push([]);
    }
    for (const piece of pieces.filter(({ length }) => length)) {
      const kept = level ? piece : piece.filter((node) => !BREAKS[0](node)); // CSS sets this gap
      if (kept.length) block.append(inPieces(kept, isDisplay, level + 1));
    }
    return block;
  };

  // Each pair of columns of an `aligned` block becomes an equation of its own.
  const equations = (body) => {
    if (!body.matches("mtable")) return [body.matches("mrow") ? [...body.children] : [body]];
    const flat = (cell) => [...((cell?.querySelector(":scope > mrow:only-child") ?? cell)?.children ?? [])];
    const lefts = [...body.querySelectorAll(":scope > mtr > mtd:nth-child(odd)")];
    return lefts.map((cell) => [...flat(cell), ...flat(cell.nextElementSibling)]);
  };

  const broken = (math) => {
    const isDisplay = math.getAttribute("display") === "block";
    const whole = span(isDisplay ? "textnb-equation" : "textnb-formula");
    for (const nodes of equations(math.querySelector("semantics > *").cloneNode(true))) {
      whole.append(inPieces(nodes, isDisplay));
    }
    return whole;
  };

  const formulas = [...document.querySelectorAll("main math")];
  const standIns = new Map();
  const fit = () => {
    standIns.forEach((standIn, math) => standIn.replaceWith(math));
    standIns.clear();
    const isTooWide = (math) =>
      math.querySelector("semantics").getBoundingClientRect().width >
      math.closest("p, li, div").clientWidth - 4;
    for (const math of formulas.filter(isTooWide)) {
      standIns.set(math, broken(math));
      math.replaceWith(standIns.get(math));
    }
  };

  let width = 0;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== width) requestAnimationFrame(fit);
    width = contentRect.width;
  }).observe(document.querySelector("main") ?? document.body);
  document.addEventListener("toggle", fit, true);
}
