// The walking game on Colyseus, whose schema makes the patches.
import { Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Ground, TICK, Walker, host, port } from "./walking.mjs";

const WALK = 1;
const Entity = schema({ x: "uint16", y: "uint16", direction: "uint8", goalX: "uint16", goalY: "uint16", type: "string" });
const State = schema({ entities: { map: Entity } });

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
    this.setSimulationInterval(() => {
      for (const walker of this.walkers.values()) walker.tick();
    }, TICK);
    this.onMessage(WALK, (client, [sequence, x, y]) => {
      const walker = this.walkers.get(client.sessionId);
      if (!walker) return;
      walker.path = ground.path(walker.body, (walker.body.goalX = x), (walker.body.goalY = y));
      client.send(WALK, sequence);
    });
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin({ sessionId }) {
    const entity = new Entity({ ...this.ground?.anywhere(), type: "player" });
    this.state.entities.set(sessionId, entity);
    this.walkers.set(sessionId, new Walker(entity));
  }

  /** @param {import("@colyseus/core").Client} client */
  onLeave({ sessionId }) {
    this.state.entities.delete(sessionId);
    this.walkers.delete(sessionId);
  }
}

const server = new Server({ greet: false, transport: new WebSocketTransport() });
server.define("walking", Walking).filterBy(["map"]);
await server.listen(Number(port), host);
