package main

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/weft/weft/internal/base/pretty"
)

const (
	patience     = 500 * time.Millisecond // work that ends sooner shows nothing
	redrawPeriod = 100 * time.Millisecond
)

// progress shows what slow work is doing, on one line that it then erases. A nil one shows nothing.
type progress struct {
	screen io.Writer
	width  int

	mu    sync.Mutex
	timer *time.Timer // nil while there is no work
	bar   *progressbar.ProgressBar
	doing string
	shown bool
}

type progressKey struct{}

// withProgress has announce draw on w, if that is a terminal.
func withProgress(ctx context.Context, w io.Writer) context.Context {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return ctx
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	return context.WithValue(ctx, progressKey{}, &progress{screen: w, width: width})
}

// announce says what is being done, until endProgress.
func announce(ctx context.Context, doing string) {
	p, _ := ctx.Value(progressKey{}).(*progress)
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil { // work that has been left behind
		return
	}
	const spinnerAndTime = 16
	text := []rune(pretty.Text(doing))
	p.doing = string(text[:min(len(text), max(p.width-spinnerAndTime, 0))]) // a line that wraps cannot be erased
	if p.timer == nil {
		p.bar = progressbar.NewOptions(-1, progressbar.OptionSetWriter(p.screen), progressbar.OptionSetSpinnerChangeInterval(0))
		p.timer = time.AfterFunc(patience, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.bar.Describe(p.doing) // which draws
		p.shown = true
		p.timer.Reset(redrawPeriod)
	}
}

// endProgress erases the line, so that something else may be printed.
func endProgress(ctx context.Context) {
	p, _ := ctx.Value(progressKey{}).(*progress)
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.shown {
		_ = p.bar.Clear() // there is nowhere to report that a terminal has gone
	}
	p.timer, p.shown = nil, false
}
