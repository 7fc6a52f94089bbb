package eager

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// The costs are rough times in nanoseconds. They need only be right within a factor of a few,
// since near the point where they decide, both ways take about as long.
const (
	compileProgram       = 1e6
	compileOp            = 1e4
	compileFactorisation = 5e6 // such an op becomes hundreds of others

	interpretOp      = 200 // whatever its size
	interpretCopy    = 1   // for each element
	interpretSimple  = 4
	interpretMath    = 40
	interpretTerm    = 1  // of a product
	interpretCombine = 15 // a step of a reduction by a monoid
	interpretScalar  = 30 // an op in any other combiner, or in a comparator

	// guessedTrips stands in for the trips of a loop that cannot be counted.
	guessedTrips = 16
)

// Pays reports whether compiling f and running that is likely to be quicker than interpreting it.
// Functions with strings or effects are always interpreted.
func Pays(f *ir.Func) bool {
	work := regionCost(f.Body)
	if work < compileProgram {
		return false
	}
	cost := compileProgram
	for op := range f.Body.WithCallees() {
		if op.Kind.Has(ir.Effectful) || ir.HasStrings(op.Args) || ir.HasStrings(op.Results) {
			return false
		}
		cost += compileOp
		if op.Kind == ir.Linalg {
			cost += compileFactorisation
		}
	}
	return work > cost
}

func regionCost(r *ir.Region) (cost float64) {
	for _, op := range r.Ops {
		cost += interpretOp + opCost(op)
	}
	return cost
}

func size(v *ir.Value) float64 { return float64(v.Len()) }

// opCost is the time that the interpreter takes for op.
func opCost(op *ir.Op) (cost float64) {
	switch op.Kind {
	case ir.Call:
		return regionCost(op.Callee().Body)
	case ir.While:
		return trips(op) * (regionCost(op.Regions[0]) + regionCost(op.Regions[1]))
	case ir.Case:
		return slices.Max(ir.Each(op.Regions, regionCost))
	case ir.ParallelFor:
		return float64(op.Lanes()) * regionCost(op.Regions[0])
	case ir.Constant, ir.Reshape, ir.Bitcast, ir.Barrier:
		return 0
	case ir.Reduce, ir.SelectAndScatter:
		return size(op.Args[0]) * stepCost(op.Regions[0])
	case ir.Scatter:
		return size(op.Args[0])*interpretCopy + size(op.Args[len(op.Args)-1])*stepCost(op.Regions[0])
	case ir.ReduceWindow:
		return size(op.Results[0]) * float64(array.Count(op.Attr.(ir.Window).Size)) * stepCost(op.Regions[0])
	case ir.Cumulative, ir.Compact:
		return size(op.Args[0]) * interpretCombine
	case ir.Sort:
		return size(op.Args[0]) * halvings(op.Args[0].Shape[op.Axis()]) * stepCost(op.Regions[0])
	case ir.TopK:
		return size(op.Args[0]) * halvings(op.Args[0].Shape[op.Args[0].Rank()-1]) * interpretCombine
	case ir.FFT:
		return max(size(op.Args[0]), size(op.Results[0])) * halvings(array.Count(op.Attr.(ir.FFTSpec).Lengths)) * interpretSimple
	case ir.Dot:
		return size(op.Results[0]) * float64(array.Count(ir.Pick(op.Args[0].Shape, op.Attr.(ir.DotSpec).LeftContract))) * interpretTerm
	case ir.Conv:
		filter := op.Args[1].Shape
		return size(op.Results[0]) * float64(array.Count(ir.Pick(filter, op.Attr.(ir.ConvSpec).Kernel[1:]))) * interpretSimple
	case ir.Cholesky, ir.TriangularSolve, ir.Linalg:
		return matrixCost(op)
	}
	for _, result := range op.Results {
		cost += size(result) * elementCost(op.Kind)
	}
	return cost
}

func elementCost(kind ir.Kind) float64 {
	switch {
	case kind.Has(ir.MathFunction) || kind == ir.RandomBits:
		return interpretMath
	case kind.Elementwise() || kind == ir.Iota || kind == ir.Gather:
		return interpretSimple
	default:
		return interpretCopy
	}
}

// stepCost is the time of one use of a combiner or a comparator.
func stepCost(r *ir.Region) float64 {
	if _, isMonoid := r.Monoid(); isMonoid {
		return interpretCombine
	}
	return interpretScalar * float64(1+len(r.Ops))
}

func halvings(n int) float64 { return math.Log2(float64(n + 1)) }

func trips(while *ir.Op) float64 {
	if count := counted.Of(while).Count(); count != nil && count.Trips != counted.Unknown {
		return float64(count.Trips)
	}
	return guessedTrips
}

// matrixCost counts a pass over the largest array for each pivot.
func matrixCost(op *ir.Op) float64 {
	const sweeps = 30 // of a routine that iterates
	a := op.Args[0]
	passes := float64(slices.Min(a.Shape[a.Rank()-2:]))
	if spec, ok := op.Attr.(ir.LinalgSpec); ok && spec.Routine >= ir.Eigh {
		passes *= sweeps
	}
	return passes * slices.Max(ir.Each(slices.Concat(op.Args, op.Results), size)) * 2 * interpretTerm
}
