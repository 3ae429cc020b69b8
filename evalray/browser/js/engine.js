// Starts Playwright's selector engine from its source.
(source) => {
  const { elements } = window.__evalray;
  const { Function, Object, Date, performance } = elements.builtIn;
  const module = {};
  const code = source.replaceAll("element.ownerDocument.defaultView.getComputedStyle(", "getComputedStyle(");
  new Function("module", ...Object.keys(elements.builtIn), code)(module, ...Object.values(elements.builtIn));
  // It only finds elements here, so it is given a window on which it cannot listen to the app's events.
  const { document } = window;
  const view = { Date, performance, document, addEventListener() {}, removeEventListener() {} };
  const options = { sdkLanguage: "python", testIdAttributeName: "data-testid", browserName: "chromium" };
  elements.engine = new (module.exports.InjectedScript())(view, { ...options, customEngines: [] });
};
