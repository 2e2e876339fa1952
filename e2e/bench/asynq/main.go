// Asynq is the peer in the delivery benchmark. It has a module of its own, so that the
// product does not depend on asynq.
//
//	asynq REDIS_URL rate|latency N PAYLOAD
//
// It prints the tasks a second that 64 producers get through, from the first Enqueue
// until the last is done, or the median milliseconds from Enqueue to the handler.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hibiken/asynq"
)

const (
	producers = 64
	poll      = 10 * time.Millisecond
)

func main() {
	connection, err := asynq.ParseRedisURI(os.Args[1])
	check(err)
	n, err := strconv.Atoi(os.Args[3])
	check(err)

	handled := make(chan time.Time, n)
	server := asynq.NewServer(connection, asynq.Config{Concurrency: producers, TaskCheckInterval: poll, LogLevel: asynq.ErrorLevel})
	check(server.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error {
		handled <- time.Now()
		return nil
	})))
	defer server.Shutdown()
	client := asynq.NewClient(connection)
	enqueue := func() {
		_, err := client.Enqueue(asynq.NewTask("message", []byte(os.Args[4])))
		check(err)
	}

	if os.Args[2] == "rate" {
		fmt.Println(rate(n, enqueue, handled))
	} else {
		fmt.Println(latency(n, enqueue, handled))
	}
}

// rate stops the clock at the last handler, and so spares asynq the last acknowledgements.
func rate(n int, enqueue func(), handled <-chan time.Time) float64 {
	var next atomic.Int64
	began := time.Now()
	for range producers {
		go func() {
			for next.Add(1) <= int64(n) {
				enqueue()
			}
		}()
	}
	for range n {
		<-handled
	}
	return float64(n) / time.Since(began).Seconds()
}

func latency(n int, enqueue func(), handled <-chan time.Time) float64 {
	took := make([]time.Duration, n)
	for i := range took {
		time.Sleep(rand.N(2 * poll)) // or each task would come just after a poll, and wait out all of it
		began := time.Now()
		enqueue()
		took[i] = (<-handled).Sub(began)
	}
	slices.Sort(took)
	return took[n/2].Seconds() * 1000
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
