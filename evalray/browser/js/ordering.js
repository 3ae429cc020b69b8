// A browser runs an async script whenever it arrives. Here it runs as a deferred one would: in the page's order, once
// the page is parsed and before DOMContentLoaded. Those in `config.asyncInPlace` run where they stand.
//
// The parser lets observers see a script before it reads the attributes, so they are changed for that while.
(ray, { MutationObserver }) => {
  const { asyncScripts, asyncInPlace } = ray.config;
  if (!asyncScripts) return;

  const reorder = (script) => {
    const [asynchronous, deferred] = [script.getAttribute("async"), script.hasAttribute("defer")];
    script.removeAttribute("async");
    script.toggleAttribute("defer", !asyncInPlace.includes(script.getAttribute("src")));
    return () => (script.setAttribute("async", asynchronous), script.toggleAttribute("defer", deferred));
  };

  ray.patches.push((win) => {
    const restorers = [];
    const parsed = new MutationObserver((records) => {
      for (const { addedNodes } of records)
        for (const node of addedNodes)
          if (node.localName === "script" && node.hasAttribute("async") && !ray.madeByScript.has(node))
            restorers.push(reorder(node));
    });
    const page = win.document;
    if (page.readyState !== "loading") return;
    parsed.observe(page, { childList: true, subtree: true });
    const restore = () => (parsed.disconnect(), restorers.forEach((each) => each()));
    page.addEventListener("readystatechange", restore, { once: true });
  });
};
