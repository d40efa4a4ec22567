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
  mkdir -p .tools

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
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
  have valkey-server || install_valkey
}

install_packages() {
  have apt-get || fail "install these and put them on PATH: $*"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@"
}

# Valkey gets a folder of its own, since conda-forge's package has a redis-server that would hide the real one.
install_valkey() {
  local home=$PWD/.tools/valkey
  mkdir -p .tools/bin
  if have micromamba; then
    micromamba create --quiet --yes --prefix "$home" --channel conda-forge valkey-server
    ln -sf "$home/bin/valkey-server" .tools/bin/
  elif grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
    # Debian 12 has it only in backports. This unpacks it, and leaves the system's sources as they are.
    mkdir -p "$home/lists/partial"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm-backports main" >"$home/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$home/lists" -o "Dir::Cache=$home")
    (cd "$home" && "${apt[@]}" update && "${apt[@]}" download valkey-server valkey-tools && for deb in *.deb; do dpkg -x "$deb" .; done)
    ln -sf "$home/usr/bin/valkey-server" .tools/bin/
  else
    install_packages valkey-server
  fi
}
