package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/inprocess"
	"github.com/coordigent/coordigent/internal/timers"
)

// story is one telling. Only play's goroutine draws on the screen.
type story struct {
	screen  *screen
	project project
	gateway *inprocess.Gateway
	phone   *phone
	job     *job
}

func (s *story) play(ctx context.Context, lines <-chan string) (result Result, err error) {
	result.Simulated = true
	if result.Before, _, err = s.project.state(); err != nil {
		return result, err
	}
	s.screen.heading("Coordigent demo")
	s.screen.prose("The chat is simulated: this terminal is " + owner + "'s phone, and nothing leaves this machine. " +
		"The gateway, the Telegram adapter and the migration are real.")
	s.screen.heading("A nightly job wants to drop a column that has data in it")
	s.screen.table(tableFile, result.Before)
	s.screen.prose("It asks first, and waits:")
	s.screen.shell(fmt.Sprintf("$ coord gate --title %q -- sh %s", title, scriptFile))

	if s.job, err = startJob(ctx, s.gateway.Client, s.project); err != nil {
		return result, err
	}
	defer func() {
		s.job.withdraw()
		<-s.job.done
	}()
	if err := s.converse(ctx, lines); err != nil {
		return result, err
	}
	s.job.withdraw()
	<-s.job.done
	if s.job.err != nil {
		return result, s.job.err
	}
	if err := s.catchUp(ctx); err != nil {
		return result, err
	}
	result.Approval, result.Card = s.job.ended, s.phone.card().Text
	if result.After, result.Runs, err = s.project.state(); err != nil {
		return result, err
	}
	s.conclude(result)
	return result, nil
}

// converse types one line at a time, each once the bot has dealt with all before
// it, until the job or the input ends.
func (s *story) converse(ctx context.Context, lines <-chan string) error {
	s.screen.heading("On " + owner + "'s phone")
	for first := true; ; first = false {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
		if first {
			s.screen.hint("Reply to the card: approved, or denied and why. Or ask a question, try “approved but back it up first”, " +
				"or press a button by its number. Ctrl-D leaves.")
		}
		line, ok := s.nextLine(ctx, lines)
		if !ok {
			s.screen.prose("No decision came, so the job withdraws its request.")
			return nil
		}
		s.phone.enter(line)
		if decided, err := s.awaitEffect(ctx); err != nil || decided {
			return err
		}
	}
}

func (s *story) nextLine(ctx context.Context, lines <-chan string) (line string, ok bool) {
	for ok = true; ok && line == ""; {
		s.screen.prompt()
		select {
		case line, ok = <-lines:
		case <-ctx.Done():
			ok = false
		case <-s.job.done:
			ok = false
		}
		s.screen.answered(line, ok)
	}
	return line, ok
}

// awaitEffect waits for the last line to reach the gateway, and then the job.
func (s *story) awaitEffect(ctx context.Context) (decided bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := until(ctx, func() bool { return s.phone.telegram.Unacknowledged() == 0 }); err != nil {
		return false, fmt.Errorf("the gateway did not take the reply: %w", err)
	}
	approval, err := s.gateway.Client.Approval(ctx, s.job.request.ID)
	if err != nil {
		return false, err
	}
	if approval.Status != client.Pending {
		<-s.job.done
		return true, nil
	}
	thread, err := s.gateway.Client.Thread(ctx, approval.ThreadID, client.Page{})
	if err != nil {
		return false, err
	}
	unread := func(m client.Message) bool {
		return m.Kind == "text" && m.FromKind == "person" && !s.job.output.contains(m.Text)
	}
	if err := until(ctx, func() bool { return s.job.hasEnded() || !slices.ContainsFunc(thread.Messages, unread) }); err != nil {
		return false, fmt.Errorf("the job did not read the reply: %w", err)
	}
	return false, nil
}

// catchUp shows what the job has written, and all that the bot has to say.
func (s *story) catchUp(ctx context.Context) error {
	if text := s.job.output.take(); text != "" {
		s.screen.prose("The job:")
		s.screen.shell(text)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := s.gateway.Flush(ctx); err != nil {
		return fmt.Errorf("the bot's posts did not reach the simulated chat: %w", err)
	}
	s.phone.refresh()
	return nil
}

func (s *story) conclude(result Result) {
	switch result.Runs {
	case 0:
		s.screen.heading("The migration did not run")
	case 1:
		s.screen.heading("The migration ran once")
	default:
		s.screen.heading(fmt.Sprintf("The migration ran %d times", result.Runs))
	}
	s.screen.table(tableFile, result.After)
	s.screen.prose("To get cards on your own phone: coord setup telegram, or coord setup slack.")
}

func until(ctx context.Context, holds func() bool) error {
	for !holds() {
		if !timers.Sleep(ctx, 10*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}
