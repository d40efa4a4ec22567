// The rules and the updates of examples/io-game, on Node Socket.IO.
import { createServer } from "node:http";
import { Server } from "socket.io";

const [SIZE, SIGHT, HIT, SHIP_SPEED, BULLET_SPEED, RELOAD] = [3000, 1500, 23, 400, 800, 0.25];

/** @typedef {{x: number, y: number}} Place */
/** @typedef {{socket: import("socket.io").Socket, view: Place & {id: string, direction: number, hp: number}, username: string, reload: number, score: number}} Ship */

/** @type {Map<string, Ship>} */
const ships = new Map();
/** @type {{view: Place & {id: number}, dx: number, dy: number, owner: Ship}[]} */
let bullets = [];
let fired = 0;

/** @type {(a: Place, b: Place, distance: number) => boolean} */
const within = (a, b, distance) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= distance ** 2;
/** @param {number} length */
const clamp = (length) => Math.min(Math.max(length, 0), SIZE);
const middle = () => SIZE / 4 + (Math.random() * SIZE) / 2;

/** @param {number} seconds */
function step(seconds) {
  for (const { view, dx, dy } of bullets) {
    view.x += dx * BULLET_SPEED * seconds;
    view.y += dy * BULLET_SPEED * seconds;
  }
  const flying = [...ships.values()];
  for (const ship of flying) {
    const { view } = ship;
    const [dx, dy] = [Math.sin(view.direction), -Math.cos(view.direction)];
    view.x = clamp(view.x + dx * SHIP_SPEED * seconds);
    view.y = clamp(view.y + dy * SHIP_SPEED * seconds);
    ship.score += seconds;
    if ((ship.reload -= seconds) > 0) continue;
    ship.reload += RELOAD;
    bullets.push({ view: { id: ++fired, x: view.x, y: view.y }, dx, dy, owner: ship });
  }
  bullets = bullets.filter(({ view, owner }) => {
    if (view.x !== clamp(view.x) || view.y !== clamp(view.y)) return false;
    const struck = flying.find((ship) => within(ship.view, view, HIT) && ship !== owner);
    if (!struck) return true;
    struck.view.hp -= 10;
    owner.score += 20;
    return false;
  });
  for (const { view, socket } of flying) if (view.hp <= 0 && ships.delete(view.id)) socket.emit("dead");
}

function send() {
  const flying = [...ships.values()];
  const leaderboard = flying.toSorted((a, b) => b.score - a.score).slice(0, 5).map(({ username, score }) => ({ username, score: Math.round(score) }));
  const [allShips, allBullets] = [flying.map(({ view }) => view), bullets.map(({ view }) => view)];
  for (const { socket, view: me } of flying) {
    const others = allShips.filter((other) => other !== me && within(other, me, SIGHT));
    socket.emit("update", { t: Date.now(), me, others, bullets: allBullets.filter((bullet) => within(bullet, me, SIGHT)), leaderboard });
  }
}

const http = createServer((_, response) => response.end());
new Server(http).on("connection", (socket) => {
  const { id } = socket;
  socket.on("join_game", (username) => {
    const view = { id, direction: Math.random() * 2 * Math.PI, hp: 100, x: middle(), y: middle() };
    ships.set(id, { socket, view, username, reload: 0, score: 0 });
  });
  socket.on("input", (direction) => Object.assign(ships.get(id)?.view ?? {}, { direction }));
  socket.on("disconnect", () => ships.delete(id));
});

// setInterval rounds to milliseconds and drifts, which would give this side another rate.
const PERIOD = 1000 / 60;
let [last, steps] = [performance.now(), 0];
(function loop() {
  const now = performance.now();
  step((now - last) / 1000);
  last = now;
  if (++steps % 2 === 0) send();
  setTimeout(loop, (Math.round(now / PERIOD) + 1) * PERIOD - performance.now());
})();

const [host, port] = process.argv[2].split(":");
http.listen(Number(port), host);
