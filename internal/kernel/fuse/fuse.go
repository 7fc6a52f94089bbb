// Package fuse decides which values of a function are stored in memory. Every
// other one is computed where it is used, inside the loop nest of a stored one.
//
// It walks backwards. A producer is inlined if all its uses evaluate it at the
// same index of the same nest, once for each element, or if it costs next to nothing.
package fuse

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/live"
)

// Placement is the decision for one function, in the form that package legalize gives.
type Placement struct {
	Func *ir.Func
	// Limits says where the loops of Func's ops end.
	Limits map[*ir.Op]live.Limits
	Dense  map[*ir.Value]Dense

	stored  []bool  // by value
	uses    []int32 // by value
	light   map[*ir.Op][]bool
	demands []demand // by value
	price   []int    // by value: what it costs to compute again
	nextID  int

	overwrites *overwrites
	position   map[*ir.Op]int // in program order, from 1
	lastUse    []int          // by value: the position of the last op whose nests need it

	siblings
}

// Stored reports whether v is in memory.
func (p *Placement) Stored(v *ir.Value) bool { return p.stored[v.ID] }

// Uses is the number of times that v is an operand or a region's result.
func (p *Placement) Uses(v *ir.Value) int { return int(p.uses[v.ID]) }

// Scheduled reports whether op is a loop or branch around kernels, rather than within one.
func (p *Placement) Scheduled(op *ir.Op) bool {
	_, light := p.light[op]
	return (op.Kind == ir.While || op.Kind == ir.Case) && !light
}

// IsSink reports whether a While within a kernel only writes slices of its value i, which stays in memory.
func (p *Placement) IsSink(op *ir.Op, i int) bool { return i < len(p.light[op]) && p.light[op][i] }

// IsCopy reports whether op's result has the bytes of its operand.
func IsCopy(op *ir.Op) bool {
	return op.Kind == ir.Reshape || op.Kind == ir.Bitcast || op.Kind == ir.InMemory
}

// Reinterpreted is the value whose memory a Words op reads. It looks past a Reshape, which would be a copy.
func Reinterpreted(op *ir.Op) *ir.Value {
	if x := op.Args[0]; x.Is(ir.Reshape) {
		return x.Op.Args[0]
	}
	return op.Args[0]
}

// nest is what is known of the loop nest that a value would be inlined in.
type nest struct {
	hasProduct, hasSum bool
	// awaited is the product that the nest is kept for, as it has taken that product's quantisation.
	awaited *ir.Op
	// parts lists what it stores, if it may have siblings, and joined is the nest that has taken them over.
	parts  []Part
	joined *nest
}

// admits reports whether a product may be summed in d's nest.
func (d demand) admits(product *ir.Op) bool {
	return d.roomy && !d.nest.hasProduct && (d.nest.awaited == nil || d.nest.awaited == product)
}

// demand is how a value is used.
type demand struct {
	nest *nest // nil if there is no use
	// context identifies the index at which the value is needed.
	context int
	// several means in more than one context, and repeated more than once for each element.
	several, repeated bool
	// roomy means that a reduction here would run along its own results' last axis, in no other reduction.
	roomy bool
	// tiled means by a product's register tiles, which need plain strides.
	tiled bool
	// strays means in an order that is not known, or only in part.
	strays bool
	// vectorAxis is 1 + the axis that holds the components of an index, if the value is used only as indices.
	vectorAxis int
	// doublings is how often the code for an element has doubled since the nest's root, by written-out terms and divided indices.
	doublings int
	// aligned lists the nests that use the value, if each may have siblings and needs just the element that it is storing.
	aligned []*nest
}

const (
	maxCost   = 1 << 20
	cheap     = 6 // the most that a value may cost to be computed again at each use
	hoistable = 8 // the costliest op that has no branch, and so can leave a loop

	mostDoublings = 8
)

// Place decides for f, once it has been trimmed to its run-time lengths.
func Place(f *ir.Func) *Placement {
	f, limits := live.Trim(readFirst(f))
	n := f.NumValues
	p := &Placement{
		Func: f, Limits: limits, Dense: map[*ir.Value]Dense{},
		stored: make([]bool, n), uses: make([]int32, n), light: map[*ir.Op][]bool{},
		demands: make([]demand, n), price: make([]int, n),
		overwrites: findOverwrites(f), position: map[*ir.Op]int{}, lastUse: make([]int, n),
		siblings: siblings{nests: map[Part]*nest{}, stretches: map[*ir.Op]int{}, firstUse: make([]int, n), followsSum: make([]bool, n)},
	}
	p.survey(f.Body)
	p.region(f.Body)
	if limits != nil {
		p.placeDense()
	}
	return p
}

func (p *Placement) survey(r *ir.Region) {
	for _, v := range r.Params {
		p.price[v.ID] = leafPrice(v)
	}
	for _, op := range r.Ops {
		p.position[op] = len(p.position) + 1
		p.locate(op)
		for _, v := range op.Args {
			p.uses[v.ID]++
		}
		for _, inner := range op.Regions {
			p.survey(inner)
		}
		for _, v := range op.Results {
			p.price[v.ID] = p.priceOf(op, v)
		}
	}
	for _, v := range r.Results {
		p.uses[v.ID]++
		p.firstUse[v.ID] = cmp.Or(p.firstUse[v.ID], len(p.position)+1)
	}
}

func leafPrice(v *ir.Value) int {
	if v.Len() <= 1 {
		return 0
	}
	return maxCost
}

// priceOf counts the instructions from scalars and from much smaller arrays to v.
func (p *Placement) priceOf(op *ir.Op, v *ir.Value) int {
	switch {
	case op.Kind == ir.Iota, op.Kind == ir.Broadcast && v.Len() >= 4*op.Args[0].Len():
		return 0
	case IsPointwise(op):
		price := elementwise.Cost(op.Kind, op.Args[len(op.Args)-1].DType)
		for _, arg := range op.Args {
			price += p.price[arg.ID]
		}
		return min(price, maxCost)
	case IsView(op) && op.Kind != ir.Gather && op.Kind != ir.InMemory && v.Len() > 1:
		return p.price[op.Args[0].ID]
	default:
		return leafPrice(v)
	}
}

func (p *Placement) store(values ...*ir.Value) {
	for _, v := range values {
		p.stored[v.ID] = true
	}
}

func (p *Placement) demand(d demand, values ...*ir.Value) {
	for _, v := range values {
		old := &p.demands[v.ID]
		if old.nest == nil {
			*old = d
			continue
		}
		// A scalar has only one index.
		old.several = old.several || d.several || old.nest != d.nest || old.context != d.context && v.Len() > 1
		old.repeated, old.roomy, old.tiled = old.repeated || d.repeated, old.roomy && d.roomy, old.tiled || d.tiled
		old.strays, old.doublings = old.strays || d.strays, max(old.doublings, d.doublings)
		if old.vectorAxis != d.vectorAxis {
			old.vectorAxis = 0
		}
		if old.aligned == nil || d.aligned == nil || len(old.aligned) > mostSiblings {
			old.aligned = nil
		} else {
			old.aligned = distinctJoints(slices.Concat(old.aligned, d.aligned))
		}
	}
}

// moved is d seen through a change of index.
func (p *Placement) moved(d demand) demand {
	p.nextID++
	d.context, d.vectorAxis, d.aligned = p.nextID, 0, nil
	return d
}

// often is the demand for operands that d's nest reads at will.
func (p *Placement) often(d demand) demand {
	d = p.moved(d)
	d.repeated, d.strays, d.roomy, d.tiled = true, true, false, false
	return d
}

func (p *Placement) region(r *ir.Region) {
	p.store(r.Params...)
	p.store(r.Results...)
	for _, op := range slices.Backward(r.Ops) {
		if op.Kind == ir.While || op.Kind == ir.Case {
			if light, sinks := lightAlone(op, p.uses); light && !p.hasLimits(op) {
				p.light[op] = sinks
			}
		}
		if p.Scheduled(op) || op.Kind == ir.HostCall {
			p.store(op.Args...)
			p.store(op.Results...)
			p.store(p.Limits[op].Scalars()...)
			p.enter(op)
			continue
		}
		needed := slices.DeleteFunc(slices.Clone(op.Results), func(v *ir.Value) bool {
			return !p.stored[v.ID] && p.demands[v.ID].nest == nil
		})
		if len(needed) == 0 {
			continue
		}
		d, last := p.demands[needed[0].ID], p.lastUse[needed[0].ID]
		isRoot := len(op.Results) > 1 || p.stored[needed[0].ID]
		if !isRoot {
			d = p.share(op, d)
		}
		if isRoot || !p.inlines(op, d) {
			p.store(needed...)
			d, last = p.rootDemand(Part{Op: op}), p.position[op]
		}
		for _, v := range op.Inputs() {
			p.lastUse[v.ID] = max(p.lastUse[v.ID], last)
		}
		p.store(p.Limits[op].Scalars()...)
		d.nest.awaited = cmp.Or(d.nest.awaited, p.quantises(op))
		p.operands(op, d)
		p.demand(p.often(d), op.Captures()...)
	}
}

// hasLimits reports whether an op within a loop or branch must keep to limits, for which it needs loops of its own.
func (p *Placement) hasLimits(control *ir.Op) bool {
	for op := range (&ir.Region{Ops: []*ir.Op{control}}).All() {
		if l := p.Limits[op]; l.Terms != nil || l.Margin != nil {
			return true
		}
	}
	return false
}

// enter places the values of op's regions. What they take from outside is computed
// outside, unless it is free: they may run many times.
func (p *Placement) enter(op *ir.Op) {
	for _, r := range op.Regions {
		p.region(r)
	}
	for _, v := range op.Captures() {
		p.demands[v.ID].several, p.demands[v.ID].repeated = true, true
	}
}

func (p *Placement) inlines(op *ir.Op, d demand) bool {
	v, once := op.Results[0], !d.several && !d.repeated
	switch {
	case op.Kind == ir.Words:
		return true
	case op.Kind == ir.Iota:
		return !d.tiled
	case d.doublings >= mostDoublings && (op.Kind == ir.Reshape || op.Kind.Has(ir.Reduction)):
		return false
	case p.outlives(op):
		return false
	case op.Kind == ir.Gather:
		return once
	case op.Kind == ir.DynamicSlice && v.Len() == 1:
		return !d.several
	case op.Kind == ir.Transpose:
		return !d.repeated || d.tiled || keepsLastAxis(op) || d.strays
	case IsView(op):
		return true
	case op.Kind == ir.Extent:
		return !d.tiled
	case op.Kind == ir.Concat:
		return d.vectorAxis == op.Axis()+1 || once && !d.strays && joinsRows(op)
	case once && p.quantises(op) != nil:
		// If the product cannot come along, it is better to store these bytes than its wide sums.
		return d.admits(p.quantises(op))
	case IsPointwise(op) && d.nest.hasProduct && p.joinsProduct(op):
		return false // One array is stored either way, and this one frees the other operands sooner.
	case IsPointwise(op):
		hoists := v.Len() == 1 && !d.several && elementwise.Cost(op.Kind, op.Args[0].DType) <= hoistable
		return once || !d.tiled && (hoists || p.price[v.ID] <= cheap || p.savesMemory(op))
	case !op.Kind.Has(ir.Reduction) || !once:
		return false
	case len(d.nest.joint().parts) > 1:
		return false
	case IsProduct(op), op.HasWords():
		return d.admits(op)
	default:
		return Terms(op) <= UnrolledTerms || d.roomy && !d.nest.hasProduct && (v.Len() == 1 || !runsAlongTerms(op))
	}
}

// quantises returns the product whose sums op converts to bytes, by way of pointwise ops that nothing else uses, or nil.
func (p *Placement) quantises(op *ir.Op) *ir.Op {
	if op.Kind != ir.Convert || op.Results[0].DType.Size() > 1 {
		return nil
	}
	for IsPointwise(op) {
		x := p.soleArray(op)
		if x == nil || x.Op == nil || p.uses[x.ID] > 1 {
			return nil
		}
		op = x.Op
		if op.Kind == ir.Convert && op.Results[0].DType.Size() == 1 {
			return nil
		}
	}
	if !IsProduct(op) {
		return nil
	}
	return op
}

// joinsProduct reports whether op combines arrays too large for the cache, one of which would be a product's epilogue.
func (p *Placement) joinsProduct(op *ir.Op) bool {
	const leastBytes = 2 << 20
	arrays := slices.DeleteFunc(slices.Clone(op.Args), func(v *ir.Value) bool { return p.price[v.ID] == 0 || v.Bytes() < leastBytes })
	return len(arrays) > 1 && slices.ContainsFunc(arrays, p.isEpilogue)
}

// isEpilogue reports whether v comes from a product by pointwise ops, with no other use of any value on the way.
func (p *Placement) isEpilogue(v *ir.Value) bool {
	if v.Op == nil || p.uses[v.ID] > 1 {
		return false
	}
	return IsProduct(v.Op) || IsPointwise(v.Op) && slices.ContainsFunc(v.Op.Args, p.isEpilogue)
}

// savesMemory reports whether a pointwise op is a trifle on one array that is likely
// to be stored anyway, so that storing its own result would only add traffic.
func (p *Placement) savesMemory(op *ir.Op) bool {
	x := p.soleArray(op)
	if x == nil {
		return false
	}
	if op.Kind == ir.Convert {
		return (x.Op == nil || x.Is(ir.Constant) || x.Is(ir.Folded)) && x.DType.Size() < op.Results[0].DType.Size()
	}
	return elementwise.Cost(op.Kind, x.DType) <= 2 && (x.Op == nil || p.uses[x.ID] > 1 && !IsPointwise(x.Op))
}

// soleArray returns the one operand of op that costs anything to read, or nil if there are more or none.
func (p *Placement) soleArray(op *ir.Op) *ir.Value {
	arrays := slices.DeleteFunc(slices.Clone(op.Args), func(v *ir.Value) bool { return p.price[v.ID] == 0 })
	if len(arrays) != 1 {
		return nil
	}
	return arrays[0]
}

// joinsRows reports whether a Concat has few parts, which are cheap to read, and whole vectors lie within one of them.
func joinsRows(op *ir.Op) bool {
	const mostParts, leastRow = 3, 32
	return len(op.Args) <= mostParts && array.Count(op.Results[0].Shape[op.Axis()+1:]) >= leastRow &&
		!slices.ContainsFunc(op.Args, func(x *ir.Value) bool { return x.Op != nil && !x.Is(ir.Slice) })
}
