// The colours of the visible texts and backgrounds, each with the number of elements that have it.
(ray, { getComputedStyle }) => {
  // A canvas reads any of CSS's notations, such as oklch().
  const hex = (color) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    return alpha === 255 && "#" + [red, green, blue].map((value) => value.toString(16).padStart(2, "0")).join("");
  };

  ray.colors = () => {
    const counts = {};
    for (const element of document.querySelectorAll("*")) {
      if (!ray.elements.visible(element, "seen")) continue;
      const style = getComputedStyle(element);
      const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
      for (const color of new Set([hex(style.backgroundColor), hasText && hex(style.color)])) {
        if (color) counts[color] = (counts[color] ?? 0) + 1;
      }
    }
    return counts;
  };
};
