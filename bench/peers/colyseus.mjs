// The walking game on Colyseus, whose schema makes the patches.
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { host, port } from "./arguments.mjs";
import { Ground, TICK, Walker } from "./walking.mjs";

const WALK = 1;
const HEARTBEAT = 25_000; // as in Socket.IO
// A "number" below 128 takes one byte.
const Entity = schema({ x: t.number(), y: t.number(), direction: t.uint8(), goalX: t.number(), goalY: t.number(), type: t.string() }, "Entity");
const State = schema({ entities: t.map(Entity) }, "State");

class Walking extends Room {
  state = new State();
  patchRate = TICK;
  /** @type {Map<string, Walker<InstanceType<typeof Entity>>>} */
  walkers = new Map();
  /** @type {Ground | undefined} */
  ground;

  /** @param {{map: string}} options */
  onCreate({ map }) {
    const ground = (this.ground = new Ground(map));
    this.onMessage(WALK, (client, [sequence, x, y]) => {
      const walker = this.walkers.get(client.sessionId);
      if (!walker) return;
      walker.path = ground.path(walker.body, (walker.body.goalX = x), (walker.body.goalY = y));
      client.send(WALK, sequence);
    });
  }

  // The world steps on the patches' timer, so a room wakes once a tick.
  onBeforePatch() {
    for (const walker of this.walkers.values()) walker.tick();
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin({ sessionId }) {
    if (!this.ground) throw new Error("a player joined before the room was made");
    const place = this.ground.anywhere();
    const entity = new Entity({ ...place, goalX: place.x, goalY: place.y, type: "player" });
    this.state.entities.set(sessionId, entity);
    this.walkers.set(sessionId, new Walker(entity));
  }

  /** @param {import("@colyseus/core").Client} client */
  onLeave({ sessionId }) {
    this.state.entities.delete(sessionId);
    this.walkers.delete(sessionId);
  }
}

const server = new Server({ greet: false, transport: new WebSocketTransport({ pingInterval: HEARTBEAT }) });
server.define("walking", Walking).filterBy(["map"]);
await server.listen(port, host);
