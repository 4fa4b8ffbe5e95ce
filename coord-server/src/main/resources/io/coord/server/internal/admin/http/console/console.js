// The web console. Paths and data are untrusted client input, so they are inserted only as text nodes.

const POLL_INTERVAL_MILLIS = 1000;
const MAX_SAMPLE_COUNT = 60;
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const NODE_ERROR_MESSAGES = {
  NO_NODE: "The node does not exist.",
  NO_AUTH: "The node's ACL does not grant read permission.",
};

const main = document.querySelector("main");
const samples = [];
let overview = null;
let authorization = null;

function createElement(tag, attributes, ...children) {
  const element = ["svg", "polyline", "polygon"].includes(tag)
    ? document.createElementNS(SVG_NAMESPACE, tag)
    : document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.filter((child) => child !== null));
  return element;
}

const formatNumber = (value) => (value === null ? "–" : value.toLocaleString("en", { maximumFractionDigits: 1 }));
const createHint = (text) => createElement("p", { class: "hint" }, text);
const createCard = (title, ...content) => createElement("section", {}, createElement("h2", {}, title), ...content);
const createRow = (...cards) => createElement("div", { class: "row" }, ...cards);
const createColumn = (...cards) => createElement("div", { class: "column" }, ...cards);
const createLink = (view, query, text) => createElement("a", { href: `#${view}?${new URLSearchParams(query)}` }, text);
const createNodeLink = (path, text = path) => createLink("tree", { path }, text);

function createTable(headings, rows) {
  if (rows.length === 0) {
    return createHint("None.");
  }
  const createTableRow = (tag, cells) => createElement("tr", {}, ...cells.map((cell) => createElement(tag, {}, cell)));
  return createElement(
    "table",
    {},
    headings && createTableRow("th", headings),
    ...rows.map((cells) => createTableRow("td", cells)),
  );
}

async function fetchApi(name, query = {}) {
  const headers = authorization && name !== "overview" ? { Authorization: authorization } : {};
  const response = await fetch(`api/${name}?${new URLSearchParams(query)}`, { headers });
  const body = await response.json();
  if (!response.ok) {
    throw new Error(body.error);
  }
  return body;
}

function createChart(title, unit, field) {
  const values = samples.map((sample) => sample[field]);
  const maxValue = Math.max(1, ...values);
  const firstIndex = MAX_SAMPLE_COUNT - values.length;
  const points = values.map((value, i) => `${firstIndex + i},${100 - (95 * value) / maxValue}`).join(" ");
  return createCard(
    title,
    createElement("div", { class: "metric" }, `${formatNumber(values.at(-1) ?? null)} ${unit}`),
    createElement(
      "svg",
      { viewBox: `0 0 ${MAX_SAMPLE_COUNT - 1} 101`, preserveAspectRatio: "none", role: "img", "aria-label": title },
      createElement("polygon", { points: `${firstIndex},101 ${points} ${MAX_SAMPLE_COUNT - 1},101` }),
      createElement("polyline", { points }),
    ),
    createHint(`Last minute; peak ${formatNumber(Math.max(0, ...values))} ${unit}`),
  );
}

function createStateCard() {
  const formatMebibytes = (bytes) => `${formatNumber(bytes / 2 ** 20)} MiB`;
  const percent = (100 * overview.stateBytes) / overview.stateLimitBytes;
  const isNearLimit = percent >= overview.stateWarningPercent;
  return createCard(
    "State",
    createElement("div", { class: isNearLimit ? "metric error" : "metric" }, formatMebibytes(overview.stateBytes)),
    createHint(percent < 0 ? "No limit" : `${formatNumber(percent)}% of ${formatMebibytes(overview.stateLimitBytes)}`),
  );
}

function renderOverviewView() {
  if (!overview) {
    return [createHint("Waiting for this member…")];
  }
  const createMetricCard = (title, value) =>
    createCard(title, createElement("div", { class: "metric" }, formatNumber(value)));
  const members = overview.members.map((member) => [
    `${member.id}${member.id === overview.id ? " (this one)" : ""}`,
    member.address ?? "–",
    member.role,
    createElement("span", { class: member.synced ? "success" : "error" }, member.synced ? "in sync" : "out of sync"),
    formatNumber(member.epoch),
    member.zxid ?? "–",
    formatNumber(member.lag),
  ]);
  return [
    createCard(
      "Members",
      createTable(["Id", "Peer address", "Role", "State", "Epoch", "Zxid", "Lag (entries)"], members),
    ),
    createRow(
      createChart("Throughput of this member", "ops/s", "throughput"),
      createChart("Mean latency", "ms", "latency"),
      createChart("Outstanding requests", "", "outstanding"),
    ),
    createElement(
      "div",
      { class: "row metrics" },
      createMetricCard("Nodes", overview.nodes),
      createStateCard(),
      createMetricCard("Ephemerals", overview.ephemerals),
      createMetricCard("Sessions", overview.sessions),
      createMetricCard("Connections here", overview.connections),
      createMetricCard("Watches here", overview.watches),
    ),
    createHint(overview.version),
  ];
}

function createBreadcrumb(path) {
  const names = path.split("/").filter((name) => name !== "");
  const links = names.flatMap((name, i) => [
    i ? " / " : " ",
    createNodeLink(`/${names.slice(0, i + 1).join("/")}`, name),
  ]);
  return createElement("div", { class: "breadcrumb" }, createNodeLink("/"), ...links);
}

function formatPermissions(bits) {
  return [
    [4, "create"],
    [8, "delete"],
    [1, "read"],
    [2, "write"],
    [16, "admin"],
  ]
    .filter(([bit]) => bits & bit)
    .map(([, name]) => name)
    .join(", ");
}

async function renderTreeView(query) {
  const path = query.get("path") ?? "/";
  const cursor = query.get("cursor") ?? "0";
  const node = await fetchApi("node", { path, cursor });
  if (node.error) {
    return [createBreadcrumb(path), createCard("Node", createHint(NODE_ERROR_MESSAGES[node.error] ?? node.error))];
  }
  const prefix = path === "/" ? "/" : `${path}/`;
  const stat = Object.entries(node.stat).map(([name, value]) => [
    name,
    name.endsWith("time") ? new Date(value).toISOString() : String(value),
  ]);
  const children = createCard(
    `Children (${formatNumber(node.stat.numChildren)})`,
    createTable(
      null,
      node.children.map((name) => [createNodeLink(prefix + name, name)]),
    ),
    cursor === "0" ? null : createElement("p", {}, createNodeLink(path, "First page")),
    node.next === null ? null : createElement("p", {}, createLink("tree", { path, cursor: node.next }, "Next page")),
  );
  const data = createCard(
    node.binary ? "Data (hexadecimal)" : "Data",
    node.data ? createElement("pre", {}, node.data) : createHint(node.data === null ? "Null." : "Empty."),
    node.cut ? createHint("The data is truncated.") : null,
  );
  const acl = node.acl.map((entry) => [`${entry.scheme}:${entry.id}`, formatPermissions(entry.permissions)]);
  return [
    createBreadcrumb(path),
    createRow(
      children,
      createColumn(data, createCard("Stat", createTable(null, stat)), createCard("ACL", createTable(null, acl))),
    ),
  ];
}

async function renderSessionsView(query) {
  const id = query.get("id");
  if (id) {
    const session = await fetchApi("session", { id });
    const formatTitle = (name, items) =>
      items.length < session.limit ? name : `${name} (the first ${formatNumber(session.limit)})`;
    const ephemerals = session.ephemerals.map((path) => [createNodeLink(path)]);
    const watches = session.watches.map((watch) => [createNodeLink(watch.path), watch.type]);
    return [
      createElement("div", { class: "breadcrumb" }, `Session ${id}`),
      createRow(
        createCard(formatTitle("Ephemerals", ephemerals), createTable(null, ephemerals)),
        createCard(formatTitle("Watches on this member", watches), createTable(["Path", "Type"], watches)),
      ),
    ];
  }
  const page = await fetchApi("sessions", { skip: query.get("skip") ?? 0 });
  const rows = page.sessions.map((session) => [
    createLink("sessions", { id: session.id }, session.id),
    `${formatNumber(session.timeout)} ms`,
    session.connectedHere ? "yes" : "no",
    formatNumber(session.watches),
  ]);
  return [
    createCard(
      `Sessions (${formatNumber(page.total)})`,
      createTable(["Id", "Timeout", "Connected here", "Watches here"], rows),
      page.next === null ? null : createElement("p", {}, createLink("sessions", { skip: page.next }, "Next page")),
    ),
  ];
}

async function renderTopView() {
  const rankings = await fetchApi("rankings");
  const createRankingCard = (title, unit, entries) =>
    createCard(
      title,
      createTable(
        ["Path", unit],
        entries.map((entry) => [createNodeLink(entry.path), formatNumber(entry.amount)]),
      ),
    );
  return [
    createRow(
      createRankingCard("Most watched on this member", "Watches", rankings.mostWatched),
      createRankingCard("Largest", "Bytes", rankings.largest),
      createRankingCard("Most children", "Children", rankings.mostChildren),
    ),
  ];
}

const views = new Map([
  ["overview", renderOverviewView],
  ["tree", renderTreeView],
  ["sessions", renderSessionsView],
  ["top", renderTopView],
]);

function getCurrentRoute() {
  const [name, query] = location.hash.slice(1).split("?");
  return { name: views.has(name) ? name : "overview", query: new URLSearchParams(query) };
}

async function renderPage() {
  const hash = location.hash;
  const { name, query } = getCurrentRoute();
  document.querySelectorAll("nav a").forEach((tab) => (tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null));
  let content;
  try {
    content = await views.get(name)(query);
  } catch (error) {
    content = [createCard("Request failed", createElement("p", { class: "error" }, error.message))];
  }
  if (hash === location.hash) {
    main.replaceChildren(...content);
  }
}

function recordSample(previous, current) {
  const replyCount = current.answered - previous.answered;
  // The counters decrease when the member restarts or its statistics are reset.
  if (replyCount >= 0 && current.uptime > previous.uptime) {
    samples.push({
      throughput: Math.round((1000 * replyCount) / (current.uptime - previous.uptime)),
      latency: replyCount === 0 ? 0 : (current.latencySum - previous.latencySum) / replyCount,
      outstanding: current.outstanding,
    });
    samples.splice(0, samples.length - MAX_SAMPLE_COUNT);
  }
}

async function pollOverview() {
  const previous = overview;
  overview = await fetchApi("overview").catch(() => null);
  if (previous && overview) {
    recordSample(previous, overview);
  }
  const badge = document.querySelector("#member");
  badge.textContent = overview ? `Member ${overview.id}: ${overview.mode}` : "No response from this member";
  badge.className = `badge ${overview?.ready ? "success" : "error"}`;
  if (getCurrentRoute().name === "overview") {
    await renderPage();
  }
  setTimeout(pollOverview, POLL_INTERVAL_MILLIS);
}

document.querySelector("#login").addEventListener("submit", (event) => {
  event.preventDefault();
  const form = new FormData(event.target);
  // A header value is a byte string, and the server decodes the credential as UTF-8.
  const secret = String.fromCharCode(...new TextEncoder().encode(form.get("secret")));
  authorization = secret ? `${form.get("scheme")} ${secret}` : null;
  renderPage();
});
window.addEventListener("hashchange", renderPage);
renderPage();
pollOverview();
