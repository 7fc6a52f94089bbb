// Package irtest builds random programs for property tests, and compares results.
//
// Two correct back ends may fuse a*b+c, reorder sums and differ in exp. So the
// generator knows, for each float, either that it is a small dyadic number that
// every order of evaluation gives exactly, or a bound on its error. Only exact
// values reach comparisons, roundings, indices and loop conditions, and an
// inexact one is scaled down before its error could pass Compare's tolerance.
// No value is NaN or infinite, and every loop ends within a few trips.
package irtest

import (
	"cmp"
	"math/rand/v2"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	_ "github.com/weft/weft/internal/testing/verify" // for every test that uses this package
)

// Family is a set of groups of ops.
type Family uint

// The groups. A program of any family also has a few elementwise ops and views,
// which fit one op's result to the next one's needs.
const (
	Arithmetic     Family = 1 << iota // exact elementwise ops, Convert and Bitcast
	Transcendental                    // elementwise ops that round
	Views                             // Broadcast, Reshape, Transpose, Reverse, Slice and Iota
	Joins                             // Pad and Concat
	DynamicSlices                     // DynamicSlice and DynamicUpdateSlice
	Gathers
	Scatters
	Reductions
	Windows // ReduceWindow and SelectAndScatter
	Cumulatives
	Sorts // Sort and TopK
	Dots
	Convs
	RandomBits
	Calls
	Loops
	Branches
	Maps // ParallelFor

	All     = Maps<<1 - 1
	Control = Calls | Loops | Branches | Maps
)

// Config chooses a kind of program. The zero Config gives small programs of all families.
type Config struct {
	// Families lists the ops to draw from; 0 means All.
	Families Family
	// Ops is the number of draws in the function's body; 0 means 8. A nested region has fewer.
	Ops int
	// MaxElements is the rough size of the largest arrays; 0 means 300. Tens of
	// thousands reach tiles and threads.
	MaxElements int
	// Depth bounds the nesting of control flow; 0 means 3.
	Depth int
	// DTypes lists the element types of data; nil means all real ones. Indices,
	// predicates and sums too long for a 16-bit float have their own.
	DTypes []array.DType
	// Complex adds the complex types.
	Complex bool
	// Mapped makes the body one ParallelFor that holds the draws, many of them loops and branches.
	Mapped bool
	// AcrossLanes adds reductions across the lanes of maps.
	AcrossLanes bool
	// Checks adds checks that some lanes fail. Their host calls let the program go on.
	Checks bool
}

// Random returns a valid program and inputs for it, which depend only on seed and cfg.
func Random(seed uint64, cfg Config) (*ir.Func, []*array.Array) {
	g := newGenerator(seed, cfg)
	if cfg.Mapped {
		g.keep(g.mapOf(g.cfg.Ops)...)
	} else {
		g.draw(g.cfg.Ops)
	}
	return g.Finish("main", handles(g.results(0))...), g.inputs
}

func newGenerator(seed uint64, cfg Config) *generator {
	cfg.Families = cmp.Or(cfg.Families, All)
	cfg.Ops = cmp.Or(cfg.Ops, 8)
	g := &generator{
		Builder: ir.NewBuilder(), rand: rand.New(rand.NewPCG(seed, 0)), cfg: cfg, dtypes: cfg.DTypes,
		room: cmp.Or(cfg.MaxElements, 300), depth: cmp.Or(cfg.Depth, 3),
	}
	g.entry = g.Current()
	if g.dtypes == nil {
		g.dtypes = append(array.DTypes(array.Any&^array.Complex), ir.Repeat(array.Float32, 8)...)
		g.dtypes = append(g.dtypes, array.Int32, array.Int32, array.Int32, array.Float64)
	}
	if cfg.Complex {
		g.dtypes = append([]array.DType{array.Complex64, array.Complex64, array.Complex128}, g.dtypes...)
	}
	return g
}

type generator struct {
	*ir.Builder
	rand   *rand.Rand
	cfg    Config
	dtypes []array.DType

	entry  *ir.Region // takes new inputs; nil in a called function
	inputs []*array.Array

	pool  []*entry // the values in scope, oldest first
	lanes []value  // the indices of the enclosing maps
	width int      // the lanes of the innermost
	room  int      // the most elements that a new array should have
	depth int      // the levels of control flow that may still be opened
}

type entry struct {
	value
	used bool
}

type production struct {
	family Family
	weight int
	emit   func(*generator) []value
}

func single(emit func(*generator) value) func(*generator) []value {
	return func(g *generator) []value { return []value{emit(g)} }
}

func productions() []production {
	return []production{
		{Arithmetic, 4, single((*generator).unary)},
		{Arithmetic, 10, single((*generator).binary)},
		{Arithmetic, 4, single((*generator).selection)},
		{Arithmetic, 3, single((*generator).conversion)},
		{Transcendental, 5, single((*generator).transcendental)},
		{Views, 10, single((*generator).view)},
		{Joins, 2, single((*generator).pad)},
		{Joins, 2, single((*generator).concat)},
		{DynamicSlices, 2, single((*generator).dynamicSlice)},
		{DynamicSlices, 2, single(func(g *generator) value { return g.dynamicUpdate(g.pick(anything)) })},
		{Gathers, 3, single((*generator).gather)},
		{Scatters, 3, func(g *generator) []value { return g.scatter(g.pick(anything), false) }},
		{Reductions, 4, single((*generator).reduce)},
		{Reductions, 2, (*generator).argReduce},
		{Windows, 2, single((*generator).reduceWindow)},
		{Windows, 1, single((*generator).selectAndScatter)},
		{Cumulatives, 2, single((*generator).cumulative)},
		{Sorts, 2, (*generator).sort},
		{Sorts, 1, (*generator).topK},
		{Dots, 4, single((*generator).dot)},
		{Convs, 2, single((*generator).conv)},
		{RandomBits, 1, (*generator).randomBits},
		{Calls, 1, (*generator).call},
		{Loops, 4, (*generator).loop},
		{Branches, 3, (*generator).branch},
		{Maps, 2, func(g *generator) []value { return g.mapOf(g.nestedOps()) }},
	}
}

func (g *generator) weight(p production) int {
	switch {
	case !g.allows(p.family), p.family&Control != 0 && g.depth <= 0:
		return 0
	case p.family&(Loops|Branches) != 0 && len(g.lanes) > 0:
		return 3 * p.weight
	default:
		return p.weight
	}
}

func (g *generator) allows(family Family) bool { return g.cfg.Families&family != 0 }

// draw emits n random ops, and puts their results in scope.
func (g *generator) draw(n int) {
	var urn []production
	for _, p := range productions() {
		urn = append(urn, ir.Repeat(p, g.weight(p))...)
	}
	if urn == nil {
		urn = productions()[:2]
	}
	for range n {
		if g.cfg.Checks && g.chance(2) {
			g.check()
		}
		if g.cfg.AcrossLanes && len(g.lanes) > 0 && g.chance(3) {
			g.keep(g.acrossLanes())
		}
		g.keep(oneOf(g, urn...).emit(g)...)
	}
}

func (g *generator) keep(values ...value) {
	for _, v := range values {
		g.pool = append(g.pool, &entry{value: g.settle(v)})
	}
}

// results lists the unused values from pool[first] on, and at times any other: a parameter, or one of them again.
func (g *generator) results(first int) []value {
	var results []value
	for _, e := range g.pool[first:] {
		if !e.used {
			results = append(results, e.value)
		}
	}
	for len(results) == 0 || g.chance(3) {
		results = append(results, g.pick(anything))
	}
	return results
}

// chance is true once in n times.
func (g *generator) chance(n int) bool { return g.rand.IntN(n) == 0 }

// between returns a number from low to high, both included.
func (g *generator) between(low, high int) int { return low + g.rand.IntN(high-low+1) }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

// subset returns some of the axes below rank, in order.
func (g *generator) subset(rank int) []int {
	var axes []int
	for axis := range rank {
		if g.chance(2) {
			axes = append(axes, axis)
		}
	}
	return axes
}
