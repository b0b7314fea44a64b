// Serves the page and connects it to the daemon. Any client of the socket can start agents, so the server accepts
// only its own page: on loopback, under a loopback host name (against DNS rebinding), and from no other origin.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocketServer, type WebSocket } from "ws";
import { z } from "zod";
import type { Daemon } from "./daemon/daemon.ts";
import { bundlePage } from "./web-bundle.ts";

export interface WebServer {
  url: string;
  /** While false, pages lose their connection and cannot reconnect. */
  setReachable(isReachable: boolean): void;
  close(): Promise<void>;
}

const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Paseo preview</title>
<link rel="icon" href="data:,">
<style>html, body, #root { height: 100%; margin: 0 } #root { display: flex } * { scrollbar-width: thin }</style>
<div id="root"></div>
<script src="/page.js"></script>
</html>`;

const INVALID_PAYLOAD_CLOSE_CODE = 1007;

const requestFrameSchema = z.object({ id: z.int(), method: z.string(), params: z.unknown() });

function isSameOrigin({ headers: { host = "", origin }, socket }: IncomingMessage): boolean {
  const allowedHosts = ["127.0.0.1", "localhost"].map((name) => `${name}:${socket.localPort}`);
  return allowedHosts.includes(host) && (origin === undefined || origin === `http://${host}`);
}

function bridgeSocket(socket: WebSocket, daemon: Daemon): void {
  const connection = daemon.connect("app");
  const sendFrame = (frame: object): void => socket.send(JSON.stringify(frame));
  async function handleFrame(text: string): Promise<void> {
    const { id, method, params } = requestFrameSchema.parse(JSON.parse(text));
    await connection.request(method, params).then(
      (result) => sendFrame({ id, result }),
      (error: Error) => sendFrame({ id, error: error.message }),
    );
  }
  connection.onMessage(sendFrame);
  socket.on("message", (data: Buffer) => {
    handleFrame(data.toString()).catch(() => socket.close(INVALID_PAYLOAD_CLOSE_CODE, "Not a request"));
  });
  socket.on("error", () => socket.terminate());
  socket.on("close", () => connection.close());
}

export async function startWebServer(daemon: Daemon, port = 0): Promise<WebServer> {
  const files = new Map([
    ["/", { type: "text/html", body: Buffer.from(HTML) }],
    ["/page.js", { type: "text/javascript", body: await bundlePage() }],
  ]);
  const server = createServer((request, response) => {
    if (!isSameOrigin(request)) {
      response.writeHead(403).end("The preview answers only its own page.");
      return;
    }
    const file = files.get(request.url?.split("?")[0] ?? "");
    if (!file) {
      response.writeHead(404).end("Not found");
      return;
    }
    response.writeHead(200, {
      "content-type": `${file.type}; charset=utf-8`,
      "content-security-policy": "frame-ancestors 'none'",
      "cache-control": "no-store",
    });
    response.end(file.body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  let isReachable = true;
  const webSocketServer = new WebSocketServer({
    server,
    verifyClient: ({ req }, done) => (isSameOrigin(req) ? done(isReachable, 503) : done(false, 403)),
  });
  webSocketServer.on("connection", (socket) => bridgeSocket(socket, daemon));
  function setReachable(shouldBeReachable: boolean): void {
    isReachable = shouldBeReachable;
    if (!shouldBeReachable) webSocketServer.clients.forEach((socket) => socket.terminate());
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    setReachable,
    async close() {
      setReachable(false);
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
