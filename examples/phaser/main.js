import Phaser from "phaser";
import { connect } from "tilewire-client";
import { MapView } from "tilewire-client/phaser";

const client = connect({ predict: true, storage: sessionStorage });

class World extends Phaser.Scene {
  preload() {
    this.load.spritesheet("player", "/art/heroes.png", { frameWidth: 16, frameHeight: 24 });
    this.load.spritesheet("monster", "/art/monsters.png", { frameWidth: 32, frameHeight: 32 });
    this.load.spritesheet("item", "/art/icons.png", { frameWidth: 16, frameHeight: 16 });
  }

  create() {
    const view = new MapView(this, client, {
      createFigure: ({ type }) => (this.textures.exists(type) ? this.add.sprite(0, 0, type).setOrigin(0.5, 1) : undefined),
      updateFigure(sprite, { type, resource }, { direction, isWalking }, now) {
        const stride = Math.floor(now / 150) % 2;
        if (type === "player") sprite.setFrame(direction * 3 + (isWalking ? 1 + stride : 0));
        if (type === "monster") sprite.setFrame(client.resources.monsters[resource].sprite * 2 + stride);
        if (type === "item") sprite.setFrame(client.resources.items[resource].icon);
      },
    });
    this.input.on("pointerdown", (/** @type {Phaser.Input.Pointer} */ pointer) => {
      const tile = view.tileAt(pointer);
      if (tile) client.moveTo(tile.x, tile.y);
    });
    const arrows = ["UP", "RIGHT", "DOWN", "LEFT"].flatMap((name) => this.input.keyboard?.addKey(name) ?? []);
    const steer = () => {
      const [newest] = arrows.filter((key) => key.isDown).sort((a, b) => b.timeDown - a.timeDown);
      client.steer(newest ? arrows.indexOf(newest) : null);
    };
    this.input.keyboard?.on("keydown", steer).on("keyup", steer);
    this.game.events.on("blur", () => client.steer(null));
    client.on("map", () => client.steer(null)); // or a held key would walk straight into the portal back
    Object.assign(globalThis, { client, view }); // to try them in the browser's console
  }

  update() { // The server sends 16 tiles or more each way, so show at most 28 across.
    this.cameras.main.setZoom(Math.max(3, Math.ceil(Math.max(this.scale.width, this.scale.height) / (28 * 16))));
  }
}

new Phaser.Game({ scene: World, pixelArt: true, scale: { mode: Phaser.Scale.RESIZE } });
