package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/tensorflow/tfcompile"
	"github.com/weft/weft/internal/run/manifest"
)

// buildFlags say what to compile ahead of time, and what to write.
type buildFlags struct {
	programFlags
	shapeFlags
	output      aot.Config
	configPath  string
	variables   []string
	listFetches bool
}

func newBuildCommand() *cobra.Command {
	var flags buildFlags
	cmd := &cobra.Command{
		Use:   "build MODEL -o DIR",
		Short: "Compile a model ahead of time, to a Go package or a C object",
		Long: `Compile a model to a Go package, or to a C header and object, that needs no compiler at run time.
Shapes that the model leaves open come from --dim, --shape, --inputs or --config.`,
		Example: `  weft build model.onnx --package mnist -o ./mnist
  weft build model.onnx --dim batch=1,8 --lang c -o ./mnist
  weft build model.onnx --dim batch=1..256 --dim length=1..512 -o ./encoder
  weft build graph.pb --config graph.config.pbtxt -o ./graph`,
		RunE: action(func(cmd *cobra.Command, modelPath string) error {
			if flags.listFetches {
				return flags.printFetches(cmd, modelPath)
			}
			var p *aot.Program
			var notes []string
			err := interruptible(cmd.Context(), func() (err error) {
				announce(cmd.Context(), "loading "+modelPath)
				p, notes, err = flags.program(cmd.Context(), modelPath)
				return err
			})
			if err != nil {
				return err
			}
			flags.output.OnFallback = flags.onFallback(func(cause error) { notes = append(notes, cause.Error()) })
			flags.output.OnProgress = func(doing string) { announce(cmd.Context(), doing) }
			var write func() error
			err = interruptible(cmd.Context(), func() (err error) {
				write, err = aot.Compile(cmd.Context(), p, flags.output)
				return err
			})
			if err == nil {
				err = write()
			}
			endProgress(cmd.Context())
			if err != nil {
				return err
			}
			slices.Sort(notes) // each size has said the same
			printNotes(cmd, slices.Compact(notes))
			return nil
		}),
	}
	flags.register(cmd)
	return cmd
}

func (f *buildFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.output.Dir, "output", "o", "", "write to the folder `DIR`")
	flags.Func("lang", "write `go|c` (default go)", f.setLanguage)
	flags.StringVar(&f.output.Package, "package", "", "the Go package's `NAME`, or the prefix of C names (default DIR's)")
	flags.StringVar(&f.output.Type, "type", "", "the Go type's `NAME` (default Model)")
	flags.StringSliceVar(&f.output.Targets, "target", nil, "build for each `OS/ARCH[/LEVEL]` (default "+aot.DefaultGoTargets+"; for C, "+aot.DefaultCTargets+")")
	flags.Func("shape", "give an input's shape, as `NAME=1x3x224x224`; repeat it for several sizes", f.addShape)
	flags.Func("dim", "give an open dimension some lengths or a range, as `NAME=1,8` or NAME=1..512; a first axis with no name is batch", f.addDim)
	flags.StringVar(&f.configPath, "config", "", "read feeds, fetches and variables from tfcompile's `FILE`, text or binary")
	flags.StringSliceVar(&f.variables, "variable", nil, "do not freeze the variables `A,B`, or all")
	flags.Func("threads", "split the work to suit `N` threads; it runs on any number (default 4)", countInto(&f.output.Threads))
	flags.BoolVar(&f.listFetches, "list-fetches", false, "print the names of the results, and build nothing")
	flags.BoolVar(&f.noFallback, "no-fallback", false, "fail if --vmap must run an op example by example")
	f.registerInputs(cmd)
	checkInputs := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		switch err := checkInputs(cmd, args); {
		case err != nil:
			return err
		case f.configPath != "" && len(f.fetch)+len(f.grad) > 0:
			return errors.New("--config lists the results, so --fetch and --grad cannot")
		case f.listFetches:
			return nil
		case f.output.Dir == "":
			return errors.New("build needs -o DIR")
		}
		return f.output.Check()
	}
}

func (f *buildFlags) setLanguage(value string) error {
	f.output.C = value == "c"
	if value != "c" && value != "go" {
		return errors.New("want go or c")
	}
	return nil
}

// loaded is a model with what has been said of its inputs.
type loaded struct {
	source model.Source
	given  map[string]*array.Array // from files
	config *tfcompile.File         // or nil
}

func (f *buildFlags) load(modelPath string) (l loaded, err error) {
	if l.given, err = readFiles(&f.programFlags); err != nil {
		return l, err
	}
	flags := f.loading()
	for _, name := range slices.Sorted(maps.Keys(f.shapes)) {
		flags.alsoFed = append(flags.alsoFed, model.Port{Name: name, AnyRank: true})
	}
	if f.configPath != "" {
		if l.config, err = tfcompile.Read(f.configPath); err != nil {
			return l, err
		}
		flags.configure(l.config)
	}
	if l.source, err = loadModel(modelPath, flags, l.given); err != nil {
		return l, err
	}
	return l, readTables(l.source.Inputs(), l.given, &f.programFlags)
}

func (f *buildFlags) printFetches(cmd *cobra.Command, modelPath string) error {
	l, err := f.load(modelPath)
	if err != nil {
		return err
	}
	for _, port := range l.source.Outputs() {
		fmt.Fprintln(cmd.OutOrStdout(), pretty.Text(port.Name))
	}
	return nil
}

// program specialises the model for each size.
func (f *buildFlags) program(ctx context.Context, modelPath string) (p *aot.Program, notes []string, err error) {
	l, err := f.load(modelPath)
	if err != nil {
		return nil, nil, err
	}
	kept, err := l.thaw(f.variables)
	if err != nil {
		return nil, nil, err
	}
	ports, err := l.fedPorts()
	if err != nil {
		return nil, nil, err
	}
	sizes, dims, notes, err := f.plan(ports, l.given)
	if err != nil {
		return nil, nil, err
	}
	for _, given := range sizes {
		named := maps.Clone(given)
		in, err := bindInputs(ports, given, &f.programFlags)
		if err != nil {
			return nil, nil, err
		}
		if p == nil {
			p = aot.OfModel(ports, in.outputs(l.source), func(name string) bool { return named[name] != nil })
			p.Dims = dims
			addKept(p, kept)
		}
		if err := f.add(ctx, p, l, ports, in); err != nil {
			return nil, nil, aot.Explain(err)
		}
		notes = append(notes, in.notes...)
	}
	if l.config != nil {
		if err := l.follow(p); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", f.configPath, err)
		}
	}
	return p, notes, nil
}

// plan lists the inputs for each size. If dimensions stay open it returns those too, and the inputs at their first lengths.
func (f *buildFlags) plan(ports []model.Port, files map[string]*array.Array) (_ []map[string]*array.Array, _ manifest.Dims, notes []string, _ error) {
	if !f.isRange() {
		sizes, err := f.sizes(ports, files)
		return sizes, nil, nil, err
	}
	sizes, err := f.first().sizes(ports, files)
	if err != nil || len(sizes) == 1 && len(f.vmap)+len(f.grad)+len(f.shard) == 0 {
		return sizes, f.dims, nil, err
	}
	const note = "with --vmap, --grad, --shard or a repeated --shape, each length in a range has code of its own"
	if sizes, err = f.sizes(ports, files); errors.Is(err, errTooManySizes) {
		err = fmt.Errorf("%w: %s", err, note)
	}
	return sizes, nil, []string{note}, err
}

// add gives p the code for some inputs.
func (f *buildFlags) add(ctx context.Context, p *aot.Program, l loaded, ports []model.Port, in *inputs) error {
	if in.transformed() {
		whole, err := in.trace(l.source)
		if err == nil {
			p.AddWhole(whole, ports)
		}
		return err
	}
	samples := make([]aot.Input, len(ports))
	for i, a := range in.arrays {
		samples[i].Input = model.Input{Type: a.Type, Sample: true}
		if hasElements(a) {
			samples[i].Elements = func() *array.Array { return a }
		}
		if f.followsDims(ports[i], l.given) {
			samples[i].Names = aot.DimNames(ports[i])
		}
	}
	notes, err := p.AddModel(ctx, l.source, ports, samples)
	in.notes = append(in.notes, notes...)
	return err
}
