// Package batch lowers ParallelFor to ops on arrays whose first axis is the lane.
//
// A value is stacked if it can differ between the lanes that compute it, and
// otherwise invariant. Ops on invariant values are kept as they are, and the
// others go through their batching rule. A loop or branch with a stacked
// predicate is divergent, and gets a Treatment. A large stacked value that counts
// only by its sum over the lanes is held as that sum: see summed.go.
package batch

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// Treatment is a way to run a divergent loop or branch.
type Treatment uint8

// The treatments.
const (
	// Auto is Lanes where that is legal, and otherwise Pack.
	Auto Treatment = iota
	// Lanes leaves a ParallelFor around the loop or branch, for a back end that
	// gives each example a SIMD lane. It is legal where Options.Light says so;
	// elsewhere it is Pack.
	Lanes
	// Pack moves the live lanes to the front of fixed buffers, and computes only those.
	Pack
	// Mask computes all lanes and selects among the results, with standard ops alone.
	Mask
)

func (t Treatment) String() string { return [...]string{"auto", "lanes", "pack", "mask"}[t] }

// Options configures Run.
type Options struct {
	Treatment Treatment
	// Light reports whether the back end can run op with a SIMD lane for each
	// example. It is given a While or a Case as one lane sees it, or a whole
	// ParallelFor, in none of which lanes meet. Nil means never.
	Light func(op *ir.Op) bool
	// Looped, unless nil, is told of each op that runs lane by lane, and why.
	Looped func(op *ir.Op, cause string)
}

// Pass is Run with these options.
func Pass(options Options) pass.Pass {
	return pass.Pass{
		Name: "batch",
		Run:  func(f *ir.Func) *ir.Func { return Run(f, options) },
		Removes: func(op *ir.Op) bool {
			return op.Kind == ir.AcrossLanes || op.Kind == ir.ParallelFor && options.Light == nil
		},
	}
}

// Run lowers the ParallelFor ops of f, which must have no Calls outside them.
// Those that remain hold only what Options.Light has accepted.
//
// Nested maps are lowered from the inside out, so that each level does its
// invariant work once. An inner map leaves its divergent parts as smaller maps,
// which are treated when the outermost one has joined their lanes with its own.
func Run(f *ir.Func, options Options) *ir.Func {
	for depth := nesting(f.Body); depth > 0; depth-- {
		f = alignCountdowns(f)
		p := &level{Options: options, inner: depth > 1, outer: map[*ir.Op]bool{}, totalled: findTotalled(f), totals: map[*ir.Value]bool{}, varying: map[*ir.Value]bool{}}
		p.markOuter(f.Body, depth-1)
		f = ir.Rewrite(f, p.rewrite)
	}
	return f
}

// nesting is the number of levels of maps in r.
func nesting(r *ir.Region) int {
	deepest := 0
	for _, op := range r.Ops {
		for _, inner := range op.Regions {
			depth := nesting(inner)
			if op.Kind == ir.ParallelFor {
				depth++
			}
			deepest = max(deepest, depth)
		}
	}
	return deepest
}

// level lowers the maps at one level of nesting.
type level struct {
	Options
	inner     bool            // a later pass lowers the maps around these
	outer     map[*ir.Op]bool // those maps
	verbatim  bool            // the op that is being copied keeps its maps
	replaying bool            // a checked loop is being lowered
	// borrowed holds the values of the source that it indexes, but is not given.
	borrowed map[*ir.Value]borrowed

	totalled map[*ir.Value]bool // the results of maps that count only by their sum over the lanes
	totals   map[*ir.Value]bool // those that have become that sum
	varying  map[*ir.Value]bool // the values that differ between the lanes of the outer maps
}

func (p *level) markOuter(r *ir.Region, levels int) {
	if levels == 0 {
		return
	}
	for _, op := range r.Ops {
		remaining := levels
		if op.Kind == ir.ParallelFor {
			p.outer[op] = true
			maps.Copy(p.varying, Stacked(op.Regions[0], op.Regions[0].Params))
			remaining--
		}
		for _, inner := range op.Regions {
			p.markOuter(inner, remaining)
		}
	}
}

func (p *level) rewrite(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	if op.Kind == ir.DynamicSlice || op.Kind == ir.Gather {
		if part, ok := p.borrowed[op.Args[0]]; ok {
			return []*ir.Value{part.read(r.Builder, op, args[1:])}
		}
	}
	if op.Kind == ir.Reduce && p.totals[op.Args[0]] {
		return []*ir.Value{finishSum(r.Builder, op, args[0], args[1])}
	}
	if op.Kind != ir.ParallelFor || p.verbatim || p.outer[op] {
		return r.Copy(op, args)
	}
	lanes, body := op.Lanes(), op.Regions[0]
	if lanes == 0 {
		return zeros(r.Builder, ir.Types(op.Results))
	}
	a, summed := analyseSums(op, p.totalled, p.varying)
	l := p.lowering(r, &frame{size: lanes}, body, a)
	l.holdTotals(summed)
	switch crosses := body.CrossesLanes() || len(l.summed) > 0; {
	case !crosses && (p.inner && len(op.LaneLimits()) > 0 || l.diverges && p.light(op)):
		return p.keep(r, op, args)
	case crosses && p.inner:
		// Its lanes cannot be joined with the outer map's, which could not keep them packed.
		defer func(was Treatment) { p.Treatment = was }(p.Treatment)
		p.Treatment = Mask
	}
	if limits := op.LaneLimits(); len(limits) > 0 && p.Treatment != Mask {
		return l.leadingLanes(op, args, ir.Each(limits, r.Lookup))
	}
	params := []*val{l.laneIndex()}
	for _, x := range args {
		params = append(params, l.local(x))
	}
	var limits []*val
	for _, length := range op.LaneLimits() {
		limits = append(limits, invariant(r.Lookup(length)))
	}
	return l.mapResults(op, l.mapBody(body, params, limits))
}

// leadingLanes batches a map of which only the lanes below all limits run. Those are packed as they are, so no row moves.
func (l *lowering) leadingLanes(op *ir.Op, args, limits []*ir.Value) []*ir.Value {
	body, count := op.Regions[0], limits[0]
	for _, other := range limits[1:] {
		count = l.Apply(ir.Min, count, other)
	}
	l.frame.count = count
	run := func() []*ir.Value {
		index := l.laneIndex()
		index.bare = true
		return l.rowsOf(l.region(body, prepend(index, l.bareAll(args))))
	}
	if !slices.ContainsFunc(body.Ops, func(inner *ir.Op) bool { return inner.HasEffects() || !inner.Speculable() }) {
		return run() // It does no harm if no lane is live.
	}
	results := l.If(l.Compare(ir.GT, count, l.Scalar(array.Int32, 0)), run, func() []*ir.Value { return zeros(l.Builder, ir.Types(op.Results)) })
	return ir.Each(results, l.live)
}

func (p *level) light(op *ir.Op) bool {
	return !p.inner && p.Treatment <= Lanes && p.Light != nil && p.Light(op)
}

// keep copies op with the maps that it holds.
func (p *level) keep(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	defer func(was bool) { p.verbatim = was }(p.verbatim)
	p.verbatim = true
	return r.Copy(op, args)
}
