# The programs that the tests run, and how to get them. test/run reads this file.

golangci_lint_version=2.12.2
apidiff_version=v0.0.0-20261211212107-2c960c75c82f
export PATH=$PWD/.tools/bin:$PWD/.tools/conda/bin:$PATH:/usr/sbin
for folder in /usr/lib/postgresql/*/bin; do PATH+=:$folder; done

have() { command -v "$1" >/dev/null; }

fail() {
  echo "test/run: $*" >&2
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
  for pair in cc:gcc initdb:postgresql redis-server:redis-server haproxy:haproxy docker-compose:docker-compose \
    "${CHROMIUM:-chromium}:chromium"; do
    have "${pair%:*}" || missing+=("${pair##*:}")
  done
  ((${#missing[@]})) || return 0
  have apt-get || fail "install these and put them on PATH: ${missing[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}
