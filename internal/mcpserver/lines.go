package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessage is the most bytes in one message, as in the gateway's API.
	maxMessage = 1 << 20
	// drainLimit is how long calls under way get to finish once the input has ended.
	drainLimit = 2 * time.Second
)

// lines is the stdio transport: one JSON-RPC message to a line. Unlike the SDK's,
// it knows when a result has been written, outlives a line that it cannot read,
// and answers what was asked just before the input ended. It takes no batches.
type lines struct {
	in       io.Reader
	incoming chan jsonrpc.Message // closed when the input ends
	answered chan struct{}        // a hint that open has shrunk
	closed   chan struct{}
	close    func()

	writing sync.Mutex
	out     io.Writer

	mu   sync.Mutex
	open map[jsonrpc.ID]*openCall
}

// openCall is a request that has no answer yet.
type openCall struct {
	// extra is all that the SDK passes on to a handler to tell requests apart.
	extra    *mcp.RequestExtra
	receipts []receipt
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{
		in: in, out: out, open: map[jsonrpc.ID]*openCall{},
		incoming: make(chan jsonrpc.Message), answered: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	go l.scan() // a read of stdin cannot be interrupted, so this may outlive Close
	return l, nil
}

func (l *lines) SessionID() string { return "" }

func (l *lines) Close() error {
	l.close()
	return nil
}

func (l *lines) scan() {
	defer close(l.incoming)
	reader := bufio.NewReaderSize(l.in, maxMessage+len("\r\n"))
	for err := error(nil); err == nil; {
		var line []byte
		if line, err = reader.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull) {
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
			l.refuse(jsonrpc.CodeInvalidRequest, "the message is over the limit of 1 MiB; send less")
		} else if message, ok := l.decode(line); ok {
			select {
			case l.incoming <- message:
			case <-l.closed:
				return
			}
		}
	}
}

func (l *lines) decode(line []byte) (jsonrpc.Message, bool) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\xef\xbb\xbf")))
	if len(line) == 0 {
		return nil, false
	}
	if !json.Valid(line) {
		l.refuse(jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC 2.0 message on each line")
		return nil, false
	}
	message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
	if err != nil {
		l.refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message; send one on each line, and no batches")
		return nil, false
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && !l.admit(request) {
		l.refuse(jsonrpc.CodeInvalidRequest, "a request with that id is under way; give each its own")
		return nil, false
	}
	return message, true
}

func (l *lines) admit(request *jsonrpc.Request) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[request.ID] != nil {
		return false
	}
	c := &openCall{extra: new(mcp.RequestExtra)}
	request.Extra, l.open[request.ID] = c.extra, c
	return true
}

// refuse answers a line that has no id to answer by.
func (l *lines) refuse(code int, why string) {
	_ = l.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, why)) // it fails only if the client has gone
}

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-l.incoming:
		if ok {
			return message, nil
		}
		l.drain()
	case <-l.closed:
	}
	return nil, io.EOF
}

// drain holds back the end of the input, at which the SDK cancels every call.
func (l *lines) drain() {
	for limit := time.After(drainLimit); ; {
		l.mu.Lock()
		left := len(l.open)
		l.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-l.answered:
		case <-limit:
			return
		case <-l.closed:
			return
		}
	}
}

func (l *lines) expect(req *mcp.CallToolRequest, r receipt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.open {
		if c.extra == req.Extra {
			c.receipts = append(c.receipts, r)
		}
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	var receipts []receipt
	if response, ok := message.(*jsonrpc.Response); ok {
		receipts = l.retire(response)
		defer func() {
			select {
			case l.answered <- struct{}{}:
			default:
			}
		}()
	}
	return writeThenRecord(receipts, func() error { return l.writeLine(data) })
}

// retire frees a request's id, and returns the receipts that its result earns.
func (l *lines) retire(response *jsonrpc.Response) []receipt {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.open[response.ID]
	delete(l.open, response.ID)
	if c == nil || response.Error != nil {
		return nil
	}
	return c.receipts
}

func (l *lines) writeLine(data []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(data, '\n'))
	return err
}
