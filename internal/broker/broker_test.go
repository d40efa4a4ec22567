package broker

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/broker/redistest"
)

func TestOneServerThroughARestart(t *testing.T) {
	t.Parallel()
	for _, program := range []string{redistest.Redis, redistest.Valkey} {
		t.Run(program, func(t *testing.T) {
			server := redistest.Start(t, program)
			ada, bob := join(t, server.URL()+"/1"+patient, "ada"), join(t, server.URL()+patient+"&protocol=3", "bob")
			ada.deliver(bob, 3*maxBatch)
			for from, to := range map[*peer]*peer{ada: bob, bob: ada} {
				if heard, unheard := from.outcome(from.next(to.channel)), from.outcome(from.next("nobody")); heard != (outcome{}) || unheard != (outcome{unheard: true}) {
					t.Errorf("with a subscriber: %v; without: %v", heard, unheard)
				}
			}
			ada.through(bob, "a restart", func() {
				server.Kill()
				bob.failure()
				time.Sleep(300 * time.Millisecond) // for the library to see many dials fail
				server.Restart()
			})
		})
	}
}

func TestSilentLine(t *testing.T) {
	t.Parallel()
	line := redistest.StartLine(t, redistest.Start(t, redistest.Redis))
	ada, bob := join(t, line.URL, "ada"), join(t, line.URL, "bob")
	ada.through(bob, "the start", func() {})
	ada.through(bob, "a silence", func() {
		line.Silence()
		bob.failure()
		line.Restore()
	})
}

func TestQuietSubscriptionIsKeptByPings(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, redistest.Redis)
	ada := join(t, server.URL()+patient, "ada")
	server.Await("cmdstat_ping:calls=", "info", "commandstats")
	ada.deliver(ada, 1)
	ada.Close(t.Context())
	if len(ada.states) != 1 {
		t.Errorf("the subscription went through %v", ada.states)
	}
}

func TestTLSAndSocketFile(t *testing.T) {
	t.Parallel()
	folder, err := os.MkdirTemp("", "redis") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	certificate, _ := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	keys, socket, port := filepath.Join(folder, "keys.pem"), filepath.Join(folder, "socket"), redistest.FreePort()
	os.WriteFile(keys, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600)
	redistest.Start(t, redistest.Redis, "unixsocket "+socket, "tls-port "+port, "tls-cert-file "+keys, "tls-key-file "+keys, "tls-auth-clients no")

	secure := "rediss://:" + redistest.Password + "@127.0.0.1:" + port + patient
	ada, bob := join(t, secure+"&skip_verify=true", "ada"), join(t, "unix://:"+redistest.Password+"@"+socket+patient, "bob")
	ada.deliver(bob, 10)
	bob.deliver(ada, 10)
	if err := start(t, Config{URL: secure, Channel: "eve"}).failure(); !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate gave %v", err)
	}
}

func TestRefusalIsAnErrorWithNoPassword(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, redistest.Redis)
	noLogin := redistest.Start(t, redistest.Redis, `rename-command auth ""`, `rename-command hello ""`)
	for want, url := range map[string]string{"WRONGPASS": "redis://:hush@" + server.Addr, "unknown command": noLogin.URL()} {
		ada := start(t, Config{URL: url + patient, Channel: "ada"})
		if o, err := ada.outcome(ada.next("nobody")), ada.failure(); o.unheard || !strings.Contains(fmt.Sprint(o.err), want) || !strings.Contains(err.Error(), want) {
			t.Errorf("publishing gave %v and subscribing %v, want %s", o, err, want)
		}
	}
}

func TestWildcardTakesItsPrefixLiterally(t *testing.T) {
	t.Parallel()
	url := redistest.Start(t, redistest.Redis).URL() + patient
	prefixes := []string{"a#", "ab#", "a*#", "a?#", "a[b]#", `a\b#`}
	var peers []*peer
	for _, prefix := range prefixes {
		peers = append(peers, join(t, url, prefix))
	}
	for _, round := range []string{"first", "last"} {
		for _, prefix := range prefixes {
			peers[0].Publish(note{prefix + "/#", round + prefix})
		}
	}
	for _, p := range peers {
		p.until(p.channel+" has only its own", func() bool { return slices.Equal(p.received, []string{"first" + p.channel, "last" + p.channel}) })
	}
}

func TestWhatWaitsIsBounded(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, redistest.Redis)
	ada := join(t, server.URL()+patient, "ada")
	huge := strings.Repeat("x", ada.config.MaxWaitingBytes+1)
	ada.Publish(note{"ada", huge})
	if o := ada.outcome(huge); !errors.Is(o.err, errFull) {
		t.Errorf("too many bytes gave %v", o)
	}

	server.Do("client", "pause", 60_000, "write")
	ada.next("ada")
	server.Await("blocked_clients:1", "info", "clients")
	for range ada.config.MaxWaiting {
		ada.next("ada")
	}
	if o := ada.outcome(ada.next("ada")); !errors.Is(o.err, errFull) {
		t.Errorf("too many messages gave %v", o)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	ada.Close(ctx) // must not wait for Redis
	if o := ada.outcome("2"); o.err == nil || len(ada.outcomes) != ada.sent+1 {
		t.Errorf("%d of %d have an outcome, and one that waited has %v", len(ada.outcomes), ada.sent+1, o)
	}
}

func TestCloseSendsWhatWaits(t *testing.T) {
	t.Parallel()
	url := redistest.Start(t, redistest.Redis).URL() + patient
	bob, ada := join(t, url, "bob"), start(t, Config{URL: url, Channel: "ada"})
	for range 2000 {
		ada.next("bob")
	}
	if err := ada.Close(t.Context()); err != nil {
		t.Error(err)
	}
	bob.until("all have arrived", func() bool { return len(bob.received) == 2000 })
	if o := ada.outcome(ada.next("bob")); !errors.Is(o.err, errClosed) {
		t.Errorf("after Close: %v", o)
	}
}

func TestSentinel(t *testing.T) {
	t.Parallel()
	for program, crash := range map[string]bool{redistest.Redis: true, redistest.Valkey: false} {
		t.Run(fmt.Sprintf("%s, crash=%v", program, crash), func(t *testing.T) {
			t.Parallel()
			sentinel := redistest.StartSentinel(t, program)
			ada, bob := join(t, sentinel.URL(), "ada"), join(t, sentinel.URL(), "bob")
			ada.through(bob, "the start", func() {})
			ada.through(bob, "a failover", func() {
				sentinel.Failover(crash)
				sentinel.Replica.Await("[ada 1 bob 1]", "pubsub", "numsub", "ada", "bob")
			})

			lost := start(t, Config{URL: strings.Replace(sentinel.URL(), "/game", "/other", 1), Channel: "eve"})
			if err := lost.failure(); !strings.Contains(err.Error(), `no sentinel knows a master named "other"`) {
				t.Errorf("an unknown master gave %v", err)
			}
		})
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	for _, program := range []string{redistest.Redis, redistest.Valkey} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			cluster := redistest.StartCluster(t, program)
			t.Run("each shard carries its own channels", func(t *testing.T) { testSpread(t, cluster) })
			t.Run("a stalled shard holds up no other", func(t *testing.T) { testStalledShard(t, cluster) })
			t.Run("a plain URL stays classic", func(t *testing.T) { testPlainURLs(t, cluster) })

			url := cluster.URL()
			ada, bob := join(t, url, "ada"), join(t, url, cluster.ChannelOn(1, "bob"))
			// The braces make the slot depend only on what is between them.
			everyone := "{" + cluster.ChannelOn(0, "all") + "}#"
			speaker, audience := join(t, url, everyone), join(t, url, everyone)
			follow := func(what string, fault func()) {
				ada.through(bob, what, func() {
					speaker.through(audience, what+" (classic)", fault)
					cluster.Masters[0].Await(bob.channel+" 1", "pubsub", "shardnumsub", bob.channel)
				})
			}
			follow("a migration", func() { cluster.Migrate(bob.channel, cluster.Masters[1], cluster.Masters[0]) })
			cluster.Replica.Await(cluster.Masters[0].Do("cluster", "keyslot", bob.channel), "cluster", "nodes")
			follow("a planned failover", func() { cluster.Failover(false) })
			follow("a crash", func() { cluster.Failover(true) })
		})
	}
}

func testSpread(t *testing.T, cluster *redistest.Cluster) {
	ada := join(t, cluster.URL()+patient, "ada")
	for shard := range cluster.Masters {
		ada.deliver(join(t, cluster.URL()+patient, cluster.ChannelOn(shard, "node")), 100*(shard+1))
	}
	for shard, master := range cluster.Masters {
		if stats := master.Do("info", "commandstats"); !strings.Contains(stats, fmt.Sprintf("cmdstat_spublish:calls=%d,", 100*(shard+1))) {
			t.Errorf("shard %d ran:\n%s", shard, stats)
		}
	}
	if o := ada.outcome(ada.next("nobody")); !o.unheard {
		t.Errorf("without a subscriber: %v", o)
	}
}

func testStalledShard(t *testing.T, cluster *redistest.Cluster) {
	ada, bob := join(t, cluster.URL()+patient, cluster.ChannelOn(2, "ada")), join(t, cluster.URL()+patient, cluster.ChannelOn(1, "bob"))
	cluster.Masters[2].Do("client", "pause", 60_000, "write")
	defer cluster.Masters[2].Do("client", "unpause")
	ada.next(ada.channel)
	cluster.Masters[2].Await("blocked_clients:1", "info", "clients")
	ada.deliver(bob, 100)
}

func testPlainURLs(t *testing.T, cluster *redistest.Cluster) {
	ada, bob := join(t, cluster.Masters[0].URL()+patient, "ada"), join(t, cluster.Masters[1].URL()+patient, "bob")
	ada.deliver(bob, 10)
	if o := ada.outcome(ada.next("bob")); o != (outcome{}) {
		t.Errorf("with the subscriber on another server: %v", o)
	}
	everyone := join(t, cluster.URL()+patient, "all#")
	ada.deliver(everyone, 10)
	everyone.deliver(bob, 10)
}
