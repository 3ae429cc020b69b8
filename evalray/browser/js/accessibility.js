// Runs axe-core's rules of serious or critical impact. This is evaluated apart from the page's scripts.
async () => {
  if (!document.documentElement) return [];
  const grave = (each) => ["serious", "critical"].includes(each.impact);
  const wanted = new Set(axe.getRules(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]).map((each) => each.ruleId));
  const rules = axe._audit.rules.filter(
    (each) => wanted.has(each.id) && grave(each) && each.enabled && !each.tags.includes("experimental"),
  );
  const { violations } = await axe.run(document, {
    runOnly: rules.map((each) => each.id),
    resultTypes: ["violations"],
    selectors: false,
    elementRef: true,
    iframes: false,
    preload: false,
  });
  // An element that lost children when the page was thinned may have lost its name, or its list's items, with them.
  const THINNED = "[data-evalray-thinned]";
  const intact = ({ element }) =>
    element === document.documentElement || !(element.matches(THINNED) || element.querySelector(THINNED));
  const found = violations.filter(grave).map((each) => ({ ...each, nodes: each.nodes.filter(intact) }));
  return found
    .filter((each) => each.nodes.length)
    .map(({ id, help, nodes }) => {
      const { localName, id: name, classList } = nodes[0].element;
      return {
        id,
        help,
        count: nodes.length,
        element: localName + (name ? `#${name}` : classList[0] ? `.${classList[0]}` : ""),
      };
    });
};
