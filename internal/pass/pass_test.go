package pass_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/testing/expect"
)

// applying is a pass whose result is one op on a vector.
func applying(name string, kind ir.Kind) pass.Pass {
	return pass.Pass{Name: name, Run: func(*ir.Func) *ir.Func {
		b := ir.NewBuilder()
		return b.Finish("main", b.Apply(kind, b.Param(array.Of(array.Float32, 3))))
	}}
}

func run(r pass.Runner, pipeline ...pass.Pass) (err error) {
	defer fault.Catch(&err)
	r.Run(nil, pipeline...)
	return nil
}

func TestABugNamesItsPass(t *testing.T) {
	first := applying("first", ir.Exp)
	for words, bug := range map[string]func(*ir.Func) *ir.Func{
		"index out of range": func(f *ir.Func) *ir.Func { return f.Body.Ops[7].Callee() },
		"not":                applying("", ir.Not).Run, // which floats do not take
		"its result is not valid": func(f *ir.Func) *ir.Func {
			f.Body.Ops = nil
			return f
		},
	} {
		err := run(pass.Runner{}, first, pass.Pass{Name: "faulty", Run: bug}, applying("last", ir.Neg))
		expect.Is(t, err, fault.ErrInternal, "internal error in the stage faulty: ", words)
	}
}

func TestARefusalPassesThrough(t *testing.T) {
	err := run(pass.Runner{}, pass.Pass{Name: "choosy", Run: func(*ir.Func) *ir.Func {
		panic(fault.New(fault.ErrUnsupported, "not today"))
	}})
	if expect.Is(t, err, fault.ErrUnsupported); err.Error() != "not today" {
		t.Errorf("the refusal has become %q", err)
	}
}

func TestPassesOutOfOrderAreFound(t *testing.T) {
	remover := applying("remover", ir.Neg)
	remover.Removes = func(op *ir.Op) bool { return op.Kind == ir.Exp }
	if err := run(pass.Runner{}, applying("maker", ir.Exp), remover); err != nil {
		t.Error(err)
	}
	expect.Is(t, run(pass.Runner{}, remover, applying("maker", ir.Exp)), fault.ErrInternal, "stage maker", "not allowed after the pass remover")
}

func TestEveryStageIsObserved(t *testing.T) {
	var seen []string
	observed := pass.Runner{Observe: func(stage string, form pass.Form) {
		seen = append(seen, stage, form.(pass.Tensor).Body.Ops[0].Kind.String())
	}}
	err := run(observed, applying("first", ir.Exp), applying("second", ir.Neg))
	if want := []string{"first", "exponential", "second", "negate"}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("got %v and the error %v, want %v", seen, err, want)
	}
}

func TestTheEnvironmentDumpsAStage(t *testing.T) {
	child := exec.Command(os.Args[0], "-test.run=TestEveryStageIsObserved")
	child.Env = append(os.Environ(), pass.DumpVariable+"=second")
	var dumped strings.Builder
	child.Stderr = &dumped
	if err := child.Start(); err != nil {
		t.Skip("no child process can run here: ", err)
	}
	err := child.Wait()
	if got := dumped.String(); err != nil || !strings.HasPrefix(got, "// ----- first\n// ----- second\n") || !strings.Contains(got, "stablehlo.negate") {
		t.Errorf("got the error %v and the dump\n%s", err, got)
	}
}
