package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// cipherSuite is one of TLS 1.3. Go cannot be told which of those to use, and picks this one on a processor with AES.
const cipherSuite = tls.TLS_AES_128_GCM_SHA256

// tlsFlags makes a certificate, and returns the flags with which every server takes it.
// It must be called before this process first speaks TLS, which is when Go reads whom to trust.
var tlsFlags = sync.OnceValue(func() []string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().AddDate(0, 0, 1), NotBefore: time.Now().Add(-time.Hour)}
	write := func(name, kind string, content []byte) string {
		file := filepath.Join(scratch, name)
		check(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return file
	}
	certificateFile := write("certificate.pem", "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)))
	keyFile := write("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
	check(os.Setenv("SSL_CERT_FILE", certificateFile))
	return []string{"--tls-cert", certificateFile, "--tls-key", keyFile}
})

// scheme is that of a server that has these arguments.
func scheme(args []string) string {
	if slices.Contains(args, "--tls-cert") {
		return "https"
	}
	return "http"
}

// checkCipher refuses a server that would encrypt in another way than the rest.
func checkCipher(connection *tls.ConnectionState) error {
	if connection == nil || connection.CipherSuite == cipherSuite {
		return nil
	}
	return fmt.Errorf("it chose %s with %s, and the servers are compared on %s",
		tls.VersionName(connection.Version), tls.CipherSuiteName(connection.CipherSuite), tls.CipherSuiteName(cipherSuite))
}
