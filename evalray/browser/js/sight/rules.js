// The page's style rules, for what a computed style does not tell.
(ray, { WeakMap }) => {
  const { sight } = ray;
  const MAX_RULES = 5000; // of one list
  const known = new WeakMap(); // by sheet

  const flatten = (list, outer) =>
    [...list].slice(0, MAX_RULES).flatMap((rule) => {
      const selector = outer ? rule.selectorText?.replaceAll("&", `:is(${outer})`) : rule.selectorText;
      const inner = flatten((rule.styleSheet ?? rule).cssRules ?? [], selector ?? outer);
      if (!rule.style || !(selector ?? outer)) return inner;
      return [{ selector: selector ?? outer, style: rule.style, nested: outer !== undefined }, ...inner];
    });

  const rulesOf = (sheet) => {
    try {
      const { length } = sheet.cssRules;
      if (known.get(sheet)?.length !== length) known.set(sheet, { length, rules: flatten(sheet.cssRules) });
      return known.get(sheet).rules;
    } catch {
      return null; // it is from another host
    }
  };

  /** Each rule that can be read, with its whole selector, and whether those are `all`. */
  sight.rules = (view) =>
    view.remembered("rules", null, () => {
      const sheets = view.roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
      const lists = sheets.filter((sheet) => !sheet.href?.startsWith("https://fonts.")).map(rulesOf);
      return { rules: lists.flatMap((list) => list ?? []), all: !lists.includes(null) };
    });

  /** The elements of a selector that we have edited, and so may have spoilt. */
  sight.matching = (view, selector) =>
    view.remembered("matching", selector, () => {
      try {
        return view.select(selector);
      } catch {
        return [];
      }
    });
};
