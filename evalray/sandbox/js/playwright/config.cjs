// Playwright's configuration. A file changes it for its own tests with `test.use`.
module.exports = {
  testDir: process.cwd(),
  outputDir: `${process.cwd()}/results`,
  preserveOutput: "never",
  updateSnapshots: "none",
  use: JSON.parse(process.argv[3]),
};
