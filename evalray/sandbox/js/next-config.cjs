// The project's Next.js configuration, with source maps, no minifying, and nothing that needs a network.
module.exports = (given) => async (phase, context) => {
  const own = (await (typeof given === "function" ? given(phase, context) : given)) ?? {};
  return {
    ...own,
    distDir: ".next",
    assetPrefix: undefined,
    output: own.output === "export" ? "export" : undefined,
    productionBrowserSourceMaps: true,
    optimizeFonts: false,
    outputFileTracing: false,
    generateBuildId: () => "build",
    images: { ...own.images, unoptimized: true },
    experimental: { ...own.experimental, cpus: 1 },
    webpack(config, options) {
      const changed = own.webpack ? own.webpack(config, options) : config;
      changed.optimization.minimize = false;
      changed.cache = false;
      changed.plugins = changed.plugins.filter((each) => each.constructor.name !== "FontStylesheetGatheringPlugin");
      return changed;
    },
  };
};
