package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/home"
)

var errNoToken = errors.New("no token was given")

// saveTokens gets the platform's secrets, and writes them to config.env once the
// platform has accepted them all.
func (s *setup) saveTokens(ctx context.Context) error {
	var missing []setupSecret
	for _, secret := range s.platform.secrets {
		if origin := s.env.Origins[secret.setting]; origin != "" {
			s.say("using %s from %s", secret.setting, origin)
		} else {
			missing = append(missing, secret)
		}
	}
	// A gateway may have its bot from settings that this shell cannot see.
	var optional bool
	if len(missing) == len(s.platform.secrets) {
		_, health, err := s.probe(ctx)
		optional = err == nil && s.serves(health)
	}
	if optional {
		s.guide("The running gateway has a %s bot. Give no token to go on with that one.", platformTitle(s.platform.name))
	} else if len(missing) > 0 {
		s.explain()
	}

	typed := map[string]string{}
	err := s.askFor(ctx, missing, typed)
	if optional && len(typed) == 0 && errors.Is(err, errNoToken) {
		return nil
	}
	for err == nil {
		refusal := s.checkTokens(ctx, typed)
		if refusal == nil {
			return s.save(typed)
		}
		if err, missing = refusal, s.replaceable(refusal, typed); len(missing) > 0 {
			s.say("%v", refusal)
			err = s.askFor(ctx, missing, typed)
		}
	}
	if errors.Is(err, errNoToken) && s.prompter.onTerminal() || ctx.Err() != nil {
		err = gate.ErrInterrupted
	}
	return fmt.Errorf("%w; nothing was saved", err)
}

func (s *setup) explain() {
	if manifest := s.platform.manifest; manifest != "" && s.json {
		s.guide("%s", manifest)
	} else if manifest != "" {
		s.print("%s", manifest)
	}
	s.guide("%s\n", s.platform.steps)
}

func (s *setup) askFor(ctx context.Context, secrets []setupSecret, typed map[string]string) error {
	for _, secret := range secrets {
		answer, err := s.prompter.ask(ctx, secret.label+", hidden as you paste it: ", true)
		if errors.Is(err, io.EOF) || err == nil && answer == "" {
			return fmt.Errorf("%w for %s", errNoToken, secret.setting)
		} else if err != nil {
			return err
		}
		typed[secret.setting] = strings.Trim(strings.TrimPrefix(answer, secret.setting+"="), `"'`)
	}
	return nil
}

// replaceable returns the refused secrets for which to ask again. One in the
// environment would override its replacement, and a pipe has had its turn.
func (s *setup) replaceable(refusal error, typed map[string]string) []setupSecret {
	return slices.DeleteFunc(slices.Clone(s.platform.secrets), func(secret setupSecret) bool {
		_, asked := typed[secret.setting]
		return !secret.blames(refusal.Error()) || s.env.Origins[secret.setting] == home.Environment || asked && !s.prompter.onTerminal()
	})
}

func (s *setup) checkTokens(ctx context.Context, typed map[string]string) error {
	settings, err := gateway.LoadSettings(ctx, s.withSettings(typed).environ, "")
	if err != nil && strings.Contains(err.Error(), "\n") {
		return settingsError(err)
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, botPatience)
	defer cancel()
	checks := s.platform.alone(settings).CheckBots(ctx)
	var problems []error
	for _, check := range checks {
		if isProblem(check) {
			problems = append(problems, errors.New(describeCheck(check)))
		}
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	if len(checks) == 0 {
		return errNoToken
	}
	s.bot = checks[0].Text
	s.say("%s", s.bot)
	for _, check := range checks {
		// With a webhook of our own, one being there is no news.
		if check.Level == levelWarning && (s.platform.name != "telegram" || settings.TelegramWebhookSecret == "") {
			s.say("warning: %s", describeCheck(check))
		}
	}
	return nil
}

func describeCheck(check client.Check) string {
	return strings.TrimSuffix(strings.TrimSuffix(check.Text+"; "+check.Fix, "; "), ".")
}

// save writes what was typed, and the platform's settings that only this shell
// has, so that coord serve finds them in any other.
func (s *setup) save(values map[string]string) error {
	prefix := home.Prefix + strings.ToUpper(s.platform.name) + "_"
	called := s.env.Values[prefix+"WEBHOOK_SECRET"]+s.env.Values[prefix+"SIGNING_SECRET"]+values[prefix+"SIGNING_SECRET"] != ""
	for name, origin := range s.env.Origins {
		if origin == home.Environment && (strings.HasPrefix(name, prefix) || called && name == "COORD_PUBLIC_URL") {
			values[name] = s.env.Values[name]
		}
	}
	if err := s.env.Dir.Save(values); err != nil {
		return err
	}
	s.say("saved in %s", s.env.Dir.Path(home.ConfigFile))
	return nil
}
