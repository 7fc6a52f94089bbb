package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
)

// report is what bench prints. A Duration is a number of nanoseconds in JSON.
type report struct {
	Load         time.Duration `json:"load_ns"`
	Compile      time.Duration `json:"compile_ns"`
	Run          time.Duration `json:"run_ns"`
	Runs         int           `json:"runs"`
	AllocsPerRun uint64        `json:"allocs_per_run"`
	Backend      string        `json:"backend"`
	Mean         time.Duration `json:"mean_ns"`
	Slowest      time.Duration `json:"slowest_ns"`
	// Compilations counts all that Compile is the time of. The other two are the part that fell in timed calls.
	Compilations      int           `json:"compilations"`
	TimedCompilations int           `json:"timed_compilations"`
	TimedCompile      time.Duration `json:"timed_compile_ns"`
}

func newBenchCommand() *cobra.Command {
	var flags programFlags
	var vary varyFlags
	var asJSON bool
	duration := time.Second
	cmd := &cobra.Command{
		Use:   "bench MODEL",
		Short: "Time how long a model takes to load, compile and run",
		Long: `Time how long a model takes to load, compile and run.
After --calls untimed calls, it reports the median call, with the results' memory reused.
With --vary or --fresh each call has other inputs, which shows how often the model is compiled.
With --profile it then calls for as long again, and reports the time of each kernel.`,
		Example: `  weft bench model.mlir --inputs in.npz --time 2s --json
  weft bench model.onnx --inputs in.npz --vary length=16..128 --fresh input_ids
  weft bench model.onnx --inputs in.npz --profile profile.html`,
		RunE: action(func(cmd *cobra.Command, modelPath string) error {
			p, err := prepare(cmd, modelPath, &flags)
			if err != nil {
				return err
			}
			defer p.close()
			v, err := vary.variation(p.source.Inputs(), p.in)
			if err != nil {
				return err
			}
			r, err := p.bench(cmd.Context(), v, flags.calls, duration)
			if err != nil {
				return err
			}
			table := cmd.OutOrStdout()
			if asJSON {
				err, table = json.NewEncoder(table).Encode(r), cmd.ErrOrStderr()
			} else {
				err = r.print(table)
			}
			if err != nil || len(flags.profiles) == 0 {
				return err
			}
			fmt.Fprintln(table)
			return p.profile(cmd, modelPath, &flags, duration, table)
		}),
	}
	flags.register(cmd)
	cmd.Flags().Func("time", "keep calling for this `duration` (default 1s)", durationInto(&duration))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, with times in nanoseconds")
	cmd.Flags().Lookup("calls").Usage = "make `N` untimed calls first (default 1)"
	vary.register(cmd)
	flags.registerProfile(cmd)
	return cmd
}

// bench makes some untimed calls, the first with the inputs as they were given, and then times calls. v may be nil.
func (p *program) bench(ctx context.Context, v *variation, warmUps int, duration time.Duration) (report, error) {
	if err := p.call(ctx, 1); err != nil { // which shows its progress if it compiles
		return report{}, err
	}
	var change func() error
	call := func() error { return p.run(ctx) }
	if v != nil {
		change = func() error {
			arrays, err := v.next()
			if err == nil {
				p.give(ir.Each(arrays, bridge.Tensor))
			}
			return err
		}
	}
	runtime.GC() // or the compiler's garbage is collected during the calls
	for range warmUps - 1 {
		if change != nil {
			if err := change(); err != nil {
				return report{}, err
			}
		}
		if err := call(); err != nil {
			return report{}, err
		}
	}
	untimed, untimedTook := p.compilations()
	r, err := measure(duration, change, call)
	r.Load, r.Backend = p.loadTime, p.backend.String()
	r.Compilations, r.Compile = p.compilations()
	r.TimedCompilations, r.TimedCompile = r.Compilations-untimed, r.Compile-untimedTook
	return r, err
}

// minRuns is the fewest timed calls, however slow, so that the median can drop an outlier.
const minRuns = 3

// measure times calls for the duration. Unless change is nil it runs before each, and is in no figure.
// measure itself allocates nothing meanwhile, so every allocation that it counts is a call's.
func measure(duration time.Duration, change, call func() error) (r report, _ error) {
	times := newSample(1 << 16)
	var stats runtime.MemStats
	mallocs := func() uint64 {
		runtime.ReadMemStats(&stats)
		return stats.Mallocs
	}
	var total time.Duration
	uncounted := mallocs()
	for start, end := time.Now(), time.Duration(0); end < duration || times.count < minRuns; {
		if change != nil {
			before := mallocs()
			if err := change(); err != nil {
				return report{}, err
			}
			uncounted += mallocs() - before
		}
		begin := time.Since(start)
		err := call()
		end = time.Since(start)
		if err != nil {
			return report{}, err
		}
		times.add(end - begin)
		total, r.Slowest = total+end-begin, max(r.Slowest, end-begin)
	}
	r.AllocsPerRun = (mallocs() - uncounted) / uint64(times.count)
	r.Run, r.Runs, r.Mean = times.median(), times.count, total/time.Duration(times.count)
	return r, nil
}

// sample keeps evenly spaced members of a series of any length, in fixed memory.
type sample struct {
	kept          []time.Duration
	count, stride int // stride is a power of two
}

// newSample returns a sample that keeps up to size members, an even number.
func newSample(size int) *sample { return &sample{kept: make([]time.Duration, 0, size), stride: 1} }

func (s *sample) add(d time.Duration) {
	if s.count&(s.stride-1) == 0 {
		if len(s.kept) == cap(s.kept) {
			half := s.kept[:len(s.kept)/2]
			for i := range half {
				half[i] = s.kept[2*i]
			}
			s.kept, s.stride = half, 2*s.stride
		}
		s.kept = append(s.kept, d)
	}
	s.count++
}

func (s *sample) median() time.Duration {
	sorted := slices.Sorted(slices.Values(s.kept))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (r report) print(w io.Writer) error {
	_, err := fmt.Fprintf(w, `backend  %s
load     %v
compile  %v
run      %v (median of %d calls, %d allocations each)
mean     %v (the slowest call took %v)
programs %d compiled, %d of them in timed calls, for %v
`, r.Backend, rounded(r.Load), rounded(r.Compile), rounded(r.Run), r.Runs, r.AllocsPerRun,
		rounded(r.Mean), rounded(r.Slowest), r.Compilations, r.TimedCompilations, rounded(r.TimedCompile))
	return err
}

// rounded keeps three significant digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
