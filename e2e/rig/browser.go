package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Browser is a tab of a real Chromium, with an empty profile, that can reach only
// loopback. The test fails if a page throws or breaks its content security policy.
type Browser struct {
	tb  testing.TB
	tab context.Context
}

// NewBrowser starts Chromium, which ends with the test.
func NewBrowser(tb testing.TB) *Browser {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Program(tb, "chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")),
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
	)
	process, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tab, closeTab := chromedp.NewContext(process)
	watched := make(chan struct{})
	if err := chromedp.Do(tab); err != nil {
		closeTab()
		stop()
		tb.Fatalf("starting Chromium: %v", err)
	}
	console := chromedp.Console(tab)
	go func() {
		defer close(watched)
		for m, err := range console {
			if err == nil && (m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy")) {
				tb.Errorf("the browser's console says: %s", m.Text)
			}
		}
	}()
	tb.Cleanup(func() {
		closeTab()
		stop()
		<-watched
	})
	return &Browser{tb, tab}
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.tab, Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.tb.Fatalf("%s: %v", what, err)
	}
	return result
}

// Open goes to a page, and returns once it has loaded.
func (b *Browser) Open(url string) {
	b.tb.Helper()
	run(b, "opening a page", chromedp.Navigate(url))
}

// Eval returns the value of a JavaScript expression, as text.
func (b *Browser) Eval(expression string) string {
	b.tb.Helper()
	return run(b, expression, chromedp.Evaluate[string]("String("+expression+")"))
}

// Await waits until a JavaScript expression is true, across page loads.
func (b *Browser) Await(expression string) {
	b.tb.Helper()
	held := false
	defer func() {
		if !held {
			page, _ := chromedp.Run(b.tab, chromedp.Evaluate[string]("document.body.innerText"))
			b.tb.Logf("the page shows:\n%s", page)
		}
	}()
	Until(b.tb, expression, func() bool {
		held, _ = chromedp.Run(b.tab, chromedp.Evaluate[bool]("Boolean("+expression+")")) // it fails between two pages
		return held
	})
}

// Shows waits until the page shows all of words.
func (b *Browser) Shows(words ...string) {
	b.tb.Helper()
	b.Await(fmt.Sprintf("%s.every(w => document.body.innerText.includes(w))", Must(json.Marshal(words))(b.tb)))
}

// Type types into the element that a CSS selector names.
func (b *Browser) Type(selector, text string) {
	b.tb.Helper()
	run(b, "typing in "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Press presses keys in whatever has the focus.
func (b *Browser) Press(keys string) {
	b.tb.Helper()
	run(b, "pressing keys", chromedp.KeyEvent(keys))
}

// Submit clicks what leads to another page, once the page lets it, and returns when
// that has loaded.
func (b *Browser) Submit(selector string) {
	b.tb.Helper()
	b.Await(fmt.Sprintf("document.querySelector(%q)?.closest('[data-settling]') === null", selector))
	b.Eval("window.left = true")
	run(b, "clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
	b.Await("!window.left && document.readyState === 'complete'")
}

// Emulate sets the window's size in pixels, and its colour scheme: light or dark.
func (b *Browser) Emulate(width, height int64, scheme string) {
	b.tb.Helper()
	run(b, "resizing", chromedp.EmulateViewport(width, height))
	Must(chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))(b.tb)
}

// Screenshot keeps a picture of the whole page among the test's artifacts.
func (b *Browser) Screenshot(name string) {
	b.tb.Helper()
	if err := os.WriteFile(filepath.Join(b.tb.ArtifactDir(), name+".png"), run(b, "a screenshot", chromedp.FullScreenshot(100)), 0o644); err != nil {
		b.tb.Fatal(err)
	}
}
