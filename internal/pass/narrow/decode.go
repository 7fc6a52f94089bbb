package narrow

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	// mostCodeWords is the most words of codes in a block, whose code is written out.
	mostCodeWords = 8
	// leastRun is the shortest run for which a value is kept once, in a word of its own.
	leastRun = 4
	// mostDecoderOps bounds the size of a decoder.
	mostDecoderOps = 32
)

// decoder is the elementwise expression that makes a weight of its codes.
type decoder struct {
	product
	steps map[viewed]*step
	// codes and coarse are its inputs, with the weight's shape. The coarse ones are constant in runs along the sum.
	codes  *ir.Value
	coarse []*ir.Value
}

// step is a value in a decoder: an op on other steps, one number, or an input.
type step struct {
	op     *ir.Op
	args   []*step
	number *array.Array
	input  *ir.Value
}

// viewed is a value as the weight sees it, through some views.
type viewed struct {
	value *ir.Value
	views *view
}

// view is a list of ops, the innermost first.
type view struct {
	op    *ir.Op
	outer *view
}

// decoding gives the product of floats and a narrow weight, which it decodes as it goes, or nil.
// An element of the weight is a block of codes, and then a word for each coarse input.
func (p product) decoding() *ir.Value {
	if p.result.DType != array.Float32 {
		return nil
	}
	d := &decoder{product: p, steps: map[viewed]*step{}}
	root := d.follow(viewed{value: p.right})
	if root == nil || d.codes == nil {
		return nil
	}
	f, isSigned := d.fields()
	axis, size := p.packedAxis(rightSide), p.length()
	for _, v := range d.coarse {
		size = arith.GCD(size, p.runsOf(v)[axis])
	}
	if len(d.coarse) == 0 && p.isConstant(p.right) {
		size = largestDivisor(size, f.perWord())
	} else {
		size = largestDivisor(size, mostCodeWords*f.perWord())
	}
	codeWords := arith.CeilDiv(size, f.perWord())
	if codeWords+len(d.coarse) >= size {
		return nil
	}
	var words *ir.Value
	if p.isConstant(p.right) {
		words = p.pack(p.blocks(p.toWord(d.codes), axis, size), f)
	} else {
		f = storedFields(f.bits)
		words = p.storedWords(d.codes, f.bits, size)
	}
	if words == nil {
		return nil
	}
	parts := []*ir.Value{words}
	for _, v := range d.coarse {
		parts = append(parts, p.toWord(p.perBlock(v, axis, size)))
	}
	x := p.blocks(p.left, p.packedAxis(leftSide), size)
	return p.emit(x, p.Concat(p.right.Rank(), parts...), func(left, right []*ir.Value) (total *ir.Value) {
		inputs := map[*ir.Value]*ir.Value{}
		for i, v := range d.coarse {
			inputs[v] = p.fromWord(right[codeWords+i], v.DType)
		}
		for i, x := range left {
			inputs[d.codes] = p.fromWord(p.field(right, f, i, isSigned), d.codes.DType)
			w := d.apply(root, inputs, map[*step]*ir.Value{})
			if i == 0 {
				total = p.Apply(ir.Mul, x, w)
			} else {
				total = p.Apply(ir.FMA, x, w, total)
			}
		}
		return total
	})
}

// follow returns the step that gives a value, or nil if it is no part of a decoder.
func (d *decoder) follow(v viewed) *step {
	s, found := d.steps[v]
	if !found && len(d.steps) < mostDecoderOps {
		s = d.newStep(v)
		d.steps[v] = s
	}
	return s
}

func (d *decoder) newStep(v viewed) *step {
	x, op := v.value, v.value.Op
	if x.DType.Size() > 4 {
		return nil
	}
	if number := x.Splat(); number != nil {
		return &step{number: &array.Array{Type: array.Of(x.DType), Data: number.Data}}
	}
	whole := x
	for view := v.views; view != nil; view = view.outer {
		whole = d.Op(view.op.Kind, view.op.Attr, whole)
	}
	switch {
	case d.runsOf(whole)[d.packedAxis(rightSide)] >= min(leastRun, max(d.length(), 2)):
		d.coarse = append(d.coarse, whole)
		return &step{input: whole}
	case op != nil && op.Kind.Has(ir.StaticView) && !isRepeated(x):
		return d.follow(viewed{op.Args[0], &view{op, v.views}})
	case op != nil && (op.Kind.Elementwise() || op.Kind == ir.Bitcast) && !unpacks(op):
		args := ir.Each(op.Args, func(arg *ir.Value) *step { return d.follow(viewed{arg, v.views}) })
		if slices.Contains(args, nil) {
			return nil
		}
		return &step{op: op, args: args}
	case d.codes == nil && (x.DType.Size() < 4 || x.DType.Is(array.Integer) && d.rangeOf(x).within(bytes)):
		d.codes = whole
		return &step{input: whole}
	}
	return nil
}

// unpacks reports whether op ends the unpacking of codes from their file's format: it masks what was shifted by differing amounts.
func unpacks(op *ir.Op) bool {
	return op.Kind == ir.And && slices.ContainsFunc(op.Args, func(x *ir.Value) bool {
		return (x.Is(ir.ShiftRightLogical) || x.Is(ir.ShiftRightArithmetic)) && x.Op.Args[1].Splat() == nil
	})
}

// fields chooses the fewest bits that hold the codes.
func (d *decoder) fields() (f fields, isSigned bool) {
	r := d.rangeOf(d.codes)
	switch {
	case d.codes.DType.IsHalf():
		return fields{bits: 16, lanes: 2}, false
	case r.within(nibbles), r.within(signedNibbles):
		return fields{bits: 4, lanes: 4}, r.low < 0
	case r.within(bytes), r.within(signedBytes):
		return fields{bits: 8, lanes: 4}, r.low < 0
	}
	return fields{bits: 16, lanes: 2}, d.codes.DType.Is(array.Signed)
}

// apply emits a step on scalars.
func (d *decoder) apply(s *step, inputs map[*ir.Value]*ir.Value, done map[*step]*ir.Value) *ir.Value {
	switch {
	case s.input != nil:
		return inputs[s.input]
	case done[s] != nil:
	case s.number != nil:
		done[s] = d.Constant(s.number)
	default:
		done[s] = d.Op(s.op.Kind, s.op.Attr, ir.Each(s.args, func(arg *step) *ir.Value { return d.apply(arg, inputs, done) })...)
	}
	return done[s]
}
