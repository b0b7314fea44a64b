import { once } from "node:events";
import { get } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { startWebServer } from "../../preview/web";
import { startHost } from "../support/host";

let host;
let webServer;
beforeAll(async () => {
  host = await startHost();
  webServer = await startWebServer(host.daemon);
});
afterAll(async () => {
  await webServer.close();
  await host.stop();
});

/** Returns the status codes of a page request and a WebSocket upgrade. Only the headers vary, never the address. */
async function fetchStatusCodes(headers) {
  const [pageResponse] = await once(get(webServer.url, { headers }), "response");
  pageResponse.resume();
  const socket = new WebSocket(webServer.url, { headers });
  const upgradeResponse = await new Promise((resolve) => {
    socket.on("upgrade", resolve).on("unexpected-response", (_, response) => resolve(response.resume()));
  });
  return [pageResponse.statusCode, upgradeResponse.statusCode];
}

test("the server accepts its own origin on loopback", async () => {
  const { origin, hostname, port } = new URL(webServer.url);
  expect(hostname).toBe("127.0.0.1");
  expect(await fetchStatusCodes({ origin })).toEqual([200, 101]);
  expect(await fetchStatusCodes({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toEqual([
    200, 101,
  ]);
});

test.each([
  ["another site", () => ({ origin: "https://other.example" })],
  ["another port", (port) => ({ origin: `http://127.0.0.1:${port - 1}` })],
  ["a local file", () => ({ origin: "null" })],
  [
    "another host name",
    (port) => ({ host: `other.example:${port}`, origin: `http://other.example:${port}` }),
  ],
])("the server rejects %s", async (_, buildHeaders) => {
  expect(await fetchStatusCodes(buildHeaders(new URL(webServer.url).port))).toEqual([403, 403]);
});

test("a frame that is not a request closes only its own socket", async () => {
  const socket = new WebSocket(webServer.url);
  await once(socket, "open");
  socket.send("not JSON");
  expect((await once(socket, "close"))[0]).toBe(1007);
  expect(await fetchStatusCodes({})).toEqual([200, 101]);
});
