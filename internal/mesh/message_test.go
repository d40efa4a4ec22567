package mesh

import (
	"context"
	"encoding/hex"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/link"
)

// version1 returns the stored messages, which are from a node "x".
func version1(t testing.TB) (messages [][]byte) {
	text, err := os.ReadFile("testdata/version1.txt")
	if err != nil {
		t.Fatal(err)
	}
	for paragraph := range strings.SplitSeq(string(text), "\n\n") {
		message, err := hex.DecodeString(regexp.MustCompile(`#.*|\s`).ReplaceAllString(paragraph, ""))
		if err != nil {
			t.Fatal(err)
		} else if len(message) > 0 {
			messages = append(messages, message)
		}
	}
	return messages
}

// header starts a message from node "x".
func header(version, number int) writer { return writer{}.int(version).text("x").int(number) }

// frameFields are those of a frame for the first link that a node makes.
func frameFields(data string) writer { return writer{}.int(1).flag(false).int(0).int(0).text(data) }

func TestVersion1IsStillRead(t *testing.T) {
	run(t, func(t *testing.T, a, _, _ *node) {
		first, second := a.dial("x"), a.dial("x")
		go func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			answer, err := a.Ask(ctx, "x", nil)
			expect(t, "the answer", []any{string(answer), err}, "[ok <nil>]")
		}()
		synctest.Wait()
		for _, message := range version1(t) {
			a.hear(message)
		}
		l := a.attached.all()[0]
		expect(t, "its link", []any{l.Claim, drain(l), l.Ending()}, []any{claim, "[1:add:3: 2:go::too-fast]", link.Left})
		expect(t, "our first link", first.got.all(), "[whole:all+own@7 more dismissed:kicked]")
		expect(t, "our second", second.got.all(), "[dismissed:lost]")
		expect(t, "our answer, in version 1", hex.EncodeToString(a.sent.all()[3]), "01016104"+"090c040a"+hex.EncodeToString([]byte("a hears hi")))
		expect(t, "logged", a.Logged(), 0)
	})
}

func TestUnknownRecordsAndFieldsAreSkipped(t *testing.T) {
	run(t, func(t *testing.T, a, _, _ *node) {
		c := a.dial("x")
		a.hear(header(Version, 1).int(99).text("a new kind").int(recordFrame).bytes(frameFields("known").text("a new field")))
		expect(t, "the client, and the log", []any{c.got.all(), a.Logged()}, "[[known] 0]")
	})
}

func TestANewerVersionIsNotReadAndIsLoggedOnce(t *testing.T) {
	run(t, func(t *testing.T, a, b, _ *node) {
		c, other := a.dial("x"), connect(a, b)
		for number := 1; number <= 20; number++ {
			a.hear(header(Version+1, number).int(recordFrame).bytes(frameFields("misread")))
			pass(2 * period)
		}
		expect(t, "the client, which must not wait for ever", c.got.all(), "[dismissed:lost]")
		expect(t, "a client of another node", other.got.all(), "[]")
		expect(t, "logged", a.Logged("too new", "peer:x"), 1)
	})
}

func TestAMessageThatCannotBeReadEndsItsSendersLinks(t *testing.T) {
	frame := header(Version, 1).int(recordFrame)
	for name, message := range map[string]writer{
		"no number":               writer{}.int(Version).text("x"),
		"a short record":          slices.Clone(frame).int(100),
		"too few fields":          slices.Clone(frame).bytes(writer{}.int(1)),
		"a missing shared record": slices.Clone(frame).bytes(writer{}.int(1).flag(false).int(0).int(1).text("rest")),
	} {
		run(t, func(t *testing.T, a, _, _ *node) {
			c := a.dial("x")
			a.hear(message)
			expect(t, name, []any{c.got.all(), a.Logged("cannot be read")}, "[[dismissed:lost] 1]")
		})
	}
}

func TestAMessageWithNoSenderEndsNothing(t *testing.T) {
	run(t, func(t *testing.T, a, _, _ *node) {
		c := a.dial("x")
		a.hear([]byte("hello"))
		expect(t, "the client, and the log", []any{c.got.all(), a.Logged("not from a tilewire node")}, "[[] 1]")
	})
}

func FuzzMessage(f *testing.F) {
	for _, message := range version1(f) {
		message[len(header(1, 1))-1] = 1 // its number, so that it follows no gap
		f.Add(message)
		f.Add(message[:len(message)-1])
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		run(t, func(t *testing.T, a, _, _ *node) {
			a.dial("x")
			a.hear(message)
			a.mu.Lock()
			defer a.mu.Unlock()
			for id, n := range a.remotes {
				if a.Logged("cannot be read", "peer:"+id+"]") > 0 && !n.isIdle() {
					t.Error("a link outlived a message that cannot be read")
				}
			}
		})
	})
}
