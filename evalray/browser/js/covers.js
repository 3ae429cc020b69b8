// A layer that lies over the app, such as a start screen, and whether it ever goes.
(ray, { Math, Set, document, getComputedStyle }) => {
  const covers = (ray.covers = {});
  const { elements } = ray;
  const MAX_CONTROLS = 8; // a layer with more is the app itself
  const LEAST_AREA = 200 * 200; // of a game's canvas
  const CONTROLS = "button, a[href], input, select, textarea";
  const met = new Set();

  const opaque = (layer) => {
    const { backgroundColor, backgroundImage, opacity } = getComputedStyle(layer);
    const alpha = /(?:^rgba\(.*,|\/)\s*([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1;
    return opacity > 0.9 && (alpha >= 0.5 || /gradient/.test(backgroundImage));
  };

  /** Whether it takes the clicks in the middle of the screen or of a canvas, and hides most of that. */
  const liesOver = (layer) => {
    if (!layer.isConnected || !/fixed|absolute/.test(getComputedStyle(layer).position)) return false;
    if (!elements.visible(layer, "seen") || !opaque(layer) || getComputedStyle(layer).pointerEvents === "none")
      return false;
    if (layer.querySelector("canvas, video") || layer.querySelectorAll(CONTROLS).length > MAX_CONTROLS) return false;
    const box = layer.getBoundingClientRect();
    if (box.width * box.height < LEAST_AREA) return false;
    const isLarge = box.width * box.height >= 0.15 * window.innerWidth * window.innerHeight;
    const hides = ({ left, top, width, height }) => {
      const across = Math.min(box.right, left + width) - Math.max(box.left, left);
      const down = Math.min(box.bottom, top + height) - Math.max(box.top, top);
      return across > 0 && down > 0 && across * down > 0.8 * width * height;
    };
    const hidden = [...document.querySelectorAll(isLarge ? `canvas, ${CONTROLS}` : "canvas")].filter(
      (each) => !layer.contains(each) && elements.visible(each, "sized") && hides(each.getBoundingClientRect()),
    );
    const onTop = (each) => layer.contains(elements.pointOn(each)?.hit ?? null);
    const screen = { left: 0, top: 0, width: window.innerWidth, height: window.innerHeight };
    const wordsBeneath = () => document.body.innerText.trim().length > layer.innerText.trim().length + 5;
    return hidden.slice(0, 20).some(onTop) || (hides(screen) && onTop(layer) && wordsBeneath());
  };

  /** The covering layer that holds a control: its name, and a hash of what it holds. */
  covers.around = (element) => {
    for (let layer = element; layer && layer !== document.body; layer = layer.parentElement) {
      if (!liesOver(layer)) continue;
      met.add(layer);
      return { name: elements.describe(layer).split(' "')[0], content: ray.observe.hash(layer.innerText) };
    }
    return null;
  };

  covers.at = (path) => covers.around(ray.controls.find(path));

  /** Whether a layer that a control was found in has gone since the last call. */
  covers.lifted = () => [...met].filter((layer) => !liesOver(layer) && met.delete(layer)).length > 0;
};
