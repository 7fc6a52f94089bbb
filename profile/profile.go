// Package profile measures where the time of a compiled function or model goes, kernel by kernel.
// It also prints the stages of its compilation. It does for programs that are traced in Go
// what weft bench --profile and weft inspect --ir do for model files.
package profile

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/inspect/timing"
)

// Function is a [*weft.Func] from In to Out, or a [*weft.Model].
type Function[In, Out any] interface {
	CallInto(ctx context.Context, in In, out *Out) error
	Close()
}

// Profile is the time that each kernel took in some calls. Get one from [Measure].
type Profile struct{ measured *timing.Profile }

// Measure compiles a copy of f that reads the clock around each kernel, calls it once, and then
// times calls for the duration and at least once. The calls are real: they write f's variables and
// have its effects. f itself is not slowed. A back end other than [weft.Native] is a [weft.ErrUnsupported].
func Measure[In, Out any](ctx context.Context, f Function[In, Out], in In, duration time.Duration) (*Profile, error) {
	callable, err := bridge.Callable[In, Out](f)
	if err != nil {
		return nil, err
	}
	recorder := &inspect.Recorder{Timed: true}
	timed := callable.Observed(recorder.Observe)
	defer timed.Close()
	var out Out
	measured, err := timing.Measure(recorder, duration, func() error { return timed.CallInto(ctx, in, &out) })
	if err != nil {
		return nil, err
	}
	_, measured.Backend = weft.DefaultBackend()
	return &Profile{measured}, nil
}

// Calls is the number of calls that were timed.
func (p *Profile) Calls() int { return p.measured.Calls }

// Kernel is one place in a program's schedule. Its figures are totals over all timed calls.
type Kernel struct {
	// Ops names the ops that are fused in it, and Places the Go lines or the model's nodes that
	// they come from. The costliest are first. The names are for reading, and may change between releases.
	Ops    []string
	Places []weft.Pos
	Runs   int64
	Time   time.Duration
	// FLOPs counts operations on floats, and Bytes what is read and written. Either is 0 if it is not known.
	FLOPs, Bytes float64
	// AtMost says that the kernel may stop early, and that FLOPs and Bytes are upper bounds.
	AtMost bool
}

// Kernels lists those that ran, the slowest first.
func (p *Profile) Kernels() []Kernel {
	kernels := make([]Kernel, len(p.measured.Ran))
	for i, k := range p.measured.Ran {
		runs, elapsed := k.Measured()
		kernels[i] = Kernel{slices.Clone(k.Ops), slices.Clone(k.Places), runs, elapsed, k.FLOPs * float64(runs), k.Bytes * float64(runs), k.AtMost}
	}
	return kernels
}

// WriteTable writes a line of text for each kernel, the slowest first.
func (p *Profile) WriteTable(w io.Writer) error { return p.measured.WriteTable(w, len(p.measured.Ran)) }

// WritePprof writes a file for go tool pprof.
func (p *Profile) WritePprof(w io.Writer) error { return p.measured.WritePprof(w) }

// WriteHTML writes a page with that title, which draws the fused graph and where the time goes. It needs no other file.
func (p *Profile) WriteHTML(w io.Writer, title string) error {
	titled := *p.measured
	titled.Title = title
	return titled.WriteHTML(w)
}
