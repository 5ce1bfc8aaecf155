const http = require("node:http");

let stopping = false;
const server = http.createServer((request, response) => {
  setTimeout(() => {
    if (stopping) response.setHeader("Connection", "close");
    response.end("done\n");
  }, 300);
});
server.listen(process.env.PORT, "127.0.0.1");

if (process.argv.includes("close")) {
  process.on("SIGTERM", () => server.close());
}
if (process.argv.includes("graceful")) {
  process.on("SIGTERM", () => {
    stopping = true;
    setTimeout(() => server.close(), 500);
    setTimeout(() => server.closeAllConnections(), 2000).unref();
  });
}
