// The text in fields, which has no node to be measured by.
(ray, { Boolean, Math, OffscreenCanvas, getComputedStyle, parseFloat }) => {
  const { sight } = ray;
  const MAX_FIELDS = 50;
  let pen;

  const textOf = (view, element) => {
    const list = element.localName === "select";
    const value = ray.observe.quietly(() => (list ? element.selectedOptions[0]?.label : element.value)) ?? "";
    const words = (value || element.placeholder || "").slice(0, 2000).replace(/\s+/g, " ").trim();
    const style = value ? view.style(element) : getComputedStyle(element, "::placeholder");
    return words && (value || style.opacity > 0.3) ? { element, words, style, editable: Boolean(value) && !list } : [];
  };

  /** What each displayed field shows: its value, its choice or its placeholder. */
  sight.fields = (view) =>
    view
      .select(`${sight.TEXT_FIELDS}, select:not([multiple], [size])`)
      .slice(0, MAX_FIELDS)
      .filter((each) => view.displayed(each) && view.box(each).width > 20 && view.box(each).height > 10)
      .flatMap((each) => textOf(view, each));

  /** The box of its first line. */
  sight.lineInField = (view, { element, words }) => {
    const [box, style] = [view.box(element), view.style(element)];
    const inset = (side) => parseFloat(style[`padding${side}`]) + parseFloat(style[`border${side}Width`]);
    pen ??= new OffscreenCanvas(1, 1).getContext("2d");
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const room = box.width - inset("Left") - inset("Right");
    const [width, height] = [Math.min(room, pen.measureText(words).width), parseFloat(style.fontSize) * 1.15];
    const leading = { center: 0.5, right: 1, end: 1 }[style.textAlign] ?? +(style.direction === "rtl");
    const spare = element.localName === "textarea" ? 0 : box.height - inset("Top") - inset("Bottom") - height;
    const [left, top] = [box.left + inset("Left") + (room - width) * leading, box.top + inset("Top") + spare / 2];
    return { left, top, right: left + width, bottom: top + height, width, height };
  };
};
