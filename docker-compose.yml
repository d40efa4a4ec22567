# docker compose up                  three nodes behind a proxy, on port 3000
# docker compose up --scale node=5   more nodes
# docker compose up single           one process of a game's own main
#
# docs/deploying.md lists the variables. For a game of your own, `tilewire deploy` writes such a file.

name: tilewire

x-game: &game ${GAME:-./assets/demo}:/game:ro

services:
  proxy:
    image: ${PROXY_IMAGE:-haproxy:2.6-alpine}
    environment:
      LISTEN: :3000
      NODES: node:3000
      DNS: 127.0.0.11:53 # Docker's own, which answers with every replica
    ports:
      - ${PORT:-3000}:3000
    volumes:
      - ./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ulimits:
      nofile: 65536
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/healthz"]
      interval: 5s
    depends_on:
      node: { condition: service_healthy }
    restart: unless-stopped

  node:
    build: .
    deploy:
      replicas: 3
    environment:
      TILEWIRE_GAME: /game
      TILEWIRE_DATABASE: postgres://tilewire:${POSTGRES_PASSWORD:-tilewire}@postgres:5432/tilewire
      TILEWIRE_REDIS: redis://redis:6379
      TILEWIRE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    volumes:
      - *game
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    init: true
    stop_grace_period: 40s
    restart: unless-stopped

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:15-alpine}
    command: [postgres, -c, max_connections=400] # 12 for each node
    environment:
      POSTGRES_USER: tilewire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-tilewire}
      POSTGRES_DB: tilewire
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -d, "postgres://tilewire@127.0.0.1:5432/tilewire"]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: ${REDIS_IMAGE:-redis:7-alpine}
    command: [redis-server, --save, ""] # it only carries messages
    healthcheck:
      test: [CMD, redis-cli, -u, "redis://127.0.0.1:6379", ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # A ported game keeps its state in memory, so it must not be spread over nodes.
  single:
    profiles: [single]
    build:
      context: .
      args:
        MAIN: ${MAIN:-./examples/star-collector}
    command: ${ARGS:--listen=:3000 -client=/game}
    ports:
      - ${PORT:-3000}:3000
    volumes:
      - *game
      - data:/data
    healthcheck:
      test: wget -S --spider http://127.0.0.1:3000/healthz 2>&1 | grep -q HTTP/ # its main need not serve /healthz
      interval: 5s
    init: true
    stop_grace_period: 40s
    restart: unless-stopped

volumes:
  database:
  data:
