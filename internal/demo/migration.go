package demo

import (
	"context"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/client"
)

// story is one telling. Only play's goroutine draws on the screen.
type story struct {
	stage

	project project
	job     *job
}

func (s *story) play(ctx context.Context) (result Result, err error) {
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
	if err := s.converse(ctx); err != nil {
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
func (s *story) converse(ctx context.Context) error {
	s.screen.heading("On " + owner + "'s phone")
	for first := true; ; first = false {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
		if first {
			s.screen.hint("Reply to the card: approved, or denied and why. Or ask a question, try “approved but back it up first”, " +
				"or press a button by its number. Ctrl-D leaves.")
		}
		line, ok := s.nextLine(ctx, s.job.done)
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

// awaitEffect waits for the last line to reach the gateway, and then the job.
func (s *story) awaitEffect(ctx context.Context) (decided bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := s.awaitReceipt(ctx); err != nil {
		return false, err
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
	return s.showChat(ctx)
}

func (s *story) conclude(result Result) {
	s.screen.heading("The migration " + howOften(result.Runs))
	s.screen.table(tableFile, result.After)
	s.screen.prose("To get cards on your own phone: coord setup telegram, or coord setup slack.")
}

func howOften(runs int) string {
	switch runs {
	case 0:
		return "did not run"
	case 1:
		return "ran once"
	}
	return fmt.Sprintf("ran %d times", runs)
}
