package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// A joint is a region's forward pass followed by its backward pass, as one
// function. Control flow copies parts of it into two ops. Whatever the backward
// op is not handed from the forward one, as a residual, it computes again.
type joint struct {
	f    *ir.Func
	turn int // the number of ops in the forward pass

	inputs, results []*ir.Value
	seeds           []*ir.Value // the cotangent of each result that is wanted
	sums            []*ir.Value // for each capture, its cotangent so far, if it is active
	grads           []*ir.Value // the cotangent of each input, or nil; a capture's includes its sum
	products        []product   // further terms of the captures' cotangents
	operands        []*ir.Value // of all those
	residuals       []*ir.Value

	stackedValues, summedValues map[*ir.Value]bool // as in deriver, for the forward pass
}

// join reverses body, whose parameters from firstCapture on are captures.
// Within a map, varying marks the parameters that differ between lanes. Otherwise it is nil.
func (d deriver) join(body *ir.Func, active, wanted, varying []bool, firstCapture int, worthDeferring func(*ir.Op) bool) *joint {
	pos := d.Pos
	d.Builder = compose.On(ir.NewBuilder())
	d.Pos = pos
	j := &joint{inputs: d.Params(ir.Types(body.Body.Params))}
	d.stacked = stackedIn(body.Body, varying)
	t := d.record(body, j.inputs, active, wanted)
	j.results, j.turn = t.results, len(d.Current().Ops)
	j.stackedValues, j.summedValues = stackedIn(d.Current(), varying), d.totals

	j.seeds = d.Params(ir.Types(only(j.results, wanted)))
	seeds, _ := spread(j.seeds, wanted)
	sums := t.cotangents()
	sums.deferral = &deferral{deriver: d, firstCapture: firstCapture, worth: worthDeferring}
	j.sums = make([]*ir.Value, len(active)-firstCapture)
	for i, p := range body.Body.Params[firstCapture:] {
		if active[firstCapture+i] {
			j.sums[i] = d.Param(p.Type)
			sums.sums[p.ID] = j.sums[i]
		}
	}
	j.grads, j.products = t.reverse(seeds, sums), sums.deferral.products
	for _, p := range j.products {
		j.operands = append(j.operands, operandsOf(p.op)...)
	}
	j.f = d.Finish(body.Name)
	return j
}

// summed marks the captures whose sums the backward pass adds to.
func (j *joint) summed() []bool {
	changed := make([]bool, len(j.sums))
	for i, grad := range j.grads[len(j.inputs)-len(j.sums):] {
		changed[i] = grad != j.sums[i]
	}
	return changed
}

func (j *joint) backwardPart() part {
	return part{f: j.f, outputs: slices.Concat(j.grads, j.operands), from: j.turn, to: len(j.f.Body.Ops), additive: true}
}

// store chooses the residuals: the results that the backward pass needs, of the
// ops that it does not repeat. It reports which inputs the backward pass needs.
func (j *joint) store(repeats func(*ir.Op) bool) []bool {
	var stored []*ir.Value
	for _, op := range j.f.Body.Ops[:j.turn] {
		if !repeats(op) {
			stored = append(stored, j.heldByLanes(op)...)
		}
	}
	needed, _ := j.backwardPart().needs(stored)
	j.residuals = only(stored, needed.of(stored))
	return needed.of(j.inputs)
}

// maxRepeatedOps is the most light ops that are worth computing in place of one load.
const maxRepeatedOps = 6

// whenCheap repeats views, and short computations on the inputs that are at hand
// in the backward pass anyway. With reads, those may index the inputs.
func (j *joint) whenCheap(atHand []bool, reads bool) func(*ir.Op) bool {
	cost := ir.Repeat(maxRepeatedOps+1, j.f.NumValues)
	for _, v := range only(j.inputs, atHand) {
		cost[v.ID] = 0
	}
	for _, op := range j.f.Body.Ops[:j.turn] {
		total := 0
		if !isView(op) {
			total++
			if !isLight(op.Kind) && (!reads || !isRead(op.Kind)) {
				continue
			}
		}
		for _, v := range op.Args {
			total += cost[v.ID]
		}
		cost[op.Results[0].ID] = min(total, maxRepeatedOps+1)
	}
	return func(op *ir.Op) bool {
		return isView(op) || len(op.Results) == 1 && cost[op.Results[0].ID] <= maxRepeatedOps
	}
}

func isView(op *ir.Op) bool {
	switch op.Kind {
	case ir.Constant, ir.Iota, ir.Broadcast, ir.Reshape, ir.Transpose, ir.Reverse:
		return true
	default:
		return false
	}
}

func isLight(kind ir.Kind) bool {
	switch kind {
	case ir.Add, ir.Sub, ir.Mul, ir.Neg, ir.Max, ir.Min, ir.Clamp, ir.Compare, ir.Select, ir.Convert, ir.Not, ir.And, ir.Or:
		return true
	default:
		return false
	}
}

func isRead(kind ir.Kind) bool {
	return kind == ir.Slice || kind == ir.DynamicSlice || kind == ir.Gather
}

// forward emits the forward pass, and gives the results and the residuals.
func (j *joint) forward(b *ir.Builder, inputs []*ir.Value) (results, residuals []*ir.Value) {
	values := part{f: j.f, outputs: slices.Concat(j.results, j.residuals), to: j.turn}.emit(b, j.inputs, inputs)
	return values[:len(j.results):len(j.results)], values[len(j.results):]
}

// backward emits the backward pass, and gives grads and operands. Inputs that it does not need may be nil.
func (j *joint) backward(b *ir.Builder, inputs, residuals, seeds, sums []*ir.Value) (grads, operands []*ir.Value) {
	sums = slices.Clone(sums)
	for i, sum := range j.sums {
		if sum != nil && sums[i] == nil {
			sums[i] = b.Full(sum.Type, 0)
		}
	}
	values := j.backwardPart().emit(b, slices.Concat(j.inputs, j.residuals, j.seeds, j.sums), slices.Concat(inputs, residuals, seeds, sums))
	return values[:len(j.grads):len(j.grads)], values[len(j.grads):]
}

// A part is the ops of a function that some of its values depend on.
type part struct {
	f       *ir.Func
	outputs []*ir.Value // nil is allowed, and stays nil
	// The ops in this range have their effects. The others have run before, and are repeated without.
	from, to int
	additive bool // in that range, adding zeros is left out
}

// needs finds the values that the part uses if those in known are given, and the ops that it runs.
func (p part) needs(known []*ir.Value) (values marks, ops []bool) {
	values, ops = make(marks, p.f.NumValues), make([]bool, len(p.f.Body.Ops))
	given := make(marks, p.f.NumValues)
	given.set(known)
	values.set(p.outputs)
	computed := func(v *ir.Value) bool { return values[v.ID] && !given[v.ID] }
	for i, op := range slices.Backward(p.f.Body.Ops) {
		ops[i] = slices.ContainsFunc(op.Results, computed) || p.from <= i && i < p.to && op.HasEffects()
		if ops[i] {
			values.set(op.Args)
			values.set(op.Captures())
		}
	}
	return values, ops
}

// emit copies the part, with values in place of known.
func (p part) emit(b *ir.Builder, known, values []*ir.Value) []*ir.Value {
	first := false // the op that is being copied has not run before
	r := ir.NewRewriter(b, p.f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		switch {
		case !first:
			return withoutEffects(r, op, args)
		case p.additive && op.Kind == ir.Add && args[0].IsZeros():
			return args[1:]
		default:
			return r.Copy(op, args)
		}
	})
	given := make([]*ir.Value, p.f.NumValues)
	for i, v := range known {
		if v != nil {
			given[v.ID] = values[i]
		}
	}
	r.Bind(only(known, present(known)), only(values, present(known)))
	_, runs := p.needs(known)
	for i, op := range p.f.Body.Ops {
		if runs[i] {
			first = p.from <= i && i < p.to
			r.Visit(op)
			for _, v := range op.Results { // A loop may be repeated for only a part of its state.
				if given[v.ID] != nil {
					r.Bind(one(v), one(given[v.ID]))
				}
			}
		}
	}
	outputs, _ := spread(r.LookupAll(only(p.outputs, present(p.outputs))), present(p.outputs))
	return outputs
}

// withoutEffects copies an op that has run before.
func withoutEffects(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	switch {
	case op.Kind == ir.HostCall && len(op.Results) > 0:
		panic(&fault.Error{Kind: fault.ErrUnsupported, Pos: op.Pos, Op: op.Host().Name, Message: "reverse mode needs " +
			"its results again, but a loop whose number of trips is not a constant has no room to store them, and Go is never called twice"})
	case op.Kind == ir.HostCall:
		return nil
	case op.Kind == ir.Call && op.HasEffects():
		callee := op.Callee()
		quiet := ir.Rewrite(callee, withoutEffects)
		quiet.Derivative = callee.Derivative
		return r.Emit(ir.Call, quiet, args)
	default:
		return r.Copy(op, args)
	}
}
