package model

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// storedIn lists, in order of first use, the float arrays that are stored in f and its callees.
// Each is a constant, or the broadcast of one.
func storedIn(f *ir.Func) []*ir.Value {
	var weights []*ir.Value
	seen := map[*ir.Func]bool{}
	var visit func(f *ir.Func)
	visit = func(f *ir.Func) {
		seen[f] = true
		for op := range f.Body.All() {
			if callee := op.Callee(); callee != nil && !seen[callee] {
				visit(callee)
			} else if isWeight(op) {
				weights = append(weights, op.Results[0])
			}
		}
	}
	visit(f)
	return weights
}

func isWeight(op *ir.Op) bool {
	if spec, _ := op.Attr.(ir.BroadcastSpec); !spec.Stored && op.Kind != ir.Constant {
		return false
	}
	t := op.Results[0].Type
	return t.DType.Is(array.Inexact) && t.Rank() > 0 && t.Len() > 0
}

// withParams returns f with a further parameter in place of each of some of the weights that storedIn lists.
// A callee that holds one of them loses its ir.Derivative, which does not cover the new parameters.
func withParams(f *ir.Func, weights []*ir.Value) *ir.Func {
	lifted := map[*ir.Func]*ir.Func{}
	holds := map[*ir.Func]bool{}
	var holdsWeight func(f *ir.Func) bool
	holdsWeight = func(f *ir.Func) bool {
		if _, known := holds[f]; !known {
			holds[f] = slices.ContainsFunc(slices.Collect(f.Body.All()), func(op *ir.Op) bool {
				return op.Callee() != nil && holdsWeight(op.Callee()) || isWeight(op) && slices.Contains(weights, op.Results[0])
			})
		}
		return holds[f]
	}
	var lift func(f *ir.Func) *ir.Func
	lift = func(f *ir.Func) *ir.Func {
		if lifted[f] != nil {
			return lifted[f]
		}
		var params []*ir.Value
		r := ir.NewRewriter(ir.NewBuilder(), f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
			if callee := op.Callee(); callee != nil && holdsWeight(callee) {
				return r.Emit(ir.Call, lift(callee), slices.Concat(args, params))
			}
			if isWeight(op) {
				if i := slices.Index(weights, op.Results[0]); i >= 0 {
					return params[i : i+1]
				}
			}
			return r.Copy(op, args)
		})
		args := r.Params(ir.Types(f.Body.Params))
		for _, w := range weights {
			params = append(params, r.Param(w.Type))
		}
		lifted[f] = r.Finish(f.Name, r.Inline(f.Body, args)...)
		return lifted[f]
	}
	return lift(f)
}
