# The runtime image needs wget, for the health check.
ARG BUILD_IMAGE=golang:1.26-alpine
ARG RUNTIME_IMAGE=alpine:3.22

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# The package to build: tilewire itself, or a game's own main.
ARG MAIN=./cmd/tilewire
ARG CGO_ENABLED=0
ARG GOFLAGS="-trimpath -ldflags=-s"
RUN go build -o /out/server "${MAIN}" && mkdir /out/data

FROM ${RUNTIME_IMAGE}
COPY --from=build /out/server /usr/local/bin/server
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
# The program reads $PORT at its start, and takes 3000 without it.
ENV TILEWIRE_LISTEN=:\$PORT TILEWIRE_DATA=/data
EXPOSE 3000
# Not /readyz: a node outlives an outage of its database, and a restart would only drop its players.
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD wget -q -O /dev/null "http://127.0.0.1:${PORT:-3000}/healthz"
ENTRYPOINT ["/usr/local/bin/server"]
CMD ["serve"]
