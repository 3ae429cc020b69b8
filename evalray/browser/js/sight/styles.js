// Classes that the page uses and that no style sheet gives a meaning.
(ray, { Boolean, Map, Math, Set, parseFloat }) => {
  const { sight } = ray;
  const MAX_ELEMENTS = 1500;
  const TAILWIND =
    /^([a-z\d-]+:)*(-?[mp][trblxy]?-(\d|auto)|(gap|space-[xy]|grid-cols|col-span|[wh])-(\d|full|screen)|(bg|text|border|from|to)-([a-z]+-\d00?$|white|black)|text-(xs|sm|lg|\d?xl|center)|font-(medium|semibold|bold)|(items|justify|max-w|min-h|rounded|shadow|flex)-|(flex|grid|rounded|shadow|border)$)/;
  const filled = (style) => sight.colour(style.backgroundColor)[3] > 0 || style.backgroundImage !== "none";
  const padded = (length) => !["0px", "1px", "6px"].includes(length); // the last two are a button's own
  // Tailwind's and Bootstrap's classes whose effect shows in the computed style.
  const SPACING = [
    [/^px?-([1-9]|1\d)$/, (style) => padded(style.paddingLeft)],
    [/^py-([1-9]|[12]\d)$/, (style) => padded(style.paddingTop)],
  ];
  const THEMED = [
    ...SPACING,
    [/^gap-[1-9]\d?$/, (style) => style.rowGap !== "normal"],
    [/^bg-([a-z]+-\d{2,3}|white|black|dark|light|primary)$/, filled],
    [/^rounded(-(md|lg|\d?xl|pill|circle))?$/, (style) => style.borderTopLeftRadius !== "0px"],
    [/^shadow(-(sm|md|lg|\d?xl))?$/, (style) => style.boxShadow !== "none"],
    [/^max-w-(sm|md|lg|\d?xl)$/, (style) => style.maxWidth !== "none"],
  ];
  const UTILITIES = [
    ...THEMED,
    [/^(d-)?flex$/, (style) => style.display !== "block"],
    [/^grid-cols-\d+$/, (style) => style.gridTemplateColumns !== "none"],
    [/^text-center$/, (style) => style.textAlign === "center"],
    [/^(align-)?items-center$/, (style) => style.alignItems !== "normal"],
    [/^justify-(content-)?(center|between)$/, (style) => style.justifyContent !== "normal"],
    [/^min-(h-screen|vh-100)$/, (style) => parseFloat(style.minHeight) > 0],
    [/^col-(sm|md|lg)-\d+$/, (style) => style.boxSizing === "border-box"],
    [/^btn-(primary|secondary|success|danger)$/, (style) => style.borderTopStyle !== "outset" && filled(style)],
  ];
  // How many must be idle, and what share. Tailwind 4 loses its theme to the directives of 3, and its spacing to a reset.
  const FAILURES = [
    [UTILITIES, 5, 0.7],
    [THEMED, 5, 0.85],
    [SPACING, 4, 1],
  ];

  const classesOf = (view) => {
    const users = new Map();
    for (const element of view.select("body[class], body [class]:not(svg, svg *)").slice(0, MAX_ELEMENTS))
      for (const name of element.classList) if (!users.has(name) && view.displayed(element)) users.set(name, element);
    return users;
  };

  const idleUtilities = (view, users, [utilities, least, share]) => {
    const tested = [...users].flatMap(([name, element]) => {
      const [, applies] = utilities.find(([pattern]) => pattern.test(name)) ?? [];
      return applies ? [{ name, idle: !applies(view.style(element)) }] : [];
    });
    const idle = tested.filter((each) => each.idle).map((each) => each.name);
    return idle.length >= least && idle.length >= tested.length * share ? idle : null;
  };

  /** The classes in use that no rule names. A brace that is left open nests all later rules, where they match nothing. */
  const bareClasses = (view, users) => {
    const { rules, all } = sight.rules(view);
    if (!all || users.size < 3) return [];
    const live = rules.filter(({ selector, nested }) => !nested || sight.matching(view, selector).length);
    const selectors = live.map((rule) => rule.selector).join();
    const styled = new Set(selectors.match(/(?<=\.)(\\.|[\w-])+/g)?.map((name) => name.replaceAll("\\", "")));
    return [...users.keys()].filter((name) => !styled.has(name));
  };

  /** Tailwind's `@apply` means nothing to a browser, so a rule that has only that is empty. */
  const unappliedRules = (view) =>
    view
      .select("style:not([type='text/tailwindcss'])")
      .flatMap((sheet) => [...sheet.textContent.slice(0, 100000).matchAll(/\.([\w-]+)\s*\{\s*@apply [^;}]+;?\s*\}/g)])
      .map(([, name]) => name);

  sight.detectors.unapplied_styles = (view) => {
    const users = classesOf(view);
    const listed = (names) =>
      `${names.slice(0, 5).join(", ")}${names.length > 5 ? ` and ${names.length - 5} more` : ""}`;
    const found = (names, detail, more) =>
      sight.sighting(users.get(names[0]), view.screen, detail, { ...more, element: "body" });
    const idle = FAILURES.map((failure) => idleUtilities(view, users, failure)).find(Boolean);
    if (idle) return found(idle, `the styles of the utility classes ${listed(idle)} never apply`);
    const unapplied = [...new Set(unappliedRules(view))].filter((name) => users.has(name));
    if (unapplied.length >= 2)
      return found(unapplied, `@apply is never compiled, so the classes ${listed(unapplied)} have no styles`);
    const bare = bareClasses(view, users);
    const utilities = bare.filter((name) => TAILWIND.test(name));
    if (utilities.length >= Math.max(5, users.size * 0.6))
      return found(utilities, `the styles of the utility classes ${listed(utilities)} never apply`);
    if (bare.length < 3 || bare.length < users.size * 0.8) return null;
    return found(bare, `the app's styles for ${listed(bare)} never reach the page`, { classes: bare.slice(0, 100) });
  };
};
