// Starts Playwright's selector engine from its source.
(source) => {
  const module = {};
  new window.Function("module", source)(module);
  const options = { sdkLanguage: "python", testIdAttributeName: "data-testid", browserName: "chromium" };
  const engine = new (module.exports.InjectedScript())(window, { ...options, customEngines: [] });
  window.__evalray.elements.engine = engine;
};
