//go:build unix

package server_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/server"
)

func TestListenAndServeWithTLSUntilASignal(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	certificate, file := donor.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	must(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	core, logs := observer.New(zap.InfoLevel)
	io := server.New(server.Options{Logger: zap.New(core), CertFile: file, KeyFile: file})
	io.OnConnection(func(s *server.Socket) { s.Emit("hello") })
	result := make(chan error, 1)
	go func() { result <- io.ListenAndServe("127.0.0.1:0") }()
	eventually(t, func() bool { return logs.Len() > 0 })

	url := strings.Replace(logs.All()[0].Message, "listening on https", "wss", 1)
	dialer := websocket.Dialer{TLSClientConfig: donor.Client().Transport.(*http.Transport).TLSClientConfig}
	conn, _, err := dialer.Dial(url+"/socket.io/?EIO=3&transport=websocket", nil)
	must(t, err)
	defer conn.Close()
	p := peer{conn, t}
	p.read()
	p.expect("40", `42["hello"]`)
	must(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	p.expect(closed)
	must(t, receive(t, result))
}
