package compiler

import (
	"context"
	"runtime"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/run/panel"
)

// folder computes the constants that a function's code needs, with this compiler and on this machine, whatever the target.
// The layers of a model have the same recipes, so few programs serve them all.
type folder struct {
	threads  int
	programs map[string]*Executable // by their text
}

func (f *folder) source(recipe *ir.Recipe) panel.Source {
	s := panel.Source{
		Arrays: ir.Each(recipe.Args, func(a *array.Array) []byte { return a.Data }),
		Recipe: printer.Print(recipe.Func), Bytes: recipe.Func.Body.Results[0].Bytes(),
	}
	s.Compute = func(result []byte) {
		if err := f.program(s.Recipe, recipe.Func).Run(context.Background(), s.Arrays, [][]byte{result}); err != nil {
			panic(err)
		}
	}
	return s
}

func (f *folder) program(text string, source *ir.Func) *Executable {
	if f.programs[text] == nil {
		// The least level gives the same bits on every machine of an architecture, so that builds repeat.
		options := Options{Threads: f.threads}
		if levels := isa.Of(runtime.GOARCH); levels != nil {
			options.Level = levels[0]
		}
		e, err := Compile(source, options)
		if err != nil {
			panic(err)
		}
		f.programs[text] = e
	}
	return f.programs[text]
}

func (f *folder) close() {
	for _, e := range f.programs {
		e.Close()
	}
}
