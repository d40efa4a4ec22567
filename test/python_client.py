"""Plays with python-socketio, and fails on any wrong result: python_client.py echo|hosted|world URL"""

import queue
import sys

import socketio

PATIENCE = 45  # seconds; it only bounds a failure
TEXT = "žluťoučký 游戏 🎮"
BYTES = bytes([0, 1, 30, 254, 255])
ROUTES = [["polling"], ["websocket"], ["polling", "websocket"]]


class Client(socketio.Client):
    """Keeps the events that it is told to listen for, so that none is missed."""

    def __init__(self):
        super().__init__(reconnection=False, request_timeout=PATIENCE, handle_sigint=False)

    def listen(self, event, namespace="/"):
        """Returns a function that waits for the next such event's arguments."""
        heard = queue.Queue()
        self.on(event, lambda *args: heard.put(args), namespace=namespace)
        return lambda: heard.get(timeout=PATIENCE)

    def enter(self, url, transports, **options):
        self.connect(url, transports=transports, wait_timeout=PATIENCE, **options)
        equal(self.transport(), transports[-1])

    def ask(self, event, *args, namespace="/"):
        return self.call(event, args, namespace=namespace, timeout=PATIENCE)


def equal(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


def echo(url, transports):
    client = Client()
    auth, back = client.listen("auth", "/custom"), client.listen("message-back")
    client.on("question", lambda question: (question + "!", BYTES))
    client.enter(url, transports, auth={"token": TEXT}, namespaces=["/", "/custom"])
    equal(auth(), ({"token": TEXT},))
    client.emit("message", (TEXT, {"bytes": BYTES}, None))
    equal(back(), (TEXT, {"bytes": BYTES}, None))
    equal(client.ask("message-with-ack", BYTES, TEXT, namespace="/custom"), (BYTES, TEXT))
    equal(client.ask("ask", TEXT), (True, TEXT + "!", BYTES))
    equal(client.ask("whoami"), client.get_sid())
    client.disconnect()

    refused = Client()
    error = refused.listen("connect_error")
    refused.connect(url + "?refuse=no+entry", transports=transports, wait=False)
    equal(error()[0]["message"], "no entry")
    refused.disconnect()


def hosted(url, transports):
    client = Client()
    client.enter(url, transports)
    equal(client.ask("echo", {"text": TEXT, "bytes": BYTES}), {"text": TEXT, "bytes": BYTES})
    equal(client.ask("who")["transport"], transports[-1])
    client.disconnect()


def world(url, transports):
    client = Client()
    client.enter(url, transports, auth={"name": TEXT})
    names = client.ask("network-dict")
    game = names["game"]

    def part(packet, section, key):
        return packet.get(str(names[section][key]), [])

    def read(rows):
        for entity, mask, *values in rows:
            fields = [field for field, bit in zip(names["entity"]["exports"], mask) if bit == "1"]
            entities.setdefault(entity, {}).update(zip(fields, values))

    entities = {}
    inits, packets = client.listen(game["gameMapInit"]), client.listen(game["id"])
    client.emit(names["handshakeResources"]["id"])
    (init,) = inits()
    for segment in part(init, "mapInit", "segments"):
        read(part(segment, "segment", "dynamic"))
    own = entities[part(init, "mapInit", "self")]
    equal((own["name"], own["x"], own["y"]), (TEXT, 1, 1))
    client.emit(game["clientToSeverData"], {names["input"]["moveTo"]: [2, 1]})
    while own["x"] != 2:
        read(part(packets()[0], "game", "entities"))
    client.disconnect()


if __name__ == "__main__":
    play = {"echo": echo, "hosted": hosted, "world": world}[sys.argv[1]]
    for route in ROUTES:
        play(sys.argv[2], route)
        print("played over", " and ".join(route))
