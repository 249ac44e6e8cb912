// Requests to the server that sent this page.

import type { Transport } from "../api";

export const http: Transport = {
  // A browser makes six connections to one server.
  parallel: 3,
  lostText: "Trowel does not answer. Start it again, and open its new address.",
  send: (route, query, options) =>
    fetch(`api/${route}?${query}`, { ...options, method: options.body === undefined ? "GET" : "POST" }),
};
