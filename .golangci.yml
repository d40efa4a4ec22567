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
          files: ["$all", "!**/server/internal/**"]
          deny:
            - { pkg: github.com/zishang520, desc: only server/internal imports the Socket.IO modules }
        redis:
          files: ["$all", "!**/internal/broker/**"]
          deny:
            - { pkg: github.com/redis, desc: only internal/broker imports the Redis client }
        server:
          list-mode: lax
          files: ["**/server/**", "!**/examples/**"]
          allow: [github.com/tilewire/tilewire/server, github.com/tilewire/tilewire/internal/broker, github.com/tilewire/tilewire/internal/stall]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: server knows nothing of games }
        packets:
          files: ["**/packets/**", "!$test"]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: packets knows nothing of sockets or rules }
        world:
          files: ["**/world/**", "!**/examples/**", "!$test"]
          allow: [bytes, cmp, encoding/json, errors, fmt, hash/fnv, image, iter, maps, math, runtime/debug, slices, strconv, strings, sync, time]
        builtin:
          list-mode: lax
          files: ["**/internal/builtin/**", "!$test"]
          allow: [github.com/tilewire/tilewire/world]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: the built-in rules have only what a game has }
        assets:
          list-mode: lax
          files: ["**/assets/**", "!$test"]
          allow: [github.com/tilewire/tilewire/world, github.com/tilewire/tilewire/assets, net/url]
          deny:
            - { pkg: github.com/tilewire/tilewire, desc: assets only makes what world takes }
            - { pkg: net, desc: assets knows nothing of the network }
        rooms:
          files: ["**/rooms/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: rooms reaches the database through an interface }
            - { pkg: github.com/redis, desc: rooms reaches other nodes through an interface }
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
