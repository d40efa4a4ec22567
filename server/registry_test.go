package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tilewire/tilewire/server"
)

// enter asks for a namespace, and returns "in" or the refusal.
func (p peer) enter(name string) string {
	p.t.Helper()
	p.send("40" + name + ",")
	answer := p.read()
	if strings.HasPrefix(answer, "40"+name+",") {
		return "in"
	}
	return strings.TrimPrefix(answer, "44"+name+",")
}

// tables lets clients make namespaces, and reports each that is made or deleted.
func (s *site) tables() <-chan string {
	steps := make(chan string, 1000)
	s.OfMatching(func(name string) bool { return strings.HasPrefix(name, "/t") }, func(n *server.Namespace) {
		steps <- "made " + n.Name()
		n.OnDelete(func() { steps <- "deleted " + n.Name() })
	})
	return steps
}

func drain(steps <-chan string) string {
	synctest.Wait()
	var all []string
	for len(steps) > 0 {
		all = append(all, <-steps)
	}
	return strings.Join(all, ", ")
}

const (
	invalidNamespace  = `{"message":"Invalid namespace"}`
	tooManyNamespaces = `{"message":"too many namespaces","data":null}`
)

func TestNamespacesByPattern(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.Of("/t-before")
		steps := s.tables()
		s.Of("/t-after")
		s.Of("/other")
		a, b := s.join(), s.join()
		for _, name := range []string{"/t1", "/t-before", "/t-after", "/other"} {
			equal(t, a.enter(name)+b.enter(name), "inin")
		}
		equal(t, a.enter("/x"), invalidNamespace)
		equal(t, a.enter("/t"+strings.Repeat("x", 199)), invalidNamespace)
		equal(t, drain(steps), "made /t1, made /t-after")

		old := s.open("EIO=3")
		old.read()
		old.expect("40")
		old.send("40/t%zz#é?a=b,")
		old.expect("40/t%zz#é,")
	})
}

func TestClientsCannotMakeNamespacesWithoutBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{Limits: server.Limits{Namespaces: 3}})
		steps, p := s.tables(), s.join()
		equal(t, p.enter("/t1")+p.enter("/t2")+p.enter("/t3"), "ininin")
		equal(t, p.enter("/t4"), tooManyNamespaces)
		p.send("41/t3,", "41/t2,", "41/t1,")
		equal(t, drain(steps), "made /t1, made /t2, made /t3")
		equal(t, p.enter("/t3")+p.enter("/t4"), "inin")
		equal(t, drain(steps), "deleted /t2, made /t4")
		equal(t, s.Stats().Refusals["Namespaces"], 1)
	})
}

func TestOneConnectionCannotHoldEveryNamespace(t *testing.T) {
	s := start(t, server.Options{})
	s.tables()
	p := s.join()
	for n := range 99 {
		equal(t, p.enter(fmt.Sprint("/t", n)), "in")
	}
	equal(t, p.enter("/t99"), tooManyNamespaces)
	equal(t, s.join().enter("/t99"), "in")
}

func TestAPanicInASetUpLetsNobodyIn(t *testing.T) {
	s := start(t, server.Options{}).echo()
	s.OfMatching(func(string) bool { return true }, func(*server.Namespace) { panic("before its middleware") })
	s.Of("/named")
	p := s.join()
	for _, name := range []string{"/new", "/new", "/named", "/named"} {
		equal(t, p.enter(name), `{"message":"internal error","data":null}`)
	}
	p.alive()
}

func TestDeletingANamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{}).echo()
		steps, p, late := s.tables(), s.join(), s.join()
		s.Of("/named")
		equal(t, p.enter("/t1")+p.enter("/named"), "inin")
		synctest.Wait() // for the connection handlers

		release := make(chan bool)
		s.Of("/named").Authenticate(func(context.Context, *server.Socket) error { <-release; return nil })
		s.Of("/named").OnConnection(func(*server.Socket) { t.Error("a socket connected to a deleted namespace") })
		late.send("40/named,")
		synctest.Wait()
		for _, name := range []string{"t1", "/named", "/named", "/"} {
			s.DeleteNamespace(name)
		}
		close(release)
		p.expect("41/t1,", "41/named,")
		equal(t, late.read()[:9], "40/named,")
		late.expect("41/named,")

		equal(t, p.enter("/named"), invalidNamespace)
		equal(t, p.enter("/t1"), "in")
		equal(t, drain(steps), "made /t1, deleted /t1, made /t1")
		s.join().alive()
	})
}

func TestAConnectErrorsData(t *testing.T) {
	s := start(t, server.Options{})
	s.Use(func(socket *server.Socket) error {
		data := map[string]any{"key": []byte{255}, "list": []int(nil)}
		if socket.Query().Has("unsendable") {
			data["channel"] = make(chan int)
		}
		return errors.Join(&server.ConnectError{Message: "no", Data: data})
	})
	for query, want := range map[string]string{
		"EIO=4":            `44{"message":"no","data":{"key":"/w==","list":[]}}`,
		"EIO=3":            `44{"key":"/w==","list":[]}`,
		"EIO=4&unsendable": `44{"message":"no","data":null}`,
	} {
		p := s.open(query)
		p.read()
		p.send("40")
		p.expect(want)
	}
	equal(t, s.logged("data of connect_error"), true)
}
