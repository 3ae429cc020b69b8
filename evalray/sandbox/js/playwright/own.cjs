// `require`, as a test file has it.
module.exports = require("node:module").createRequire(`${process.cwd()}/`);
