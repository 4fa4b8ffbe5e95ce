"""The scenario that ClientScenarioTest describes, with kazoo."""
import logging
import queue
import sys

from kazoo.client import KazooClient, KazooState
from kazoo.exceptions import BadVersionError
from kazoo.retry import KazooRetry

logging.disable()
states = queue.Queue()
events = queue.Queue()


def await_state(expected_state):
    while states.get() != expected_state:
        pass


client = KazooClient(sys.argv[1], timeout=6, connection_retry=KazooRetry(max_tries=-1, max_delay=0.2))
client.start()
client.add_listener(states.put)

client.create("/s", b"first")
print("created", client.create("/s/e", ephemeral=True, sequence=True))

client.get("/s", watch=events.put)
client.set("/s", b"second")
print("changed", events.get().path)

transaction = client.transaction()
transaction.check("/s", 1)
transaction.create("/s/m")
print("multi created", transaction.commit()[1])

transaction = client.transaction()
transaction.delete("/s/m")
transaction.check("/s", 7)
if isinstance(transaction.commit()[1], BadVersionError):
    print("multi rejected, children:", client.exists("/s").numChildren)

print("ready to reconnect")
# kazoo does not restore watches after a reconnect, so wait for the state change instead.
await_state(KazooState.CONNECTED)
print("reconnected to", client.get("/s")[0].decode())
if client.exists("/s/e0000000000").ephemeralOwner == client.client_id[0]:
    print("session resumed")

await_state(KazooState.LOST)
print("expired")
client.stop()
