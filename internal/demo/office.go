package demo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/coordigent/coordigent/client"
)

// The pace of an office, in beats.
const (
	talkEvery     = 9
	askAgainAfter = 20
)

// office is the served demo's agents. They take turns, and reach the gateway only
// through its API, each with a token of its own.
type office struct {
	home, projects string
	admin          *client.Client
	actors         map[string]*actor // by address
	beats, talks   int
}

// open fills every page: some history, and a request from each role that makes one.
func (o *office) open(ctx context.Context) error {
	for _, rule := range accessRules {
		if _, err := o.admin.SetAccess(ctx, rule); err != nil {
			return fmt.Errorf("cannot set the demo's access rules: %w", err)
		}
	}
	o.actors = map[string]*actor{}
	for _, r := range roles {
		a, err := hire(ctx, o.admin, r, filepath.Join(o.projects, r.address()))
		if err != nil {
			return fmt.Errorf("cannot start the demo's agent %s: %w", r.address(), err)
		}
		o.actors[r.address()] = a
	}
	_, createErr := o.admin.CreateTask(ctx, smokeTask)
	_, runErr := o.admin.RunTask(ctx, smokeTask.Name)
	_, scanErr := o.admin.Scan(ctx)
	errs := []error{createErr, runErr, scanErr}
	for range openingTalks {
		errs = append(errs, o.talk(ctx))
	}
	errs = append(errs, o.turns(ctx)...)
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("cannot set the demo's scene: %w", err)
	}
	return nil
}

// advance plays one beat. A refusal is no failure: the visitor may remove an
// agent, or close a way between namespaces, and the rest go on.
func (o *office) advance(ctx context.Context) error {
	o.beats++
	errs := o.turns(ctx)
	if o.beats%talkEvery == 0 {
		errs = append(errs, o.talk(ctx)) // last, so that it is seen waiting
	}
	return errors.Join(slices.DeleteFunc(errs, refused)...)
}

func refused(err error) bool {
	_, answered := errors.AsType[*client.Error](err)
	return answered && !errors.Is(err, client.ErrUnavailable)
}

func (o *office) turns(ctx context.Context) (errs []error) {
	for _, r := range roles {
		errs = append(errs, o.actors[r.address()].turn(ctx))
	}
	return errs
}

// talk starts the next exchange whose sender is free to, and whose recipient has
// room for it.
func (o *office) talk(ctx context.Context) error {
	for range exchanges {
		e := exchanges[o.talks%len(exchanges)]
		o.talks++
		from, fromErr := o.admin.Agent(ctx, o.actors[e.from].id)
		to, toErr := o.admin.Agent(ctx, o.actors[e.to].id)
		if err := errors.Join(fromErr, toErr); err != nil {
			return err
		}
		if from.State == "working" && !from.Paused && to.State != "ended" && to.Waiting < maxUnread {
			return o.actors[e.from].begin(ctx, e)
		}
	}
	return nil
}
