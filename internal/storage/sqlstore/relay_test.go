package sqlstore

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// relay is the line between a store and its server.
type relay struct {
	net.Listener
	port  atomic.Int64 // of the server that new connections go to
	trips atomic.Int64 // the messages after which the client waits for the server
	speed atomic.Int64 // bytes a second; 0 has no limit
	// A connection goes silent for good when era changes, or before a message that holds cutAt.
	era   atomic.Int64
	cutAt atomic.Pointer[string]
}

// startRelayed opens the store as a listed node, behind a relay.
func (d *database) startRelayed() (*Store, *relay) {
	r := &relay{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	r.port.Store(int64(d.port))
	ended := make(chan struct{})
	var all sync.WaitGroup
	d.Cleanup(func() { r.Close(); close(ended); all.Wait() })
	all.Go(func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			all.Go(func() { r.serve(client, ended) })
		}
	})
	return d.listed(must(OpenPostgres(d.Context(), urlAt(r.Addr(), d.name), d.log))), r
}

func (r *relay) serve(client net.Conn, ended chan struct{}) {
	defer client.Close()
	server, err := net.Dial("unix", socketOf(int(r.port.Load())))
	if err != nil {
		return
	}
	defer server.Close()
	era := r.era.Load()
	var cut atomic.Bool
	isSilent := func() bool { return cut.Load() || r.era.Load() != era }
	forward := func(to net.Conn, data []byte) {
		for chunk := range slices.Chunk(data, 16<<10) {
			if speed := r.speed.Load(); speed > 0 {
				time.Sleep(time.Duration(len(chunk)) * time.Second / time.Duration(speed))
			}
			if !isSilent() {
				to.Write(chunk)
			}
		}
	}
	closed := make(chan struct{}, 2)
	go func() {
		for buffer := make([]byte, 16<<10); ; {
			n, err := server.Read(buffer)
			if forward(client, buffer[:n]); err != nil {
				closed <- struct{}{}
				return
			}
		}
	}()
	go func() {
		for typeLength := 0; ; typeLength = 1 { // the first message has no type
			message, err := readMessage(client, typeLength)
			if err != nil {
				closed <- struct{}{}
				return
			}
			if at := r.cutAt.Load(); at != nil && bytes.Contains(message, []byte(*at)) && r.cutAt.CompareAndSwap(at, nil) {
				cut.Store(true)
			}
			if kind := message[0]; kind == 'S' || kind == 'Q' || kind == 'H' { // Sync, Query and Flush
				r.trips.Add(1)
			}
			forward(server, message)
		}
	}()
	select {
	case <-closed:
		if isSilent() { // so the other end does not hear of it
			<-ended
		}
	case <-ended:
	}
}

func readMessage(from io.Reader, typeLength int) ([]byte, error) {
	head := make([]byte, typeLength+4)
	if _, err := io.ReadFull(from, head); err != nil {
		return nil, err
	}
	message := slices.Concat(head, make([]byte, binary.BigEndian.Uint32(head[typeLength:])-4))
	_, err := io.ReadFull(from, message[len(head):])
	return message, err
}
