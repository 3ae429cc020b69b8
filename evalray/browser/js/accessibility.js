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
  return violations.filter(grave).map(({ id, help, nodes }) => {
    const { localName, id: name, classList } = nodes[0].element;
    return {
      id,
      help,
      count: nodes.length,
      element: localName + (name ? `#${name}` : classList[0] ? `.${classList[0]}` : ""),
    };
  });
};
