package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/runner"
	"github.com/spf13/cobra"
)

// programFlags say what to compile and how to call it.
type programFlags struct {
	modelFlags
	pluginFlags
	shardFlags
	archives          []string
	files             []namedFile
	profiles          []string
	vmap, grad        []string
	backend           weft.Backend
	threads, calls    int
	vmapAxis, chunk   int
	noFallback, debug bool
	notes             []string // from reading the files
}

// namedFile is the value of an --input flag.
type namedFile struct{ name, path string }

// registerInputs adds the flags that decide what the program is.
func (f *programFlags) registerInputs(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags, cmd.PreRunE = false, f.checkMapping
	flags.StringArrayVar(&f.archives, "inputs", nil, "read inputs, by name, from `F.npz`, F.safetensors or F.csv")
	flags.Func("input", "read one input, as `NAME=F.npy`; it overrides --inputs", f.addFile)
	flags.StringVar(&f.signature, "signature", "", "use the signature `S` of a SavedModel (default serving_default)")
	flags.StringSliceVar(&f.fetch, "fetch", nil, "give only the results `A,B`; of a GraphDef, any tensors, as NODE[:I]")
	flags.StringVar(&f.init, "init", "", "run the target `NODE` of a GraphDef once, first")
	flags.StringSliceVar(&f.vmap, "vmap", nil, "map over an extra first axis of the inputs `A,B`; every result gains it")
	flags.IntVar(&f.vmapAxis, "vmap-axis", 0, "the extra axis of those inputs is axis `N`, from the end if negative")
	flags.Func("chunk", "map at most `N` examples at a time, to bound memory (default all)", countInto(&f.chunk))
	flags.StringSliceVar(&f.grad, "grad", nil, "give, for the inputs `A,B`, the gradients of the sum of the first result")
	f.registerShard(cmd)
}

// checkMapping refuses the flags that refine --vmap, without it.
func (f *programFlags) checkMapping(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"vmap-axis", "chunk"} {
		if cmd.Flags().Changed(name) && len(f.vmap) == 0 {
			return fmt.Errorf("--%s needs --vmap", name)
		}
	}
	return f.checkShard()
}

func (f *programFlags) register(cmd *cobra.Command) {
	f.registerInputs(cmd)
	f.calls = 1
	flags := cmd.Flags()
	flags.Func("backend", "run on `native|interp|pjrt` (default native, where it exists)", f.setBackend)
	flags.Func("threads", "use at most `N` threads (default all cores)", countInto(&f.threads))
	flags.BoolVar(&f.noFallback, "no-fallback", false, "fail if --vmap must run an op example by example")
	flags.Func("calls", "call the model `N` times and keep the last results (default 1)", countInto(&f.calls))
	f.registerPlugin(cmd)
}

func (f *programFlags) addFile(value string) error {
	name, path, _ := strings.Cut(value, "=")
	if name == "" || path == "" {
		return errors.New("want NAME=F.npy")
	}
	for _, file := range f.files {
		if file.name == name {
			return fmt.Errorf("input %q is given twice", name)
		}
	}
	f.files = append(f.files, namedFile{name, path})
	return nil
}

func (f *programFlags) setBackend(value string) error {
	for _, backend := range []weft.Backend{weft.Native, weft.Interpreter, weft.PJRT} {
		if value == backend.String() {
			f.backend = backend
			return nil
		}
	}
	return errors.New("want native, interp or pjrt")
}

func countInto(count *int) func(string) error {
	return func(value string) (err error) {
		if *count, err = strconv.Atoi(value); err != nil || *count < 1 {
			return errors.New("want a whole number, 1 or more")
		}
		return nil
	}
}

func durationInto(duration *time.Duration) func(string) error {
	return func(value string) (err error) {
		if *duration, err = time.ParseDuration(value); err != nil || *duration <= 0 {
			return errors.New("want a positive time with its unit, such as 2s or 250ms")
		}
		return nil
	}
}

// loading returns what it takes to load the model, whose initialisers keep to --backend and --threads.
func (f *programFlags) loading() modelFlags {
	options := []weft.Option{weft.WithThreads(f.threads)}
	if f.backend == weft.Interpreter {
		options = append(options, weft.WithBackend(f.backend))
	}
	config, _ := bridge.Config(options...) // The flags have been checked.
	flags := f.modelFlags
	flags.initializer = runner.Initializer(config)
	return flags
}
