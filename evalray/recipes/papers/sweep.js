// What the sweep of controls needs in the page: where each control stands, and I-WebGenBench's mutation rule.
(ray) => {
  const { controls } = ray;
  const WINDOW_MS = 500;
  const FIELDS = "input, select, textarea";
  const words = (text) =>
    (text ?? "")
      .replace(/[\d\s.,:%+-]+/g, " ")
      .trim()
      .slice(0, 80)
      .toWellFormed();
  const shownHeadings = () =>
    [...document.querySelectorAll("h1, h2, h3")].filter((each) => ray.elements.visible(each, "opaque"));
  const outer = (element) => element.getRootNode().host ?? element.ownerDocument.defaultView.frameElement;
  const headingOf = (element, headings) =>
    outer(element)
      ? outer(element).title + headingOf(outer(element), headings)
      : words(headings.findLast((each) => each.compareDocumentPosition(element) & 4)?.textContent);
  let fields = new Map(); // before the action: each field that was shown, and its heading
  let mutated = true; // in a document that the action has led to

  /** A control's label, or else the nearest words before it. */
  const nameOf = (control) => {
    let name = words(controls.label(control));
    for (let node = control; !name && node && control.matches(FIELDS); name = words(node?.textContent)) {
      while (node && !node.previousSibling) node = node.parentElement;
      node = node?.previousSibling;
    }
    return name;
  };

  ray.sweep = {
    headings: () =>
      shownHeadings()
        .map((each) => words(each.textContent))
        .join(),

    /** What tells a control from one in its place in another module. Null for a field that was there before. */
    places: (paths) => {
      const headings = shownHeadings();
      return paths.map(controls.find).map((control) => {
        const heading = control && headingOf(control, headings);
        return !control || fields.get(control) === heading ? null : `${heading}|${nameOf(control)}`;
      });
    },

    watch: (offered) => {
      const [began, headings] = [performance.now(), shownHeadings()];
      const shown = offered.map(controls.find).filter((each) => each?.matches(FIELDS));
      fields = new Map(shown.map((each) => [each, headingOf(each, headings)]));
      mutated = false;
      const observer = new MutationObserver(() => {
        mutated = performance.now() - began <= WINDOW_MS;
        observer.disconnect();
      });
      observer.observe(document, { childList: true, subtree: true, attributes: true });
    },

    mutated: () => mutated,
  };
};
