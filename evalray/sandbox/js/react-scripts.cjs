// `react-scripts build`, without minifying. Warnings do not fail it, as on a developer's machine.
const { own, report, site } = require("./project.cjs");

Object.assign(process.env, { BUILD_PATH: site, PUBLIC_URL: "/", GENERATE_SOURCEMAP: "true", BABEL_ENV: "production" });
process.env.SKIP_PREFLIGHT_CHECK = "true";
own("react-scripts/config/env");

const { homepage } = own("./package.json");
const base = URL.canParse?.(homepage) || homepage?.startsWith("/") ? new URL(homepage, "http://a").pathname : "/";
process.env.PUBLIC_URL = base;
report(base);

const file = own.resolve("react-scripts/config/webpack.config");
const configure = own(file);
require.cache[file].exports = (mode) => {
  const config = configure(mode);
  return { ...config, cache: false, optimization: { ...config.optimization, minimize: false } };
};
own("react-scripts/scripts/build");
