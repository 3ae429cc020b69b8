// `next start`, on a socket that we were handed. There is no other way in or out.
const fs = require("node:fs");
const http = require("node:http");
const { own } = require("./project.cjs");

const [descriptor, port] = process.argv.slice(2).map(Number);
process.on("unhandledRejection", console.error);
process.on("uncaughtException", console.error);

fs.mkdirSync(".next/static", { recursive: true }); // evalray serves its files
const next = own("next")({ dev: false, dir: process.cwd(), hostname: "localhost", port: port || 3000 });
next.prepare().then(
  () => {
    const handle = next.getRequestHandler();
    const serve = () => http.createServer((request, response) => handle(request, response));
    if (port) serve().listen(port); // for server code that calls its own API
    serve().listen({ fd: descriptor }, () => console.log("evalray: listening"));
  },
  (error) => (console.error(error), process.exit(1)),
);
