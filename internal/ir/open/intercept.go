package open

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A rule emits an op of which some operand is open, and returns its results with their true shapes.
// It is given the op as it was asked for, without results.
type rule func(t *Tracker, op *ir.Op) []*ir.Value

// rules has no entry for an op that pins its operands.
var rules [256]rule

func init() {
	for _, kind := range ir.Kinds() {
		if kind.Elementwise() {
			rules[kind] = (*Tracker).elementwise
		}
	}
	rules[ir.Barrier], rules[ir.Bitcast] = (*Tracker).elementwise, (*Tracker).bitcast
	rules[ir.Call], rules[ir.While], rules[ir.Case] = (*Tracker).call, (*Tracker).loop, (*Tracker).branch
}

// Intercept implements ir.Interceptor.
func (t *Tracker) Intercept(kind ir.Kind, attr ir.Attr, args []*ir.Value, regions []*ir.Region) []*ir.Value {
	was := t.b.Interceptor
	t.b.Interceptor = nil
	defer func() { t.b.Interceptor = was }()
	if t.AnyOpen(args...) || slices.ContainsFunc(regions, func(r *ir.Region) bool { return t.AnyOpen(r.Results...) }) {
		if rules[kind] == nil {
			t.pinOperands(&ir.Op{Kind: kind, Args: args, Regions: regions})
		}
		return rules[kind](t, &ir.Op{Kind: kind, Attr: attr, Args: slices.Clone(args), Regions: regions})
	}
	results := t.b.Emit(kind, attr, args, regions...)
	if kind == ir.Concat && t.rooms[args[0]] != nil { // The op above has checked the operands, and is left unused.
		if y := t.appended(args, int(attr.(ir.Axis))); y != nil {
			return []*ir.Value{y}
		}
	}
	if len(results) == 1 && len(t.elements) > 0 && slices.ContainsFunc(args, func(x *ir.Value) bool { return t.elements[x] != nil }) {
		return []*ir.Value{t.noted(results[0])}
	}
	return results
}

func (t *Tracker) pinOperands(op *ir.Op) {
	values := slices.Clone(op.Args)
	for _, r := range op.Regions {
		values = append(values, r.Results...)
	}
	t.PinShapes("its "+op.Kind.String()+" needs fixed lengths", values...)
}

// emit emits op, whose results all have this true shape.
func (t *Tracker) emit(op *ir.Op, shape []Size) []*ir.Value {
	return ir.Each(t.b.Emit(op.Kind, op.Attr, op.Args, op.Regions...), func(x *ir.Value) *ir.Value { return t.result(x, shape) })
}

// Step begins a step of the front end, such as a node of a model. See isLoose.
func (t *Tracker) Step() { t.first = t.b.NumValues() }

// isLoose reports whether an axis of x is right for any length, as that of a fill or an iota is, and has not been given one.
// Code that knows nothing of lengths makes such axes from the bounds of others, so within a step they take any length with that bound.
func (t *Tracker) isLoose(x *ir.Value, axis int) bool {
	if x.ID < t.first || x.Op == nil || !t.Dim(x, axis).IsConst() || t.exact[x] {
		return false
	}
	switch op := x.Op; op.Kind {
	case ir.Iota:
		return true
	case ir.Extent:
		return op.Axis() != axis && t.isLoose(op.Args[0], axis)
	case ir.Broadcast:
		from := slices.Index(op.Attr.(ir.BroadcastSpec).Axes, axis)
		return from < 0 || op.Args[0].Shape[from] == 1 || t.isLoose(op.Args[0], from)
	case ir.Transpose:
		return t.isLoose(op.Args[0], op.Permutation()[axis])
	case ir.Reshape:
		for _, g := range groups(Consts(op.Args[0].Shape...), Consts(x.Shape...)) {
			if len(g.from) == 1 && slices.Equal(g.to, []int{axis}) {
				return t.isLoose(op.Args[0], g.from[0])
			}
		}
		return false
	default:
		return op.Kind.Elementwise() && !slices.ContainsFunc(op.Args, func(arg *ir.Value) bool { return !t.isLoose(arg, axis) })
	}
}

// EndStep pins those open axes of a step's inputs that a loose axis of its results may have been meant to follow.
func (t *Tracker) EndStep(inputs, results []*ir.Value) {
	for _, x := range inputs {
		for _, length := range t.shapes[x] {
			for _, y := range results {
				for axis, dim := range y.Shape {
					if !length.IsConst() && dim == length.Bound() && t.isLoose(y, axis) {
						t.Pin("its result does not follow the length", length)
					}
				}
			}
		}
	}
}

// Axis is one axis of one of a list of values.
type Axis struct{ Of, Axis int }

const lengthsDiffer = "two lengths must be equal, but are %v and %v"

// Match requires some axes of values to be equal in length, and returns that length. It replaces values to give them all the same Size.
func (t *Tracker) Match(values []*ir.Value, axes ...Axis) Size {
	dim := func(a Axis) Size { return t.Dim(values[a.Of], a.Axis) }
	first := slices.IndexFunc(axes, func(a Axis) bool { return !dim(a).IsConst() })
	if first < 0 {
		return dim(axes[0]) // The IR's own checks see to these.
	}
	length := dim(axes[first])
	fixed := slices.DeleteFunc(slices.Clone(axes), func(a Axis) bool {
		return dim(a).Is(length.Bound()) && t.isLoose(values[a.Of], a.Axis)
	})
	for _, a := range fixed {
		if own := dim(a); !length.IsConst() && (own.IsConst() || length.IsComputed() && !own.IsComputed()) {
			length = own // the better known
		}
	}
	for _, a := range fixed {
		t.Equate(dim(a), length, lengthsDiffer)
	}
	for _, a := range axes {
		values[a.Of] = t.Resize(values[a.Of], ir.With(t.Dims(values[a.Of]), a.Axis, length))
	}
	return length
}

// matchAll is Match for each axis of values of one rank, but for the one to skip. It returns their shape.
func (t *Tracker) matchAll(values []*ir.Value, skip int) []Size {
	shape := t.Dims(values[0])
	for _, x := range values {
		if x.Rank() != len(shape) {
			t.PinShapes("its operands do not fit", values...)
		}
	}
	for axis := range shape {
		if axis != skip {
			shape[axis] = t.Match(values, ir.Each(ir.Axes(len(values)), func(i int) Axis { return Axis{i, axis} })...)
		}
	}
	return shape
}

func (t *Tracker) elementwise(op *ir.Op) []*ir.Value { return t.emit(op, t.matchAll(op.Args, -1)) }

func (t *Tracker) bitcast(op *ir.Op) []*ir.Value {
	x, shape := op.Args[0], t.Dims(op.Args[0])
	y := t.b.Op(op.Kind, op.Attr, x)
	if y.Rank() < x.Rank() {
		t.PinAxes("it joins the elements of that axis", x, y.Rank())
	}
	return []*ir.Value{t.result(y, slices.Concat(shape, Consts(y.Shape...)[min(x.Rank(), y.Rank()):])[:y.Rank()])}
}

// call keeps a call whose derivative may matter, if the function works element by element. It inlines one that has none.
func (t *Tracker) call(op *ir.Op) []*ir.Value {
	callee := op.Callee()
	if len(callee.Body.Ops) == 0 {
		results := slices.Clone(t.b.Emit(op.Kind, op.Attr, op.Args))
		for i, param := range callee.Body.Results {
			results[i] = t.result(results[i], t.Dims(op.Args[param.Index]))
			t.house(results[i], t.rooms[op.Args[param.Index]])
		}
		return results
	}
	if callee.Derivative != nil && t.Transformable {
		if slices.ContainsFunc(callee.Body.Ops, func(inner *ir.Op) bool {
			return !inner.Kind.Elementwise() && inner.Results[0].Splat() == nil
		}) || slices.ContainsFunc(callee.Body.Results, func(y *ir.Value) bool { return !slices.Equal(y.Shape, op.Args[0].Shape) }) {
			t.pinOperands(op)
		}
		return t.elementwise(op)
	}
	t.b.Interceptor = t
	return ir.NewRewriter(t.b, callee, nil).Inline(callee.Body, op.Args)
}

// SameShapes reports whether the values of two lists have the same true shapes.
func (t *Tracker) SameShapes(xs, ys []*ir.Value) bool {
	return slices.EqualFunc(xs, ys, func(x, y *ir.Value) bool { return slices.EqualFunc(t.Dims(x), t.Dims(y), Size.Same) })
}

// like emits an op whose results have the true shapes of models.
func (t *Tracker) like(op *ir.Op, models []*ir.Value) []*ir.Value {
	results := t.b.Emit(op.Kind, op.Attr, op.Args, op.Regions...)
	t.Carry(results, models)
	return results
}

// loop takes a While whose state keeps its lengths.
func (t *Tracker) loop(op *ir.Op) []*ir.Value {
	body := op.Regions[1]
	if !t.SameShapes(op.Args, body.Params) || !t.SameShapes(op.Args, body.Results) {
		t.pinOperands(op)
	}
	return t.like(op, op.Args)
}

// branch takes a Case whose branches agree on lengths that were known before it.
func (t *Tracker) branch(op *ir.Op) []*ir.Value {
	first := op.Regions[0].Results
	if len(op.Regions) == 1 || slices.ContainsFunc(op.Regions, func(r *ir.Region) bool { return !t.SameShapes(first, r.Results) }) {
		t.pinOperands(op)
	}
	return t.like(op, first)
}
