// Package aot compiles a function or a model ahead of time, to a Go package or to a C header and object.
// It is what the command weft build does, for programs that are traced in Go as well.
//
// What it writes needs no compiler, no model file and no executable pages at run time. Call it from
// a small main package that go:generate runs.
package aot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/emit/aot"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/runner"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/run/manifest"
)

// Language is that of the output.
type Language uint8

// The languages.
const (
	Go Language = iota // a package
	C                  // a header, and an ELF object for each architecture
)

// Config says what to write. Only Dir is needed.
type Config struct {
	// Dir is the folder to write to. Of the files in it, only those that weft wrote are replaced.
	Dir      string
	Language Language
	// Package names the Go package or, in C, starts every name. The default is Dir's last element.
	Package string
	// Type names the Go type, and starts the other names so that several can share a package.
	// The default is Model, with no such prefix.
	Type string
	// Targets lists platforms as in "linux/arm64", or with one instruction set as in "linux/amd64/avx2".
	// The default does not depend on the host: for Go it is Linux and macOS on amd64 and arm64, and
	// Windows on amd64; for C it is Linux on amd64.
	Targets []string
	// Threads is how many threads the work is split for, by default 4. The code runs, and gives the same
	// results, on any number.
	Threads int
	// Vars names variables that the function captures, or renames others. The default is a variable's
	// path among the arguments, its name in a model, or else var0, var1 and so on.
	Vars map[string]*weft.Var
	// Thaw names variables of a model that it never writes, and that would otherwise become constants.
	Thaw []string
	// Dims leaves dimensions of a model open, so that the output takes any of their lengths.
	// The argument of [Build] gives the dtypes and all other dimensions.
	Dims []Dim
}

// Dim is an open dimension of a model's inputs, with any length from Min to Max.
// Name is the model's own for it, or "batch" for a first axis that has none.
type Dim struct {
	Name     string
	Min, Max int
}

// Function is a [*weft.Func] whose argument is an In, or a [*weft.Model].
type Function[In any] interface {
	Compile(ctx context.Context, in In) (*weft.Program, error)
}

// Build compiles f for arguments like in, and for each of the other sizes, which may differ from it
// in their dimensions. It reads their dtypes and shapes, so [weft.Zeros] makes good arguments.
// Arguments and results are named by their paths, as in [weft.Leaves]. Variables start with their present values.
//
// The output is the same from run to run. On an error, which is a [*weft.Error], the folder is as it was.
// A program that calls Go, by [weft.HostCall] or [weft.Print], or that must be cut because a shape depends
// on data, is refused with [weft.ErrUnsupported].
func Build[In any](ctx context.Context, f Function[In], config Config, in In, otherSizes ...In) (err error) {
	defer fault.Catch(&err)
	if ctx == nil || config.Language > C {
		return fault.New(fault.ErrInvalid, "the context must not be nil, and the language must be Go or C")
	}
	settings := aot.Config{
		Dir: config.Dir, C: config.Language == C, Package: config.Package, Type: config.Type, Targets: config.Targets, Threads: config.Threads,
	}
	if err := settings.Check(); err != nil {
		return err
	}
	sizes := append([]In{in}, otherSizes...)
	var p *aot.Program
	if m, isModel := any(f).(*weft.Model); isModel {
		p, err = ofModel(ctx, m, config, any(sizes).([]bridge.Named))
	} else if len(config.Thaw) > 0 {
		err = fault.New(fault.ErrInvalid, "Thaw is for a model: a traced function's variables are never frozen")
	} else if len(config.Dims) > 0 {
		err = fault.New(fault.ErrInvalid, "Dims is for a model: list the sizes of a traced function")
	} else {
		p, settings.OnFallback, err = ofFunc(f, sizes)
	}
	if err != nil {
		return aot.Explain(err)
	}
	if err := rename(p, config.Vars); err != nil {
		return err
	}
	return aot.Write(ctx, p, settings)
}

func ofModel(ctx context.Context, m *weft.Model, config Config, sizes []bridge.Named) (*aot.Program, error) {
	if len(config.Dims) > 0 && len(sizes) > 1 {
		return nil, fault.New(fault.ErrInvalid, "Dims cannot be combined with other sizes")
	}
	r, err := bridge.Runner(m)
	if err != nil {
		return nil, err
	}
	if len(sizes) > 0 {
		if r, err = r.For(sizes[0]); err != nil {
			return nil, err
		}
	}
	if len(config.Thaw) > 0 {
		thawed, err := r.Source.Thaw(config.Thaw)
		if err != nil {
			return nil, err
		}
		r = runner.New[weft.Tensor](thawed, dispatch.Config{})
	}
	source := r.Source
	p := aot.OfModel(source.Inputs(), source.Outputs(), func(name string) bool {
		return slices.ContainsFunc(sizes, func(in bridge.Named) bool { return !in[name].IsZero() })
	})
	for _, d := range config.Dims {
		p.Dims = append(p.Dims, manifest.Dim{Name: d.Name, Spans: []manifest.Span{{First: d.Min, Last: d.Max}}})
	}
	for _, in := range sizes {
		samples, err := r.Samples(in)
		if err != nil {
			return nil, err
		}
		inputs := make([]aot.Input, len(samples))
		for i, port := range source.Inputs() {
			if inputs[i].Input = samples[i]; !in[port.Name].IsZero() {
				inputs[i].Names = aot.DimNames(port)
			}
		}
		if _, err := p.AddModel(ctx, source, source.Inputs(), inputs); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func ofFunc[In any](f Function[In], sizes []In) (_ *aot.Program, onFallback func(error) error, _ error) {
	p := new(aot.Program)
	var first *dispatch.Description
	for i, in := range sizes {
		d, err := bridge.Describe(f, in)
		if err != nil {
			return nil, nil, err
		}
		first = cmp.Or(first, d)
		if !slices.Equal(d.Args, first.Args) || !slices.Equal(d.Results, first.Results) || !maps.Equal(d.Paths, first.Paths) {
			return nil, nil, fault.New(fault.ErrInvalid, "size %d must have the same tensors, variables and results as the first", i+1)
		}
		p.Add(aot.Size{Func: d.Func}, d.Used, d.Written, func(c *variable.Cell) aot.Name { return named(d.Paths[c], "var", len(p.Vars)) })
	}
	p.Args, p.Results = choices(first.Args, "arg"), choices(first.Results, "out")
	return p, first.OnFallback, nil
}

func choices(paths []string, kind string) (list []aot.Choice) {
	for i, path := range paths {
		list = append(list, aot.Choice{Name: named(path, kind, i), Index: i})
	}
	return list
}

// named numbers what has no path, being the whole of its tree or in none.
func named(path, kind string, position int) aot.Name {
	return aot.Name{Text: cmp.Or(path, kind+strconv.Itoa(position))}
}

func rename(p *aot.Program, vars map[string]*weft.Var) error {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		switch v := p.Var(bridge.Cell(vars[name])); {
		case v == nil:
			return fault.New(fault.ErrInvalid, "the function does not use the variable named %q", name)
		case v.Chosen:
			return fault.New(fault.ErrInvalid, "one variable is named both %q and %q", v.Text, name)
		default:
			v.Name = aot.Name{Text: name, Chosen: true}
		}
	}
	return nil
}
