package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

const (
	callTimeout  = 20 * time.Second
	maxErrorBody = 8 << 10
)

// api is the only user of the Telegram library, which has no contexts, knows
// few of today's fields, and puts the token into its errors.
type api struct {
	bot     tgbotapi.BotAPI
	client  *http.Client
	secrets *strings.Replacer
}

// request is one call of a Bot API method.
type request struct {
	method string
	params any           // a struct with JSON tags, or nil
	wait   time.Duration // time allowed on top of callTimeout

	fileName string // with file, an upload for the parameter "document"
	file     []byte
}

func newAPI(config Config) *api {
	a := &api{
		bot: tgbotapi.BotAPI{Token: config.Token},
		client: &http.Client{
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				MaxIdleConnsPerHost: 8,
				IdleConnTimeout:     time.Minute,
				// Without pings, a dead connection would look like a quiet poll.
				HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
			},
			// A redirect would hand the token to another host as the referrer.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	a.bot.SetAPIEndpoint(strings.ReplaceAll(config.APIURL, "%", "%%") + "/bot%s/%s")

	pairs := []string{config.Token, "[token]"}
	_, key, _ := strings.Cut(config.Token, ":")
	for _, secret := range []string{key, config.WebhookSecret} {
		if len(secret) >= 8 { // a shorter one would match inside ordinary words
			pairs = append(pairs, secret, "[secret]")
		}
	}
	a.secrets = strings.NewReplacer(pairs...)
	return a
}

// call decodes the method's result into result, unless that is nil. Its error
// is a *refusal, free of secrets.
func (a *api) call(ctx context.Context, req request, result any) error {
	params, err := toParams(req.params)
	if err != nil {
		return &refusal{method: req.method, code: http.StatusBadRequest, description: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout+req.wait)
	defer cancel()
	client := &exchange{ctx: ctx, client: a.client}
	bot := a.bot
	bot.Client = client

	var resp *tgbotapi.APIResponse
	if req.fileName == "" {
		resp, err = bot.MakeRequest(req.method, params)
	} else {
		file := tgbotapi.RequestFile{Name: "document", Data: tgbotapi.FileBytes{Name: req.fileName, Bytes: req.file}}
		resp, err = bot.UploadFiles(req.method, params, []tgbotapi.RequestFile{file})
	}
	if err != nil {
		return a.refusal(req.method, client, resp, err)
	}
	if result != nil && json.Unmarshal(resp.Result, result) != nil {
		return &refusal{method: req.method, code: client.status, description: "the result cannot be read"}
	}
	return nil
}

func (a *api) refusal(method string, x *exchange, resp *tgbotapi.APIResponse, err error) *refusal {
	r := &refusal{method: method, code: x.status, description: cmp.Or(x.foreign.Message, http.StatusText(x.status))}
	if apiErr, ok := errors.AsType[*tgbotapi.Error](err); ok {
		if resp.ErrorCode != 0 { // the library leaves it out of an upload's error
			r.code = resp.ErrorCode
		}
		if apiErr.Message != "" {
			r.description = apiErr.Message
		}
		r.retryAfter = time.Duration(apiErr.RetryAfter) * time.Second
		if apiErr.MigrateToChatID != 0 {
			r.movedTo = strconv.FormatInt(apiErr.MigrateToChatID, 10)
		}
	} else if urlErr, ok := errors.AsType[*url.Error](err); ok {
		r.description = urlErr.Err.Error()
	} else if x.status == http.StatusOK {
		r.code, r.description = 0, "the answer was cut short, or is not the Bot API's"
	}
	r.description = a.secrets.Replace(r.description)
	return r
}

// exchange is the library's HTTP client for one call. It adds the context, and
// keeps what the library drops from an answer that is not Telegram's own.
type exchange struct {
	ctx     context.Context
	client  *http.Client
	status  int
	foreign struct {
		Message string `json:"message"`
	}
}

func (x *exchange) Do(r *http.Request) (*http.Response, error) {
	resp, err := x.client.Do(r.WithContext(x.ctx))
	if err != nil {
		return nil, err
	}
	if x.status = resp.StatusCode; x.status != http.StatusOK {
		// The status is enough to go on, if the body is short or not JSON.
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
		_ = resp.Body.Close()
		_ = json.Unmarshal(body, &x.foreign)
		resp.Body = io.NopCloser(bytes.NewReader(body))
	}
	return resp, nil
}

// toParams turns a struct into form values: strings as they are, the rest as JSON.
func toParams(v any) (tgbotapi.Params, error) {
	var fields map[string]json.RawMessage
	data, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if err != nil {
		return nil, fmt.Errorf("encode the parameters: %w", err)
	}
	params := tgbotapi.Params{}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		params[name] = text
	}
	return params, nil
}
