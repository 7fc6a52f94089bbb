package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
)

// LaneSum returns the sum of x over the lanes of the innermost [Vmap] or [PFor]. In a
// branch or a loop it covers only the lanes that take the branch, or make this trip.
func LaneSum(g *Graph, x Tensor) Tensor {
	defer trace.Blame("LaneSum")
	return Tensor{g.graph().LaneSum(x.v)}
}

// LaneMean is like [LaneSum], but gives the mean of floats.
func LaneMean(g *Graph, x Tensor) Tensor {
	defer trace.Blame("LaneMean")
	if !x.v.DType().Is(array.Inexact) {
		invalid("needs floats, not %v: Cast it", x.v.Type())
	}
	wide := x
	if x.v.DType().IsHalf() { // The sum, or the count itself, may not fit.
		wide = x.Cast(Float32)
	}
	sum, count := Tensor{g.graph().LaneSum(wide.v)}, Tensor{g.graph().LaneSum(Scalar[int32](1).v)}
	return sum.Div(count.Cast(wide.DType())).Cast(x.DType())
}

// AcrossLanes calls fn once for all the lanes that [LaneSum] would cover, and gives each
// of them its result. fn gets x with a row for every lane of the map, and a bool vector
// that marks those that are present. The rows of the others are zeros.
//
// What fn captures must be the same in all lanes, and it must not write variables.
func AcrossLanes[X, Y any](g *Graph, x X, fn func(rows X, present Tensor) Y, options ...Option) Y {
	defer trace.Blame("AcrossLanes")
	refuse(options)
	in := tree.ShapeOf(x)
	results, out := g.graph().AcrossLanes("AcrossLanes", in.Tensors, func(present *trace.Value, rows []*trace.Value) ([]*trace.Value, any) {
		out := tree.ShapeOf(fn(in.With(rows), Tensor{present}))
		return out.Tensors, out
	})
	return out.(*tree.Shape[Y]).With(results)
}

// CustomVmap returns fn(x), but under a map calls rule once in place of fn for each lane.
// rule is like the function given to [AcrossLanes], and returns fn's results with a row for each
// lane; those of absent lanes are ignored. Under [WithChunk] it is called for each chunk.
func CustomVmap[X, Y any](g *Graph, x X, fn func(x X) Y, rule func(rows X, present Tensor) Y, options ...Option) Y {
	defer trace.Blame("CustomVmap")
	refuse(options)
	if !g.graph().InLane() {
		return fn(x)
	}
	in, one := tree.ShapeOf(x), alike[Y]{what: "lanes"}
	results, out := g.graph().Batched("CustomVmap", in.Tensors,
		func(x []*trace.Value) []*trace.Value { return one.add(fn(in.With(x))) },
		func(present *trace.Value, rows, like []*trace.Value) ([]*trace.Value, any) {
			return tree.ShapeOf(one.With(like)).Match(rule(in.With(rows), Tensor{present}),
				"the rule must return the function's results with a row for each lane", "when stacked", "from the rule"), one.Shape
		})
	return out.(*tree.Shape[Y]).With(results)
}
