package main

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
)

// report is what bench prints. A Duration is a number of nanoseconds in JSON.
type report struct {
	Load         time.Duration `json:"load_ns"`
	Compile      time.Duration `json:"compile_ns"`
	Run          time.Duration `json:"run_ns"`
	Runs         int           `json:"runs"`
	AllocsPerRun uint64        `json:"allocs_per_run"`
	Backend      string        `json:"backend"`
}

func newBenchCommand() *cobra.Command {
	var flags programFlags
	var asJSON bool
	duration := time.Second
	cmd := &cobra.Command{
		Use:   "bench MODEL",
		Short: "Time how long a model takes to load, compile and run",
		Long: `Time how long a model takes to load, compile and run.
After --calls untimed calls, it reports the median call, with the results' memory reused.
With --profile it then calls for as long again, and reports the time of each kernel.`,
		Example: `  weft bench model.mlir --inputs in.npz --time 2s --json
  weft bench model.onnx --inputs in.npz --profile profile.html`,
		RunE: action(func(cmd *cobra.Command, modelPath string) error {
			p, err := prepare(cmd, modelPath, &flags)
			if err != nil {
				return err
			}
			defer p.close()
			ctx := cmd.Context()
			if err := p.call(ctx, 1); err != nil { // the first warm-up, which shows its progress if it compiles
				return err
			}
			r, err := measure(flags.calls-1, duration, func() error { return p.run(ctx) })
			if err != nil {
				return err
			}
			r.Load, r.Compile, r.Backend = p.loadTime, p.compileTime(), p.backend.String()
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
	flags.registerProfile(cmd)
	return cmd
}

// minRuns is the fewest timed calls, however slow, so that the median can drop an outlier.
const minRuns = 3

// measure makes warmUps untimed calls and then times calls for the duration. It
// allocates nothing meanwhile, so every allocation that it counts is a call's.
func measure(warmUps int, duration time.Duration, call func() error) (report, error) {
	times := newSample(1 << 16)
	runtime.GC() // or the compiler's garbage is collected during the calls
	for range warmUps {
		if err := call(); err != nil {
			return report{}, err
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for start, end := time.Now(), time.Duration(0); end < duration || times.count < minRuns; {
		begin := time.Since(start)
		err := call()
		end = time.Since(start)
		if err != nil {
			return report{}, err
		}
		times.add(end - begin)
	}
	runtime.ReadMemStats(&after)
	return report{
		Run:          times.median(),
		Runs:         times.count,
		AllocsPerRun: (after.Mallocs - before.Mallocs) / uint64(times.count),
	}, nil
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
	_, err := fmt.Fprintf(w, "backend  %s\nload     %v\ncompile  %v\nrun      %v (median of %d calls, %d allocations each)\n",
		r.Backend, rounded(r.Load), rounded(r.Compile), rounded(r.Run), r.Runs, r.AllocsPerRun)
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
