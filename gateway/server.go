package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// What a slow client can take. The API gives a body less.
const (
	headerLimit    = 10 * time.Second
	requestLimit   = 30 * time.Second
	writeLimit     = 30 * time.Second
	idleLimit      = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

func newServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: headerLimit, ReadTimeout: requestLimit, IdleTimeout: idleLimit,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// impatientListener drops a client that stops reading. The server's own
// WriteTimeout counts from the request, and so would end every wait and stream.
type impatientListener struct {
	net.Listener

	limit time.Duration
}

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(halfCloser); ok {
		return impatientConn{tcp, l.limit}, err
	}
	return conn, err
}

// halfCloser lets the server finish an early refusal before it hangs up.
type halfCloser interface {
	net.Conn
	CloseWrite() error
}

type impatientConn struct {
	halfCloser

	limit time.Duration
}

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.limit)); err != nil {
		return 0, err
	}
	return c.halfCloser.Write(p)
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w; is another gateway running? Stop it, or set COORD_LISTEN to a free address", address, cause.Err)
	}
	return listener, err
}
