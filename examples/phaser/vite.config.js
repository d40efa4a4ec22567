import { defineConfig } from "vite";

const target = process.env.GAME_SERVER ?? "http://localhost:3000";

export default defineConfig({
  // To the page, the game server is its own origin. The proxy keeps the Host header, so the server sees it so too.
  server: { proxy: { "/socket.io": { target, ws: true }, "/tilewire.json": { target }, "/tilesets": { target }, "/art": { target } } },
  build: { chunkSizeWarningLimit: 2000 }, // Phaser alone is over Vite's default.
});
