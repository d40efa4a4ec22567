# For Traefik's file provider. Keep one of the two routers, with your own name and certificate.
#
#   traefik --entryPoints.websecure.address=:443 --providers.file.filename=traefik.yml
#
# Run tilewire with --trusted-proxies 127.0.0.1.

http:
  routers:
    # The game has a host of its own.
    game:
      rule: Host(`game.example`)
      entryPoints: [websecure]
      tls: {}
      service: game

    # The game is under /game/ of another site.
    game-folder:
      rule: Host(`www.example`) && (Path(`/game`) || PathPrefix(`/game/`))
      entryPoints: [websecure]
      tls: {}
      middlewares: [game-slash, game-strip]
      service: game

  middlewares:
    game-slash:
      redirectRegex: { regex: '^(https://[^/]+/game)(\?.*)?$', replacement: "${1}/${2}" }
    game-strip:
      stripPrefix: { prefixes: [/game] }

  services:
    game:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:3000

tls:
  certificates:
    - { certFile: /etc/ssl/game/cert.pem, keyFile: /etc/ssl/game/key.pem }
