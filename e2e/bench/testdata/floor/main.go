// Floor is the least that a server could do: one durable write to a request, and a
// long poll that such a write answers. Its arguments are an address, and a file or the
// URL of a Redis.
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	bolt "go.etcd.io/bbolt"
)

func main() {
	open := onFile
	if strings.HasPrefix(os.Args[2], "redis://") {
		open = onRedis
	}
	var (
		write    = open(os.Args[2])
		channels sync.Map
		waiting  atomic.Int64
	)
	answered := func(r *http.Request) chan struct{} {
		c, _ := channels.LoadOrStore(r.PathValue("id"), make(chan struct{}))
		return c.(chan struct{})
	}
	store := func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		check(err)
		write(body)
	}
	http.HandleFunc("/write", store)
	http.HandleFunc("/answer/{id}", func(w http.ResponseWriter, r *http.Request) {
		store(w, r)
		close(answered(r))
	})
	http.HandleFunc("/wait/{id}", func(_ http.ResponseWriter, r *http.Request) {
		waiting.Add(1)
		select {
		case <-answered(r):
		case <-r.Context().Done():
		}
	})
	http.HandleFunc("/waiting", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, waiting.Load()) })
	listener, err := net.Listen("tcp", os.Args[1])
	check(err)
	log.Print("listening")
	check(http.Serve(listener, nil))
}

func onRedis(url string) func([]byte) {
	options, err := redis.ParseURL(url)
	check(err)
	options.PoolSize = 64 // so that all the senders can share one sync
	client := redis.NewClient(options)
	return func(body []byte) {
		check(client.XAdd(context.Background(), &redis.XAddArgs{Stream: "floor", Values: []any{"body", body}}).Err())
	}
}

// onFile commits together all that arrived during the last commit.
func onFile(path string) func([]byte) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{FreelistType: bolt.FreelistMapType})
	check(err)
	type request struct {
		body []byte
		done chan struct{}
	}
	queue := make(chan request, 1024)
	go func() {
		for first := range queue {
			group := []request{first}
			for len(queue) > 0 {
				group = append(group, <-queue)
			}
			check(db.Update(func(tx *bolt.Tx) error {
				bucket, err := tx.CreateBucketIfNotExists([]byte("floor"))
				check(err)
				for _, r := range group {
					n, _ := bucket.NextSequence()
					check(bucket.Put(binary.BigEndian.AppendUint64(nil, n), r.body))
				}
				return nil
			}))
			for _, r := range group {
				close(r.done)
			}
		}
	}()
	return func(body []byte) {
		r := request{body, make(chan struct{})}
		queue <- r
		<-r.done
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
