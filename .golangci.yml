version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Who may import whom; docs/architecture.md draws it.
    depguard:
      rules:
        socket-io-modules:
          files: ["$all", "!**/internal/engine/**"]
          deny:
            - { pkg: github.com/zishang520, desc: only internal/engine imports the Socket.IO modules }
        redis:
          files: ["$all", "!**/internal/broker/**"]
          deny:
            - { pkg: github.com/redis, desc: only internal/broker imports the Redis client }
        sql:
          files: ["$all", "!**/internal/storage/sqlstore/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: only sqlstore speaks SQL }
            - { pkg: github.com/jackc, desc: only sqlstore speaks SQL }
            - { pkg: modernc.org/sqlite, desc: only sqlstore speaks SQL }
        server:
          list-mode: lax
          files: ["**/server/**", "**/internal/engine/**", "**/internal/edge/**", "**/internal/refusal/**", "**/internal/values/**", "**/internal/wire/**", "!**/examples/**"]
          allow:
            - github.com/tilewire/tilewire/server
            - github.com/tilewire/tilewire/internal/broker
            - github.com/tilewire/tilewire/internal/edge
            - github.com/tilewire/tilewire/internal/engine
            - github.com/tilewire/tilewire/internal/fresh
            - github.com/tilewire/tilewire/internal/rawsocket
            - github.com/tilewire/tilewire/internal/refusal
            - github.com/tilewire/tilewire/internal/stall
            - github.com/tilewire/tilewire/internal/turnstile
            - github.com/tilewire/tilewire/internal/values
            - github.com/tilewire/tilewire/internal/wire
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: server knows nothing of games }
        packets:
          list-mode: lax
          files: ["**/packets/**", "**/internal/packed/**", "!$test"]
          allow: [github.com/tilewire/tilewire/internal/packed$, github.com/tilewire/tilewire/internal/wire$]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: packets knows nothing of sockets or rules }
        world:
          files: ["**/world/*.go", "!**/examples/**", "!$test"]
          allow: [bytes, cmp, context, encoding/json, errors, fmt, hash/fnv, image, iter, maps, math, runtime/debug, slices, strconv, strings, sync, time, unicode, github.com/tilewire/tilewire/internal/digest$, github.com/tilewire/tilewire/internal/rawworld$]
        rpg:
          files: ["**/world/rpg/*.go", "!$test"]
          allow: [strings, github.com/tilewire/tilewire/world$]
        builtin:
          list-mode: lax
          files: ["**/internal/builtin/**", "!$test"]
          allow: [github.com/tilewire/tilewire/world$, github.com/tilewire/tilewire/world/rpg$, github.com/tilewire/tilewire/internal/builtin]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: the built-in rules have only what a game has }
        assets:
          list-mode: lax
          files: ["**/assets/**", "!$test"]
          allow: [github.com/tilewire/tilewire/world, github.com/tilewire/tilewire/assets, github.com/tilewire/tilewire/internal/builtin/content, net/url]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: assets only makes what world takes }
            - { pkg: net, desc: assets knows nothing of the network }
        # The runtime, from the top down. A $ leaves out the packages below the one that it ends.
        rooms:
          list-mode: lax
          files: ["**/rooms/*.go", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/clock$
            - github.com/tilewire/tilewire/internal/edge$
            - github.com/tilewire/tilewire/internal/hub$
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/packed$
            - github.com/tilewire/tilewire/internal/rawsocket$
            - github.com/tilewire/tilewire/internal/recording$
            - github.com/tilewire/tilewire/internal/refusal$
            - github.com/tilewire/tilewire/internal/roomtypes$
            - github.com/tilewire/tilewire/internal/router
            - github.com/tilewire/tilewire/internal/runner$
            - github.com/tilewire/tilewire/internal/storage$
            - github.com/tilewire/tilewire/internal/tileroom$
            - github.com/tilewire/tilewire/internal/values$
            - github.com/tilewire/tilewire/internal/wire$
            - github.com/tilewire/tilewire/packets$
            - github.com/tilewire/tilewire/server$
            - github.com/tilewire/tilewire/world$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "rooms knows nothing of SQL, Redis or leases" }
        router:
          list-mode: lax
          files: ["**/internal/router/**", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/clock$
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/rawsocket$
            - github.com/tilewire/tilewire/internal/refusal$
            - github.com/tilewire/tilewire/internal/router/message$
            - github.com/tilewire/tilewire/internal/storage$
            - github.com/tilewire/tilewire/internal/wire$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the router knows no game, and reaches rooms through links" }
        tileroom:
          list-mode: lax
          files: ["**/internal/tileroom/*.go", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/builtin$
            - github.com/tilewire/tilewire/internal/builtin/content$
            - github.com/tilewire/tilewire/internal/gateway$
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/packed$
            - github.com/tilewire/tilewire/internal/rawworld$
            - github.com/tilewire/tilewire/internal/realm$
            - github.com/tilewire/tilewire/internal/runner$
            - github.com/tilewire/tilewire/internal/storage$
            - github.com/tilewire/tilewire/internal/wire$
            - github.com/tilewire/tilewire/packets$
            - github.com/tilewire/tilewire/world$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "a room type knows nothing of leases, nodes or sockets" }
        realm:
          list-mode: lax
          files: ["**/internal/realm/*.go", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/storage$
            - github.com/tilewire/tilewire/world$
            - github.com/tilewire/tilewire/world/rpg$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the realm reaches rooms only through the store" }
        hosted:
          list-mode: lax
          files: ["**/internal/hosted/**", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/cluster$
            - github.com/tilewire/tilewire/internal/edge$
            - github.com/tilewire/tilewire/internal/engine$
            - github.com/tilewire/tilewire/internal/hosted
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/refusal$
            - github.com/tilewire/tilewire/internal/runner$
            - github.com/tilewire/tilewire/internal/stall$
            - github.com/tilewire/tilewire/internal/storage$
            - github.com/tilewire/tilewire/internal/watch$
            - github.com/tilewire/tilewire/internal/wire$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "hosting knows nothing of tiles, and reaches copies through links" }
        hub:
          list-mode: lax
          files: ["**/internal/hub/*.go", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/clock$
            - github.com/tilewire/tilewire/internal/cluster$
            - github.com/tilewire/tilewire/internal/gateway$
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/mesh$
            - github.com/tilewire/tilewire/internal/runner$
            - github.com/tilewire/tilewire/internal/storage$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the hub knows no game, and reaches SQL and Redis through interfaces" }
        gateway:
          list-mode: lax
          files: ["**/internal/gateway/*.go", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/clock$
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/refusal$
            - github.com/tilewire/tilewire/internal/storage$
            - github.com/tilewire/tilewire/internal/turnstile$
            - github.com/tilewire/tilewire/server$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the gateway knows no game, and reaches rooms through links" }
        runner-and-mesh:
          list-mode: lax
          files: ["**/internal/runner/*.go", "**/internal/mesh/*.go", "!$test"]
          allow:
            - github.com/tilewire/tilewire/internal/clock$
            - github.com/tilewire/tilewire/internal/inspect$
            - github.com/tilewire/tilewire/internal/link$
            - github.com/tilewire/tilewire/internal/storage$
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the runner and the mesh know nothing of tiles, sockets or each other" }
            - { pkg: net, desc: the runner and the mesh know nothing of the network }
        cluster:
          list-mode: lax
          files: ["**/internal/cluster/*.go", "!$test"]
          allow: [github.com/tilewire/tilewire/internal/clock$, github.com/tilewire/tilewire/internal/storage$]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the cluster knows nodes, and nothing of rooms or games" }
        redisbus:
          list-mode: lax
          files: ["**/internal/redisbus/*.go", "**/internal/broker/*.go", "!$test"]
          allow: [github.com/tilewire/tilewire/internal/broker$]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "the bus and the broker carry bytes, whatever they mean" }
        vocabulary:
          list-mode: lax
          files: ["**/internal/link/*.go", "**/internal/inspect/*.go", "**/internal/storage/*.go", "**/internal/clock/*.go", "!$test"]
          allow: [github.com/tilewire/tilewire/internal/clock$, github.com/tilewire/tilewire/internal/storage$]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "what all parts share depends on none of them" }
        stores:
          list-mode: lax
          files: ["**/internal/storage/*/*.go", "!$test"]
          allow: [github.com/tilewire/tilewire/internal/storage$]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: "a store knows only its contract" }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - path: _test\.go
        linters: [errcheck, bodyclose, unparam]
formatters:
  enable: [gofmt, goimports]
  exclusions:
    paths: [node_modules]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
run:
  allow-parallel-runners: true
