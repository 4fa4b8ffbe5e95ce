// The scenario that ClientScenarioTest describes, with node-zookeeper-client.
const { EventEmitter, once } = require("node:events");
const { promisify } = require("node:util");
const { createClient, CreateMode, Exception } = require("node-zookeeper-client");

const client = createClient(process.argv[2], { sessionTimeout: 6000, spinDelay: 200 });
const sendRequest = (method, ...args) => promisify(client[method]).apply(client, args);
const commitTransaction = (transaction) => promisify(transaction.commit).call(transaction);
const watchEvents = new EventEmitter();
const onWatchEvent = (event) => watchEvents.emit("event", event);

async function main() {
  client.connect();
  await once(client, "connected");

  await sendRequest("create", "/s", Buffer.from("first"));
  console.log("created", await sendRequest("create", "/s/e", CreateMode.EPHEMERAL_SEQUENTIAL));

  await sendRequest("getData", "/s", onWatchEvent);
  const nextEvent = once(watchEvents, "event");
  await sendRequest("setData", "/s", Buffer.from("second"));
  const [event] = await nextEvent;
  console.log("changed", event.path);

  const results = await commitTransaction(client.transaction().check("/s", 1).create("/s/m"));
  console.log("multi created", results[1].path);

  const failingTransaction = client.transaction().remove("/s/m").check("/s", 7);
  const multiError = await commitTransaction(failingTransaction).catch((error) => error);
  if (multiError.code === Exception.BAD_VERSION) {
    console.log(`multi rejected, children: ${(await sendRequest("exists", "/s")).numChildren}`);
  }

  await sendRequest("getData", "/s", onWatchEvent);
  console.log("ready to reconnect");
  await once(watchEvents, "event");
  console.log(`reconnected to ${await sendRequest("getData", "/s")}`);
  if ((await sendRequest("exists", "/s/e0000000000")).ephemeralOwner.equals(client.getSessionId())) {
    console.log("session resumed");
  }

  await once(client, "expired");
  console.log("expired");
  client.close();
}

main();
