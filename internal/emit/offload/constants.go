package offload

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// leastLiftedBytes is the size from which a constant is not worth spelling out, parsing and folding.
const leastLiftedBytes = 1 << 10

// liftConstants gives f a further parameter in place of each of its large constants, and lists those.
func liftConstants(f *ir.Func) (*ir.Func, []*array.Array) {
	// XLA lets only loops and branches use outer values.
	pinned := map[*array.Array]bool{}
	var constants []*array.Array
	for op := range f.Body.All() {
		switch op.Kind {
		case ir.While, ir.Case, ir.Replicate:
		case ir.Constant:
			if a := op.Literal(); a.Bytes() >= leastLiftedBytes && !slices.Contains(constants, a) {
				constants = append(constants, a)
			}
		default:
			for _, r := range op.Regions {
				for inner := range r.All() {
					for _, v := range inner.Args {
						pinned[v.Literal()] = true
					}
				}
			}
		}
	}
	constants = slices.DeleteFunc(constants, func(a *array.Array) bool { return pinned[a] })
	if len(constants) == 0 {
		return f, nil
	}
	lifted := map[*array.Array]*ir.Value{}
	r := ir.NewRewriter(ir.NewBuilder(), f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if a := op.Literal(); lifted[a] != nil {
			return []*ir.Value{lifted[a]}
		}
		return r.Copy(op, args)
	})
	params := r.Params(ir.Types(f.Body.Params))
	for _, a := range constants {
		lifted[a] = r.Param(a.Type)
	}
	return r.Finish(f.Name, r.Inline(f.Body, params)...), constants
}
