package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/front/eager"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/text"
)

// Build spells a pure op in IR.
type Build func(b *ir.Builder, args []*ir.Value) []*ir.Value

// Apply records an op if any operand is traced, and otherwise computes it. A fault
// in it is reported under its name, with the operands' types and the user's line. It pins the operands' open axes.
func Apply(name string, operands []*Value, build Build) []*Value {
	pinAll(name, operands)
	return ApplyOpen(name, operands, build)
}

// ApplyOpen is Apply for an op that follows open lengths, or pins them itself: build takes no bound for a length.
func ApplyOpen(name string, operands []*Value, build Build) []*Value {
	defer blameOperands(name, operands)
	for _, v := range operands {
		if v.Traced() {
			v.scope.requireOpen()
			g := v.scope.graph
			g.builder.Pos = Caller()
			defer g.blaming(name)()
			return g.wrap(build(g.builder, g.lift(operands)))
		}
	}
	return compute(operands, build)
}

// blameOperands pins the operands of an op that has failed. The error then comes again, if it is not the bounds' fault.
func blameOperands(name string, operands []*Value) {
	cause := recover()
	if err, ok := cause.(*fault.Error); ok && !open.MustRetrace(err) {
		pinAll(name, operands)
		err.Op, err.Pos = name, Caller()
		err.Message = ir.WithoutOperands(err.Message)
		if len(operands) > 0 && !slices.Contains(operands, nil) {
			err.Message += fmt.Sprintf(" (operands: %s)", listTypes(Types(operands)))
		}
	}
	if cause != nil {
		panic(cause)
	}
}

func listTypes(types []array.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

// compute runs an op's IR, but leaves fills, iotas, broadcasts and views of a decoder unmaterialised.
func compute(operands []*Value, build Build) []*Value {
	f := funcOf(operands, build)
	if eager.Pays(f) && !mayWait(f, operands) {
		if results := eager.Run(f, arrays(operands), eagerOptions()); results != nil {
			return concretes(results)
		}
	}
	return interpret(f, operands)
}

func funcOf(operands []*Value, build Build) *ir.Func {
	b := ir.NewBuilder()
	return b.Finish("", build(b, b.Params(Types(operands)))...)
}

// mayWait reports whether f gives a fill, an iota or a broadcast, or a view of a decoder.
func mayWait(f *ir.Func, operands []*Value) bool {
	return slices.ContainsFunc(f.Body.Results, func(v *ir.Value) bool {
		reshapesOnly := true
		for ; v.Op != nil && v.Op.Kind.Has(ir.StaticView) && !v.Is(ir.Broadcast); v = v.Op.Args[0] {
			reshapesOnly = reshapesOnly && v.Is(ir.Reshape)
		}
		if v.Op == nil {
			return operands[v.Index].decodes()
		}
		return reshapesOnly && (v.Is(ir.Broadcast) || v.Is(ir.Iota))
	})
}

// interpret runs f op by op, or as a whole if a region captures a value.
func interpret(f *ir.Func, operands []*Value) []*Value {
	if slices.ContainsFunc(f.Body.Ops, func(op *ir.Op) bool { return len(op.Captures()) > 0 }) {
		return Eager(context.Background()).Inline(f, operands)
	}
	values := make([]*Value, f.NumValues)
	copy(values, operands)
	uses := make([]int32, f.NumValues)
	for _, op := range append(slices.Clip(f.Body.Ops), &ir.Op{Args: f.Body.Results}) {
		for _, arg := range op.Args {
			uses[arg.ID]++
		}
	}
	for _, op := range f.Body.Ops {
		step(op, values)
		for _, arg := range op.Args {
			uses[arg.ID]--
			if uses[arg.ID] == 0 {
				values[arg.ID] = nil // an op may have a hundred steps, each as large as its result
			}
		}
	}
	results := make([]*Value, len(f.Body.Results))
	for i, result := range f.Body.Results {
		results[i] = values[result.ID]
		results[i].keep() // it may be an operand, or a view of one
	}
	return results
}

// waits reports whether op's result is made only on demand.
func waits(op *ir.Op, values []*Value) bool {
	if ir.HasStrings(op.Results) {
		return false
	}
	switch op.Kind {
	case ir.Iota, ir.Broadcast:
		return true
	case ir.Reshape:
		return values[op.Args[0].ID].lazy != nil
	default:
		return op.Kind.Has(ir.StaticView) && values[op.Args[0].ID].decodes()
	}
}

func step(op *ir.Op, values []*Value) {
	if waits(op, values) {
		lazy := &recipe{kind: op.Kind, attr: op.Attr}
		if op.Kind != ir.Iota {
			lazy.source = values[op.Args[0].ID]
		}
		values[op.Results[0].ID] = &Value{dense: array.Array{Type: op.Results[0].Type}, lazy: lazy}
		return
	}
	var table text.Table
	args := make([]*array.Array, len(op.Args))
	for i, arg := range op.Args {
		args[i] = table.Handles(values[arg.ID].Array())
	}
	for i, result := range interp.Eval(op, args) {
		values[op.Results[i].ID] = Concrete(table.Spell(result))
	}
}
