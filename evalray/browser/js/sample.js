// A page with more elements than we can study is studied in a sample. Each kind of element gets its turn, wherever
// it stands in the page, so that a mass of like ones hides nothing.
(ray, { Map, MutationObserver, Set, Symbol, document }) => {
  const sample = (ray.sample = {});
  const MAX_ELEMENTS = 6000;
  const MAX_TEXT = 2000; // of a text node, in a page that is thinned
  const REFERENCES = ["aria-labelledby", "aria-describedby", "aria-controls", "aria-owns", "headers"];
  const CHANGES = { subtree: true, childList: true, attributes: true };

  // Without forms, whose fields can shadow any of their methods.
  const elementsOf = (root) => (root.host ? root : (root.body ?? root)).querySelectorAll(":not(form)");
  const everything = () => ray.liveRoots().flatMap((root) => [...elementsOf(root)]);

  const kindOf = (element) =>
    `${element[Symbol.toStringTag]} ${element.firstChild?.nodeType} ${element.checkVisibility()} ` +
    `${ray.hadListeners(element)} ${element.hasAttribute("onclick")} ${element.hasAttribute("role")}`;
  const looksOf = (element) =>
    `${element.localName} ${element.getAttributeNames()} ${element.getAttribute("class")} ` +
    `${element.getAttribute("style")} ${element.parentNode.nodeName} ${element.parentNode.className}`;

  /** The first of each list, then the second of each, and so on. */
  const inTurn = (lists) => {
    const taken = [];
    for (let at = 0; lists.length && taken.length < MAX_ELEMENTS; at++) {
      for (const list of lists) taken.push(list[at]);
      lists = lists.filter((list) => list.length > at + 1);
    }
    return taken.slice(0, MAX_ELEMENTS);
  };

  const { groupBy } = Map;
  const grouped = (elements, keyOf) => [...groupBy(elements, keyOf).values()];
  const ranked = (elements) => inTurn(grouped(elements, kindOf).map((kind) => inTurn(grouped(kind, looksOf))));

  // Choosing takes a pass over the whole page, so the choice is kept until an element changes.
  let kept = null;
  const forget = (records) => {
    const ofElements = (record) =>
      record.type === "attributes" ||
      [...record.addedNodes, ...record.removedNodes].some((node) => node.nodeType === 1);
    if (!records.some(ofElements)) return;
    kept = null;
    changes.disconnect();
  };
  const changes = new MutationObserver(forget);

  /** The page's elements in their order: all of them, or a sample. */
  sample.elements = () => {
    if (kept) forget(changes.takeRecords());
    if (kept?.roots === ray.roots.length) return kept.elements;
    const all = everything();
    if (all.length <= MAX_ELEMENTS) return all;
    ray.report("limit", `the page has over ${MAX_ELEMENTS} elements, so controls are sought in a sample of each kind`);
    const chosen = new Set(ranked(all));
    kept = { roots: ray.roots.length, elements: all.filter((each) => chosen.has(each)) };
    for (const root of ray.liveRoots()) changes.observe(root, CHANGES);
    return kept.elements;
  };

  /** What gives an element its name. */
  const namersOf = (element, labels) => {
    const ids = REFERENCES.flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []);
    const namers = [...(labels.get(element) ?? []), ...ids.map((id) => element.getRootNode().getElementById(id))];
    return namers.flatMap((each) => (each ? [each, ...[...each.querySelectorAll("*")].slice(0, 20)] : []));
  };

  const removeSurplus = (all, limit) => {
    const staying = new Set();
    const keep = (element) => {
      for (let each = element; each && !staying.has(each); each = each.parentNode ?? each.host) staying.add(each);
    };
    // An element's own `labels` would search the whole page each time.
    const labels = groupBy(
      all.filter((each) => each.localName === "label"),
      (label) => label.control,
    );
    for (const element of ranked(all)) if (staying.size < limit) [element, ...namersOf(element, labels)].forEach(keep);
    for (const element of all.reverse()) {
      const parent = element.parentNode;
      if (staying.has(element) || element.matches("style, link")) continue;
      if (!staying.has(parent) && parent.nodeName !== "FORM") continue; // it goes with an ancestor
      if (parent.nodeType === 1) parent.setAttribute("data-evalray-thinned", "");
      element.remove();
    }
  };

  /** Cut the page down for a tool that reads all of it. The page is of no use afterwards. */
  sample.thin = (limit) => {
    const all = everything();
    if (all.length > limit) {
      ray.report("limit", `the page has over ${limit} elements, so a sample of each kind is audited for accessibility`);
      removeSurplus(all, limit);
    }
    for (const root of ray.liveRoots())
      for (const texts = document.createTreeWalker(root, 4); texts.nextNode();) {
        const text = texts.currentNode;
        if (text.length > MAX_TEXT && !/^(style|script)$/.test(text.parentNode.localName))
          text.data = text.data.trim().slice(0, MAX_TEXT);
      }
  };
};
