// A layout that keeps growing though nothing is added to it, as when a chart and its box each follow the other's size.
(ray, { WeakMap, document }) => {
  const { sight } = ray;
  const LOOKS = 4; // in a row at which it must have grown
  const histories = new WeakMap();

  const historyOf = (view, element, height, content) => {
    const last = histories.get(element);
    const size = `${view.screen.width} ${content}`;
    if (last?.at === ray.clock.now && last.size === size) return last;
    const grew = last?.size === size && height > last.height + 1;
    const history = {
      at: ray.clock.now,
      size,
      height,
      from: grew ? last.from : height,
      looks: grew ? last.looks + 1 : 0,
    };
    return histories.set(element, history).get(element);
  };

  sight.detectors.growing_layout = (view) => {
    // Inputs add to a page and to an SVG picture, but they seldom make a canvas taller time after time.
    const elements = view.select(sight.used ? "canvas" : "canvas, .js-plotly-plot, body").slice(-20);
    const measured = elements.map((element) => {
      const content = element === document.body ? `${document.all.length} ${element.textContent.length}` : "";
      return { element, ...historyOf(view, element, view.box(element).height, content) };
    });
    const growing = measured.findLast((each) => each.looks);
    if (!growing) return null;
    const { element, from, height, looks } = growing;
    const detail = `${sight.name(element)} keeps growing taller, from ${from.toFixed()} to ${height.toFixed()} px so far`;
    const endless = looks >= LOOKS && (!sight.used || height > view.screen.height * 2);
    return sight.sighting(element, view.screen, detail, { certain: endless });
  };

  /** What follows the size of its box is measured after every move, since a chart's data does not change the state. */
  sight.watchers.growing_layout = (view) =>
    ray.motion.observed && view.select("canvas").length ? [{ key: "canvas" }] : [];

  /** Gives the next look something to compare with. */
  ray.inspect.noteHeights = () => void ray.inspect.look(["growing_layout"], [], false);
};
