package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/pass"
)

// saboteur damages the first result of a stage, verifies it, and ends the compilation.
type saboteur[F pass.Form] struct {
	compiler.Observer
	damage  func(F)
	verdict *error
}

func (s saboteur[F]) Passed(_ string, form pass.Form) {
	if form, ok := form.(F); ok {
		s.damage(form)
		*s.verdict = form.Verify()
		panic("the program is damaged")
	}
}

// finds checks that a verifier names some damage to the compilation of (x·x)·(x·y), which has two temporaries.
func finds[F pass.Form](t *testing.T, words string, damage func(F)) {
	t.Helper()
	b := compose.On(ir.NewBuilder())
	x, y := b.Param(array.Of(array.Float32, 64, 64)), b.Param(array.Of(array.Float32, 64, 64))
	f := b.Finish("main", b.MatMul(b.MatMul(x, x), b.MatMul(x, y)))

	var verdict error
	observe := func() compiler.Observer { return saboteur[F]{new(inspect.Recorder).Observe(), damage, &verdict} }
	if _, _, err := compiler.DryRun(f, compiler.Options{Level: isa.AVX2, Threads: 1, Observe: observe}); err == nil {
		t.Fatal("the stage was never reached")
	}
	if verdict == nil || !strings.Contains(verdict.Error(), words) {
		t.Errorf("the verifier says %v, want %q", verdict, words)
	}
}

func TestThePlanIsVerified(t *testing.T) {
	temporary := func(p *plan.Plan, step int) *plan.Buffer { return p.Steps[step].Writes[0] }
	finds(t, "writes to an input", func(p *plan.Plan) { temporary(p, 0).Home = plan.Input })
	finds(t, "outside the arena", func(p *plan.Plan) { p.ArenaBytes /= 2 })
	finds(t, "overwritten before they are read", func(p *plan.Plan) { temporary(p, 1).Offset = temporary(p, 0).Offset })
	finds(t, "reaches elements 0 to 4095", func(p *plan.Plan) { temporary(p, 0).Bytes -= 4 })
	finds(t, "does not list buffer", func(p *plan.Plan) { p.Steps[0].Reads = nil })
}

func TestTheKernelIRIsVerified(t *testing.T) {
	first := func(p *plan.Plan) *kir.Nest { return p.Steps[0].Nests[0].Nest }
	finds(t, "does not fit its operands", func(p *plan.Plan) {
		live := first(p).Live
		live[slices.IndexFunc(live, func(n *kir.Node) bool { return n.Op == kir.Mul })].Type = kir.F64
	})
	finds(t, "is used outside its loop", func(p *plan.Plan) { first(p).Vars = first(p).Vars[1:] })
}

func TestTheMachineIRIsVerified(t *testing.T) {
	first := func(f *mir.Func, op mir.Op) *mir.Instr {
		for at := range f.Instrs {
			if f.Instrs[at].Op == op && f.Blocks[at] != nil {
				return &f.Instrs[at]
			}
		}
		t.Fatalf("%s has no %v", f.Name, op)
		return nil
	}
	finds(t, "lacks an operand", func(f *mir.Func) { first(f, mir.VFMA).Args[0] = 0 })
	finds(t, "wrong register file", func(f *mir.Func) { first(f, mir.VLoad).Class = mir.Integer })
	finds(t, "wider than a vector", func(f *mir.Func) { first(f, mir.VLoad).Count *= 2 })
	finds(t, "outside its scope", func(f *mir.Func) { first(f, mir.VFMA).Args[0] = first(f, mir.VStore).Args[2] })
}
