package live

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// analysis holds what is needed of each value.
type analysis struct {
	needs [][]prefix // by value, then by axis; nil until a use is found
	place []int      // by value: where it is defined, in program order
	ops   map[*ir.Op]prefixes
	depth int // of the loop in hand
}

// prefixes is Limits before its lengths are computed.
type prefixes struct{ results, terms, piece []prefix }

func analyse(f *ir.Func) *analysis {
	a := &analysis{needs: make([][]prefix, f.NumValues), place: make([]int, f.NumValues), ops: map[*ir.Op]prefixes{}}
	a.number(f.Body, 0)
	a.needWhole(f.Body.Results)
	a.region(f.Body)
	return a
}

// number gives places to the values of r, from next on, and returns the one after them.
func (a *analysis) number(r *ir.Region, next int) int {
	define := func(values []*ir.Value) {
		for _, v := range values {
			a.place[v.ID] = next
		}
		next++
	}
	define(r.Params)
	for _, op := range r.Ops {
		for _, inner := range op.Regions {
			next = a.number(inner, next)
		}
		define(op.Results)
	}
	return next
}

// isKnown reports whether the lengths of p are computed before v is. They and v all reach some use of v, so their places tell.
func (a *analysis) isKnown(p prefix, v *ir.Value) bool {
	return !slices.ContainsFunc(p, func(l length) bool { return a.place[l.of.ID] >= a.place[v.ID] })
}

// need notes that a use needs those prefixes of v. Axes for which it gives none are needed whole.
func (a *analysis) need(v *ir.Value, prefixes []prefix) {
	joined := make([]prefix, v.Rank())
	for axis, p := range prefixes[:min(len(prefixes), v.Rank())] {
		if v.Shape[axis] <= 1 || !a.isKnown(p, v) {
			continue
		}
		joined[axis] = p
		if old := a.needs[v.ID]; old != nil {
			joined[axis] = p.join(old[axis])
		}
	}
	a.needs[v.ID] = joined
}

func (a *analysis) needWhole(values []*ir.Value) {
	for _, v := range values {
		a.need(v, nil)
	}
}

// region works back from what is needed of r's results.
func (a *analysis) region(r *ir.Region) {
	for _, op := range slices.Backward(r.Ops) {
		switch {
		case op.Kind == ir.While:
			a.loop(op)
		case op.Kind == ir.Case:
			for _, inner := range op.Regions {
				a.handOn(op.Results, inner.Results)
				a.region(inner)
			}
			a.needWhole(op.Args)
		case op.Kind.Has(ir.Control|ir.Effectful) || op.Results[0].Len() == 0:
			a.needWhole(op.Inputs())
		default:
			a.op(op)
		}
	}
}

// handOn needs of each of to what is needed of its counterpart in from.
func (a *analysis) handOn(from, to []*ir.Value) {
	for i, v := range from {
		if needed := a.needs[v.ID]; needed != nil {
			a.need(to[i], needed)
		}
	}
}

// loop finds what is needed of a While's state: by what comes after it, by its condition, and by the next trip.
// It gathers that in the body's parameters, and goes through the body until they need no more. A prefix that keeps growing becomes whole.
func (a *analysis) loop(op *ir.Op) {
	const rounds, mostDepth = 3, 2 // the time grows as a power of the depth
	cond, body := op.Regions[0], op.Regions[1]
	a.depth++
	a.needWhole(cond.Results)
	a.region(cond)
	a.handOn(cond.Params, body.Params)
	a.handOn(op.Results, body.Params)
	if a.depth > mostDepth {
		a.needWhole(body.Params)
	}
	for round, grown := 1, true; grown; round++ {
		before := ir.Each(body.Params, func(v *ir.Value) []prefix { return a.needs[v.ID] })
		a.handOn(body.Params, body.Results)
		a.region(body)
		grown = false
		for i, v := range body.Params {
			if (before[i] == nil) == (a.needs[v.ID] == nil) && slices.EqualFunc(before[i], a.needs[v.ID], slices.Equal) {
				continue
			}
			grown = true
			if round >= rounds {
				a.needWhole(body.Params)
			}
		}
	}
	a.handOn(body.Params, op.Args)
	a.depth--
}

func (a *analysis) op(op *ir.Op) {
	var out []prefix
	for _, v := range op.Results {
		switch own := a.needs[v.ID]; {
		case own == nil:
		case out == nil:
			out = slices.Clone(own)
		case len(own) == len(out):
			for axis := range out {
				out[axis] = out[axis].join(own[axis])
			}
		}
	}
	if out == nil {
		return // it is dead
	}
	found := prefixes{results: out}
	operands := a.operands(op, &found)
	for i, x := range op.Args {
		if i < len(operands) {
			a.need(x, operands[i])
		} else {
			a.need(x, nil)
		}
	}
	a.needWhole(op.Captures())
	a.ops[op] = found
}

// operands gives the prefixes that op needs of its first operands, and completes its limits.
func (a *analysis) operands(op *ir.Op, found *prefixes) [][]prefix {
	out := found.results
	one := func(in []prefix) [][]prefix { return [][]prefix{in} }
	switch op.Kind {
	case ir.Unpad:
		found.results = nil
		shape := op.Args[0].Shape
		return one(ir.Each(ir.Axes(len(shape)), func(axis int) prefix { return prefixOf(op.Args[1+axis], shape[axis]) }))
	case ir.Repad:
		found.results = nil
		return nil
	case ir.Compact:
		found.results = nil
		return one([]prefix{prefixOf(op.Args[1], op.Args[0].Len())})
	case ir.Extent:
		return one(a.extent(op, out))
	case ir.Reduce:
		return ir.Repeat(trimReduce(op, found), len(op.Results))
	case ir.Dot, ir.WordDot:
		return trimDot(op, found)
	case ir.Pad:
		return one(trimPad(op, found))
	case ir.DynamicUpdateSlice:
		found.piece = defined(op.Args[1], out)
		return [][]prefix{out, found.piece}
	case ir.Scatter:
		return append(ir.Repeat(out, len(op.Results)), scattered(op)...)
	case ir.Sort, ir.TopK:
		out[len(out)-1] = nil
		return ir.Repeat(out, len(op.Args))
	case ir.Cumulative:
		if spec := op.Attr.(ir.CumulativeSpec); spec.Reverse {
			out[spec.Axis] = nil
		}
		return one(out)
	default:
		return mapped(op, out)
	}
}

// lengthOf is the prefix that an Extent gives.
func lengthOf(extent *ir.Op) prefix {
	return prefixOf(extent.Args[1], extent.Args[0].Shape[extent.Axis()])
}

// extent needs its operand up to its length, or as far as its own result is needed if that is known to be better.
func (a *analysis) extent(op *ir.Op, out []prefix) []prefix {
	axis, length := op.Axis(), lengthOf(op)
	if length == nil || out[axis].isWithin(op.Args[1]) || !a.isKnown(length, op.Args[0]) {
		return out
	}
	return ir.With(out, axis, length)
}

// defined is needed, cut down to the lengths of the Extents without a fill that v is made by.
func defined(v *ir.Value, needed []prefix) []prefix {
	needed = slices.Clone(needed)
	for ; v.Is(ir.Extent) && len(v.Op.Args) == 2; v = v.Op.Args[0] {
		if length := lengthOf(v.Op); length != nil {
			needed[v.Op.Axis()] = length
		}
	}
	return needed
}

// scattered gives the prefixes of a Scatter's indices and updates. Updates whose indices are negative are dropped.
func scattered(op *ir.Op) [][]prefix {
	spec, count := op.Attr.(ir.ScatterSpec), len(op.Results)
	indices, updates := op.Args[count], make([]prefix, op.Args[count+1].Rank())
	places := ir.OtherAxes(len(updates), spec.WindowAxes)
	for i, axis := range ir.OtherAxes(max(indices.Rank(), spec.VectorAxis+1), []int{spec.VectorAxis}) {
		if t := tailOf(indices, axis); t.start != nil && t.fill.Literal() != nil && t.fill.Literal().Float(0) < 0 && len(spec.IndexedAxes) > 0 {
			updates[places[i]] = t.start
		}
	}
	return append([][]prefix{nil}, ir.Repeat(updates, count)...)
}
