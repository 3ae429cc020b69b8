// Loaded first by a Node.js server. It prints what a reply does not show; sandbox/server_faults.py reads that.
const { errorMonitor } = require("node:events");
const http = require("node:http");
const Module = require("node:module");
const net = require("node:net");

const say = (text) => process.stderr.write(`\nevalray: ${text}\n`);
const CATCH_ALL = /^\/?(\*\w*|\{\/?\*\w+\}|\(?\.\*\)?\/?)$/;
const errors = new WeakMap(); // by request: what its route threw

function after(owner, name, act) {
  const original = owner[name];
  if (!original) return;
  const wrapped = function (...values) {
    const result = original.apply(this, values);
    act(this, ...values);
    return result;
  };
  owner[name] = wrapped;
}

after(http.ServerResponse.prototype, "writeHead", ({ req: request, statusCode }) => {
  // Only Express gives a request its `next`.
  if (request?.next || request?.app) say(request.route && !CATCH_ALL.test(request.route.path) ? "route" : "no route");
  if (statusCode < 500) return;
  if (errors.get(request)?.stack) process.stderr.write(`${errors.get(request).stack}\n`);
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30;
  const place = /\/sandbox\/app\/[^:\n]+:\d+/.exec(new Error().stack);
  Error.stackTraceLimit = limit;
  if (place) say(`route ${place[0]}`);
});

// Fastify prints an error only if it has a logger.
after(Module._extensions, ".js", (_, { exports }, file) => {
  if (!file.endsWith("/fastify/lib/reply.js")) return;
  const send = exports.prototype.send;
  exports.prototype.send = function (payload) {
    if (payload instanceof Error) errors.set(this.request.raw, payload);
    return send.call(this, payload);
  };
});

// An app's own error handler may keep the error to itself.
after(Module._extensions, ".js", (_, { exports }, file) => {
  if (!/\/(express\/lib\/router|router\/lib)\/layer\.js$/.test(file)) return;
  const name = exports.prototype.handleError ? "handleError" : "handle_error";
  const handle = exports.prototype[name];
  exports.prototype[name] = function (error, request, ...rest) {
    if (!errors.has(request)) errors.set(request, error);
    return handle.call(this, error, request, ...rest);
  };
});

after(net.Socket.prototype, "connect", (socket) =>
  socket.once(errorMonitor, ({ code }) => /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED/.test(code) && say("outside")),
);

let state = 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
for (let turn = 0; turn < 3; turn++) Math.random();

module.exports = { say };
