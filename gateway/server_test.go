package gateway

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"
)

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	listener, err := listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	deaf, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer deaf.Close()
	conn, err := impatientListener{listener, 50 * time.Millisecond}.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for chunk, sent := make([]byte, 1<<20), 0; err == nil && sent < 256; sent++ {
		_, err = conn.Write(chunk)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("writing ended with %v", err)
	}
}
