# The programs that the tests run, and how to get them. test/run and bench/install read this file.

golangci_lint_version=2.12.2
apidiff_version=v0.0.0-20261211212107-2c960c75c82f
export PATH=$PWD/.tools/bin:$PWD/.tools/conda/bin:$PATH:/usr/sbin
for folder in /usr/lib/postgresql/*/bin; do PATH+=:$folder; done

have() { command -v "$1" >/dev/null; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

install_apidiff() {
  [[ $(go version -m .tools/bin/apidiff 2>&1) == *"$apidiff_version"* ]] ||
    GOBIN=$PWD/.tools/bin go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"
}

install_tools() {
  have go || fail "Go is missing: see https://go.dev/dl/"
  have node && have npm && node -e 'process.exit(import.meta.dirname ? 0 : 1)' --input-type=module ||
    fail "Node.js 20.11 or later, with npm, is missing: see https://nodejs.org/"
  mkdir -p .tools/bin

  if have micromamba && ! { have golangci-lint && have docker-compose; }; then
    micromamba create --quiet --yes --prefix "$PWD/.tools/conda" --channel conda-forge \
      "golangci-lint=$golangci_lint_version" docker-compose
  fi
  have golangci-lint ||
    GOBIN=$PWD/.tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_lint_version"
  install_apidiff

  local missing=() pair
  # A program, and its Debian package. The race detector needs a C compiler.
  for pair in cc:gcc openssl:openssl initdb:postgresql pgbouncer:pgbouncer redis-server:redis-server haproxy:haproxy docker-compose:docker-compose \
    buildah:buildah newuidmap:uidmap ip:iproute2 busybox:busybox-static tini:tini "${CHROMIUM:-chromium}:chromium"; do
    have "${pair%:*}" || missing+=("${pair##*:}")
  done
  /usr/bin/python3 -c 'import requests, socketio, websocket' 2>/dev/null || missing+=(python3-socketio python3-websocket python3-requests)
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
  have valkey-server || install_valkey
  have nginx || unpack_packages nginx "" nginx nginx-light # which of the two has the program depends on the release
  have caddy || unpack_packages caddy "" caddy
  have traefik || install_traefik
}

install_packages() {
  have apt-get || fail "install these and put them on PATH: $*"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@"
}

# unpack_packages PROGRAM SOURCE PACKAGE... takes a program from Debian's packages without installing them, which would
# start a service. SOURCE is a line of sources.list, or empty for the system's sources, which stay as they are.
unpack_packages() {
  local program=$1 source=$2 home=$PWD/.tools/$1
  shift 2
  have apt-get || fail "install $program and put it on PATH"
  mkdir -p "$home/lists/partial"
  local apt=(apt-get -qq -o "Dir::State::Lists=$home/lists" -o "Dir::Cache=$home")
  if [[ $source ]]; then
    echo "$source" >"$home/sources.list"
    apt+=(-o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=-)
  fi
  (cd "$home" && "${apt[@]}" update && "${apt[@]}" download "$@" && for deb in *.deb; do dpkg -x "$deb" .; done)
  ln -sf "$home"/usr/*bin/"$program" .tools/bin/
}

# from_conda gives a program a folder of its own: Valkey's package has a redis-server that would hide the real one.
from_conda() {
  micromamba create --quiet --yes --prefix "$PWD/.tools/$1" --channel conda-forge "$1"
  ln -sf "$PWD/.tools/$1/bin/$1" .tools/bin/
}

install_valkey() {
  if have micromamba; then
    from_conda valkey-server
  elif grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then # Debian 12 has it only in backports
    unpack_packages valkey-server "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm-backports main" \
      valkey-server valkey-tools
  else
    install_packages valkey-server
  fi
}

# Debian has no Traefik. Without it, all tests run, and its own fail.
install_traefik() {
  if have micromamba; then
    from_conda traefik
  else
    echo "$0: traefik is missing, so its tests will fail: put it or micromamba on PATH" >&2
  fi
}
