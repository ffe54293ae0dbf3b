// Makes each slide's content as large as fits, in one column or two. What does not fit at the
// least size that is legible from the back scrolls.
{
  const [LEAST, MOST, STEP] = [1.2, 2.5, 0.05];

  const fits = (body, height) =>
    body.getBoundingClientRect().height <= height * Reveal.getScale() &&
    [body, ...body.querySelectorAll('[style*="overflow-x:auto"], math[display=block]')].every(
      (part) => part.scrollWidth <= part.clientWidth + 1,
    );

  const largestZoom = (body, height) => {
    for (let zoom = MOST; zoom > LEAST - STEP / 2; zoom -= STEP) {
      body.style.zoom = zoom;
      if (fits(body, height)) return zoom;
    }
    return 0;
  };

  const fit = (slide) => {
    const body = slide.querySelector(".textnb-fit");
    if (!body) return;
    const height = Reveal.getConfig().height - slide.querySelector("h2").offsetHeight - 24;
    Object.assign(body.style, { maxHeight: "", marginTop: 0 });
    const [narrow, wide] = [false, true].map((columns) => {
      body.classList.toggle("textnb-two-columns", columns);
      return largestZoom(body, height);
    });
    const hasColumns = narrow < 1.5 && wide > narrow && body.querySelectorAll("img").length !== 1;
    body.classList.toggle("textnb-two-columns", hasColumns);
    const zoom = hasColumns ? wide : narrow;
    body.style.zoom = zoom || LEAST;
    body.classList.toggle("textnb-overfull", !zoom);
    const spare = height - body.getBoundingClientRect().height / Reveal.getScale();
    if (zoom) body.style.marginTop = `${(0.35 * spare) / zoom}px`;
    else body.style.maxHeight = `${height / LEAST}px`;
  };

  const fitCurrent = () => fit(Reveal.getCurrentSlide());
  Reveal.on("slidechanged", fitCurrent);
  Reveal.on("ready", () => document.fonts.ready.then(fitCurrent));
  Reveal.on("pdf-ready", () => Reveal.getSlides().forEach(fit));
  if (Reveal.isReady()) document.fonts.ready.then(fitCurrent);
  // An explorer's next frame may be larger, and its pictures come in late.
  for (const event of ["input", "click", "load"]) {
    document.addEventListener(event, () => requestAnimationFrame(() => Reveal.isReady() && fitCurrent()), true);
  }
  // Or the arrow keys would go on moving the control, and not the slides.
  document.addEventListener("pointerup", ({ target }) => target.type === "range" && target.blur());
  document.addEventListener("change", ({ target }) => target.matches("select") && target.blur());
}
