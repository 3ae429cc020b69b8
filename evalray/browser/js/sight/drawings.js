// Places for a drawing or a chart that show none. The tab watches each one until it does.
(ray, { Boolean, Math, Object, document, getComputedStyle }) => {
  const { sight } = ray;
  const MAX_DRAWINGS = 24;
  const MAX_CANDIDATES = 500;
  const LEAST = { width: 120, height: 80 };
  const LEAST_HOLDER = { width: 200, height: 150 };
  const MAIN = { share: 0.4, letters: 1000 }; // of the screen, and of text at most
  const CHARTS = ".js-plotly-plot, .recharts-responsive-container, .leaflet-container";
  const PICTURES = `:is(canvas, svg):not(:is(svg, mjx-container, .katex, ${CHARTS}) *)`;
  const HOLDERS = `div:is([id], [class]):not(:has(> :not(canvas)), :is(${CHARTS}) *)`;
  const HOLDER = /chart|plot|graph(?!ic)|canvas|diagram|visuali[sz]|\bviz\b|scene/i;
  const PART_OF_ONE = /bar|column|grid|bg|back|overlay|line|axis|fill/i;
  const PRESSES = ["mousedown", "pointerdown", "touchstart", "click", "drop"];
  const REACT_PRESSES = ["onMouseDown", "onPointerDown", "onTouchStart", "onClick", "onDrop"];
  const FOR_DRAWING = /\b(draw|paint|sketch|doodle|brush|signature|whiteboard)|画板|绘画|画笔|签名/i;

  const fits = (box, least) => box.width >= least.width && box.height >= least.height && box.right > 0;

  /** An element that a library should have filled. p5.js hides its canvas until the sketch has started. */
  const isHolder = (view, element) =>
    HOLDER.test(sight.names(element)) &&
    !PART_OF_ONE.test(sight.names(element)) &&
    fits(view.box(element), LEAST_HOLDER) &&
    ![...element.children].some(view.displayed) &&
    view.style(element).backgroundImage === "none" &&
    ["::before", "::after"].every((part) => getComputedStyle(element, part).content === "none");

  /** It was given a drawing, and its box has no height or no width to show that in. */
  const isCollapsed = (view, element) => {
    const { width, height } = view.box(element);
    const thin = width < 4 && height >= LEAST.height && element.parentElement?.clientWidth >= LEAST.width;
    return (
      (thin || (height < 2 && width >= LEAST.width)) &&
      (element.matches(CHARTS) || ray.canvas.surfaces.get(element)?.version > 0) &&
      view.clips(element).every((clip) => clip.element === element || clip.bottom - clip.top > 8)
    );
  };

  const drawingsOf = (view) => {
    const pictures = view.select(`${CHARTS}, ${PICTURES}`).slice(0, MAX_CANDIDATES);
    const holders = view.select(HOLDERS).slice(0, MAX_CANDIDATES * 4);
    return [
      ...pictures.filter((each) => fits(view.box(each), LEAST) || isCollapsed(view, each)),
      ...holders.filter((each) => isHolder(view, each)),
      ...sight.flatBars(view).keys(),
    ]
      .filter(view.displayed)
      .slice(0, MAX_DRAWINGS);
  };

  /** Whether it is one layer of a picture that has others. */
  const isLayer = (view, element, box, drawings) => {
    const { pointerEvents, zIndex, backgroundImage } = view.style(element);
    if (pointerEvents === "none" || zIndex < 0 || backgroundImage.includes("url(") || view.opacity(element) < 0.9)
      return true;
    const shares = (other) =>
      !other.contains(element) &&
      !element.contains(other) &&
      view.displayed(other) &&
      sight.area(sight.intersection(box, view.box(other))) > sight.area(box) * 0.3;
    const media = view.select("img, video, iframe").slice(0, MAX_CANDIDATES);
    return media.some(shares) || drawings.some((other) => shares(other) && !sight.lackOf(view, other));
  };

  /** A heads-up display keeps to the edges. A page's content, a game's pieces and a note that says why do not. */
  const isOccupied = (view, element, box, drawings) => {
    const [across, down] = [box.width * 0.3, box.height * 0.3];
    const middle = {
      left: box.left + across,
      right: box.right - across,
      top: box.top + down,
      bottom: box.bottom - down,
    };
    const inMiddle = (other) => sight.area(sight.intersection(other, middle)) > 0;
    const isNote = (text) =>
      text.words.length > 1 &&
      !element.contains(text.element) &&
      view.opacity(text.element) > 0.2 &&
      view.lines(text).some(inMiddle);
    const isPiece = (each) =>
      !drawings.includes(each) &&
      view.displayed(each) &&
      fits(view.box(each), { width: 24, height: 24 }) &&
      inMiddle(view.box(each)) &&
      view.paints(each);
    const siblings = [...(element.parentElement?.children ?? [])].slice(0, 100);
    return Boolean(view.cover(element, box)) || view.texts.some(isNote) || siblings.some(isPiece);
  };

  const isPressable = (element) => {
    const props = element[Object.keys(element).find((key) => key.startsWith("__reactProps"))];
    return ray.listensTo(element, PRESSES) || REACT_PRESSES.some((name) => props?.[name]);
  };

  /** A sheet to draw on starts empty. A 3D scene listens too, but only to move its camera. */
  const isPad = (view, element) => {
    if (ray.canvas.surfaces.get(element)?.flush) return false;
    const near = view.chain(element).slice(0, 2);
    const heard = ray.listensTo(window, PRESSES) || ray.listensTo(document, PRESSES);
    return (
      near.some((each) => each !== document.body && isPressable(each)) ||
      view.style(element).cursor === "crosshair" ||
      (heard && FOR_DRAWING.test(view.subject))
    );
  };

  /** A library often adds a canvas of its own. The page's is missed if it is large and the other is out of sight. */
  const isSpare = (view, element, drawings) => {
    if (element.localName !== "canvas" || ray.canvas.surfaces.has(element)) return false;
    const onScreen = (each) => sight.area(sight.intersection(view.box(each), view.screen)) / sight.area(view.screen);
    const filled = drawings.filter((each) => !sight.lackOf(view, each));
    return filled.some((each) => onScreen(element) < MAIN.share || onScreen(each) > 0.05);
  };

  const doubtOf = (view, element, lack, drawings) => {
    const whole = view.box(element);
    const box = sight.intersection(view.unclipped(element, whole), {
      ...view.screen,
      top: -Infinity,
      bottom: Infinity,
    });
    const allEmpty = drawings.every((each) => sight.lackOf(view, each));
    if (isSpare(view, element, drawings) || (lack.blank && !lack.attempted && isPad(view, element))) return null;
    const seen = lack.labelled
      ? view.shows(element, box)
      : fits(box, LEAST) && !isLayer(view, element, box, drawings) && !isOccupied(view, element, box, drawings);
    if (!seen && !isCollapsed(view, element)) return null;
    const large = sight.area(sight.intersection(whole, view.screen)) >= sight.area(view.screen) * MAIN.share;
    const letters = view.texts.reduce((sum, text) => sum + text.words.length, 0);
    const detail = `${sight.name(element)}, ${Math.round(whole.width)}x${Math.round(whole.height)} px, ${lack.words}`;
    return sight.sighting(element, whole, detail, {
      main: Boolean(lack.blank) && large && allEmpty && letters < MAIN.letters,
      awaits_text:
        !lack.attempted &&
        view.select(sight.TEXT_FIELDS).some((each) => each.type !== "number" && view.displayed(each)),
    });
  };

  sight.watchers.empty_canvas = (view, cleared) => {
    const drawings = drawingsOf(view);
    return sight.keys(drawings).flatMap((key, index) => {
      if (cleared.has(key)) return [];
      const lack = sight.lackOf(view, drawings[index]);
      return [lack ? { key, doubt: doubtOf(view, drawings[index], lack, drawings) } : { key, cleared: true }];
    });
  };
};
