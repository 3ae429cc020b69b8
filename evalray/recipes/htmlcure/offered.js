// The names of the elements that are visible and enabled.
(ray, { Math, Set, getComputedStyle }) => {
  const words = (element) =>
    element.getAttribute("aria-label") ||
    (element.matches("input, select, textarea")
      ? element.labels?.[0]?.textContent || element.placeholder || element.name
      : element.textContent) ||
    "";

  const withdrawn = (element) => {
    const { width, height, right, bottom } = element.getBoundingClientRect();
    return (
      !ray.elements.visible(element, "opaque") ||
      element.closest(':disabled, [inert], [readonly], [aria-disabled="true"], a:not([href])') !== null ||
      getComputedStyle(element).pointerEvents === "none" ||
      right < 0 ||
      bottom < 0 ||
      (element.matches("a, button, input, select, textarea") && Math.min(width, height) < 2)
    );
  };

  const name = (element) => {
    const id = element.getAttribute("id");
    const mark = id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : "";
    const text = words(element).replace(/\s+/g, " ").trim().slice(0, 40).toWellFormed();
    return element.localName + mark + (text ? ` "${text}"` : "");
  };

  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [each, ...(each.shadowRoot ? within(each.shadowRoot) : [])]);

  ray.offered = () => {
    const elements = within(document).slice(0, 5000);
    return [...new Set(elements.filter((each) => !withdrawn(each)).map(name))];
  };
};
