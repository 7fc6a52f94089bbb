// Package levels compiles a function for several instruction sets, and skips those that would repeat another's code.
package levels

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/pass"
)

// Generate yields f's code for each of levels, which stand from the least to the most demanding. It skips a level
// that adds only dot products to an earlier one whose code has none. It calls begin, if not nil, before each compilation.
func Generate(f *ir.Func, options compiler.Options, levels []isa.Level, begin func(isa.Level)) iter.Seq2[isa.Level, *codegen.Program] {
	return func(yield func(isa.Level, *codegen.Program) bool) {
		dotless := map[isa.Level]bool{}
		for _, level := range levels {
			if dotless[level.WithoutDots()] {
				continue
			}
			if begin != nil {
				begin(level)
			}
			var finder dotFinder
			options.Level, options.Observe = level, func() compiler.Observer { return &finder }
			if !yield(level, compiler.Generate(f, options)) {
				return
			}
			dotless[level] = !finder.found
		}
	}
}

// dotFinder watches a compilation for a mir.VDot.
type dotFinder struct{ found bool }

func (d *dotFinder) Passed(_ string, form pass.Form) {
	if f, ok := form.(*mir.Func); ok && slices.ContainsFunc(f.Instrs, func(in mir.Instr) bool { return in.Op == mir.VDot }) {
		d.found = true
	}
}

func (*dotFinder) Launched(codegen.Launch) (before, after *ir.Host) { return nil, nil }

func (*dotFinder) Generated(*codegen.Program, isa.Level) {}
