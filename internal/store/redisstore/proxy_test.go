package redisstore_test

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy passes connections on to Redis, and can spoil one commit.
type proxy struct {
	addr string
	// fault, if set, gets the next script in place of the server. The client's
	// connection is cut when it returns.
	fault atomic.Pointer[func(script []byte)]
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func startProxy(t *testing.T, listener net.Listener, target string) *proxy {
	p := &proxy{addr: listener.Addr().String()}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.serve(client, target) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	return p
}

func (p *proxy) serve(client net.Conn, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()

	buffer := make([]byte, 64<<10) // a small command arrives in one read
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if bytes.Contains(buffer[:n], []byte("evalsha")) {
			if fault := p.fault.Swap(nil); fault != nil {
				(*fault)(buffer[:n])
				return
			}
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// deliver sends a captured script to Redis and returns its answer.
func deliver(addr string, script []byte) string {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	if _, err := conn.Write(script); err != nil {
		return err.Error()
	}
	answer := make([]byte, 1024)
	n, _ := conn.Read(answer)
	return string(answer[:n])
}
