// Package timing turns the times of kernels into a table, a pprof file and a page.
package timing

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/inspect"
)

// Profile is the time that each kernel took in some calls.
type Profile struct {
	Title, Backend string
	Calls          int
	Elapsed        time.Duration // of all calls, with the readings of the clock
	Programs       []*inspect.Program
	// Ran lists the kernels that ran, the slowest first, and InKernels is their total time.
	Ran       []*inspect.Kernel
	InKernels time.Duration
}

// Measure makes a first call, which may compile, and then times calls for the duration and at
// least once. They must run code that a Timed recorder observes.
func Measure(r *inspect.Recorder, duration time.Duration, call func() error) (*Profile, error) {
	if err := call(); err != nil {
		return nil, err
	}
	if len(r.Programs()) == 0 {
		return nil, fault.New(fault.ErrUnsupported, "only the native back end has kernels to profile")
	}
	r.Reset()
	p := new(Profile)
	for start := time.Now(); p.Calls == 0 || p.Elapsed < duration; p.Calls, p.Elapsed = p.Calls+1, time.Since(start) {
		if err := call(); err != nil {
			return nil, err
		}
	}
	p.Programs = r.Programs()
	for _, program := range p.Programs {
		for _, k := range program.Kernels {
			if runs, elapsed := k.Measured(); runs > 0 {
				p.Ran, p.InKernels = append(p.Ran, k), p.InKernels+elapsed
			}
		}
	}
	slices.SortStableFunc(p.Ran, func(a, b *inspect.Kernel) int { return cmp.Compare(p.timeOf(b), p.timeOf(a)) })
	return p, nil
}

// timeOf is the nanoseconds that a kernel takes in the mean call.
func (p *Profile) timeOf(k *inspect.Kernel) float64 {
	_, elapsed := k.Measured()
	return float64(elapsed) / float64(p.Calls)
}

func (p *Profile) runsOf(k *inspect.Kernel) float64 {
	runs, _ := k.Measured()
	return float64(runs) / float64(p.Calls)
}

func (p *Profile) shareOf(k *inspect.Kernel) float64 {
	_, elapsed := k.Measured()
	return 100 * float64(elapsed) / float64(max(p.InKernels, 1))
}

// rate spells the billions a second of what each run does.
func (p *Profile) rate(k *inspect.Kernel, each float64) string {
	if each == 0 || p.timeOf(k) == 0 {
		return "-"
	}
	figure := pretty.Figure(each * p.runsOf(k) / p.timeOf(k))
	if k.AtMost {
		return "≤" + figure
	}
	return figure
}

// WriteTable lists at most that many of the slowest kernels, and sums up the rest.
func (p *Profile) WriteTable(w io.Writer, most int) error {
	out, calls := bufio.NewWriter(w), float64(p.Calls)
	fmt.Fprintf(out, "%s of %s each, with %s in %s\n", pretty.Count(p.Calls, "profiled call"), pretty.Nanoseconds(float64(p.Elapsed)/calls),
		pretty.Nanoseconds(float64(p.InKernels)/calls), pretty.Count(len(p.Ran), "kernel"))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(share, time, runs, flops, bytes string, texts ...string) {
		fmt.Fprintf(table, "%6s  %8s  %6s  %7s  %6s  %s\n", share, time, runs, flops, bytes, strings.TrimRight(strings.Join(texts, "\t"), "\t"))
	}
	row("share", "time", "runs", "GFLOP/s", "GB/s", "kernel", "result", "source")
	var restShare, restTime float64
	for i, k := range p.Ran {
		if i >= most {
			restShare, restTime = restShare+p.shareOf(k), restTime+p.timeOf(k)
			continue
		}
		runs := strings.TrimSuffix(strconv.FormatFloat(p.runsOf(k), 'f', 1, 64), ".0")
		row(fmt.Sprintf("%.1f%%", p.shareOf(k)), pretty.Nanoseconds(p.timeOf(k)), runs, p.rate(k, k.FLOPs), p.rate(k, k.Bytes),
			fmt.Sprintf("#%d %s", k.ID, k.Name()), cmp.Or(k.Result, "-"), cmp.Or(k.Source(), "-"))
	}
	if len(p.Ran) > most {
		row(fmt.Sprintf("%.1f%%", restShare), pretty.Nanoseconds(restTime), "", "", "", fmt.Sprintf("%d more", len(p.Ran)-most))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}
