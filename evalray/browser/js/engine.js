// Starts Playwright's selector engine from its source.
(source) => {
  const { elements } = window.__evalray;
  const { Function, Object, Date, getComputedStyle, performance } = elements.builtIn;
  const module = {};
  new Function("module", ...Object.keys(elements.builtIn), source)(module, ...Object.values(elements.builtIn));
  // It only finds elements here, so it is given a window on which it cannot listen to the app's events.
  const { document } = window;
  const view = { Date, performance, document, addEventListener() {}, removeEventListener() {} };
  const options = { sdkLanguage: "python", testIdAttributeName: "data-testid", browserName: "chromium" };
  const engine = new (module.exports.InjectedScript())(view, { ...options, customEngines: [] });
  elements.engine = (selector) => {
    // The engine takes this from an element's window, where the app may have declared its own.
    const declared = window.getComputedStyle;
    window.getComputedStyle = getComputedStyle;
    try {
      return engine.querySelectorAll(engine.parseSelector(selector), document);
    } finally {
      window.getComputedStyle = declared;
    }
  };
};
