package dataflow

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// state is a tracer at a cut, without its IR: all that decides how the program goes on.
// Each tensor in it has become one of the types below. It never changes.
type state struct {
	root *record
	vars []Value
	live []array.Type // of the arrays that are handed across the cut
	// The last of them is the report of the computed symbols, unless that is empty.
	report   open.Report
	capacity int // as in open.Tracker
	// given has, for each of the first given symbols, its number before the cut. The others are the demanded sizes.
	given    []int
	demanded []open.Size
	exact    []bool  // whether each is to be a constant
	measures bool    // they are what the node measures
	key      []byte  // equal for states that go on alike
	first    []Value // the arguments, if nothing has run yet
}

type (
	// handed is a tensor that is handed across the cut, by its place among those.
	handed int
	// sized is a handed tensor of which more is known: its true shape, and perhaps its elements.
	sized struct {
		handed
		shape, elements []open.Size
	}
	// argument is an input of a true shape, as the caller keeps it.
	argument struct {
		handed
		shape []open.Size
	}
	// spelled is a tensor that is made of lengths.
	spelled struct {
		array.Type
		elements []open.Size
	}
	// constant is a tensor that the next piece holds as well.
	constant struct{ *array.Array }
	// view is an op on a constant or a view, which is emitted again so that a weight stays a constant.
	view struct {
		kind   ir.Kind
		attr   ir.Attr
		source Value
	}
	// asked is the tensor whose elements were demanded, and answer stands for those.
	asked  struct{}
	answer struct{}
)

// keyedLen is the most elements by which a key tells constants apart. Larger ones count by identity.
const keyedLen = 256

// freezer makes a state.
type freezer struct {
	*tracer
	asked   *demand
	out     *open.Transfer
	indices map[*ir.Value]handed
	live    []*ir.Value
}

// freeze returns the tracer's state, and the values to hand on.
func (t *tracer) freeze(root *record, asked *demand) (*state, []*ir.Value) {
	f := &freezer{tracer: t, asked: asked, out: t.lengths.NewTransfer(), indices: map[*ir.Value]handed{}}
	s := &state{root: root.mapped(f.leaf), vars: mapLeaves(t.vars, f.leaf), capacity: t.lengths.Capacity}
	lasting := f.out.Symbols()
	if asked.sizes != nil { // What the same node has demanded before must stay known.
		s.demanded = f.out.Out(slices.Concat(t.learned, asked.sizes))
		s.exact = slices.Concat(t.learnedExactly, ir.Repeat(asked.exact, len(asked.sizes)))
	}
	s.measures = asked.measures && len(t.learned) == 0
	if f.out.Symbols() > lasting && !s.measures { // The node made those symbols itself, and would make others on its next try.
		asked.call.closed = true
		s.root = root.mapped(f.leaf)
	}
	var vector *ir.Value
	if s.report, vector = f.out.Report(); vector != nil {
		f.live = append(f.live, vector)
	}
	s.live, s.given = ir.Types(f.live), f.out.Given
	s.makeKey()
	return s, f.live
}

// symbols gives the values and bounds of the given symbols, from those before the cut and the arrays that are handed across it.
func (s *state) symbols(before []int64, live []*array.Array) (values, bounds []int64) {
	values = ir.Pick(before, s.given)
	if len(s.demanded) > 0 {
		report := s.report.Values(live[len(live)-1])
		values = append(values, ir.Each(s.demanded, func(size open.Size) int64 { return size.Eval(values, report) })...)
	}
	bounds = open.AppendBounds(nil, values)
	for i, exact := range s.exact {
		if exact {
			bounds[len(s.given)+i] = 0
		}
	}
	return values, bounds
}

func (r *record) mapped(leaf func(Value) Value) *record {
	clone := &record{kind: r.kind, done: r.done, closed: r.closed, at: r.at, values: mapLeaves(r.values, leaf)}
	for _, step := range r.steps {
		clone.steps = append(clone.steps, step.mapped(leaf))
	}
	return clone
}

func (f *freezer) leaf(v Value) Value {
	x, isTensor := v.(*ir.Value)
	if !isTensor {
		return v
	}
	if x == f.asked.value && x.Len() > 0 {
		return asked{}
	}
	if elements := f.lengths.Spelled(x); elements != nil {
		return spelled{x.Type, f.out.Out(elements)}
	}
	if fixed := f.fixed(x); fixed != nil {
		return fixed
	}
	index, listed := f.indices[x]
	if !listed {
		index = handed(len(f.live))
		f.indices[x], f.live = index, append(f.live, f.lengths.Hinted(x))
	}
	var elements []open.Size
	if slices.Contains(f.asked.inputs, x) { // The node must find the same symbols in them.
		elements = f.out.Out(f.lengths.Derived(x))
	}
	if f.lengths.IsOpen(x) || elements != nil {
		return sized{handed: index, shape: f.out.Out(f.lengths.Dims(x)), elements: elements}
	}
	return index
}

// fixed returns x as a constant or a view, or else nil.
func (f *freezer) fixed(x *ir.Value) Value {
	switch o := f.origin(x); {
	case f.lengths.IsOpen(x):
	case x.Is(ir.Constant), o == fromSmall && x.Len() <= keyedLen:
		return constant{f.evaluate(x)}
	case o < fromLengths && (x.Op.Kind.Has(ir.StaticView) || x.Is(ir.Convert)):
		if source := f.fixed(x.Op.Args[0]); source != nil {
			return view{x.Op.Kind, x.Op.Attr, source}
		}
	}
	return nil
}

// thaw returns a tracer that goes on from s, and the model's arguments if it is at the start.
func (s *state) thaw(m *Model, demanded *array.Array, table *open.Table) (*tracer, []Value) {
	t := newTracer(m)
	t.track(table)
	t.lengths.Capacity = s.capacity
	params := t.Params(s.live)
	t.takeSymbols()
	var vector *ir.Value
	if s.report.Len() > 0 {
		vector = params[len(params)-1]
	}
	received := t.lengths.Receive(s.report, vector)
	for i, size := range s.demanded {
		t.learned = append(t.learned, received([]open.Size{size})[0])
		t.lengths.Learn(t.learned[i], len(s.given)+i)
	}
	t.learnedExactly = s.exact
	if s.measures {
		for i := range s.demanded {
			t.measured = append(t.measured, t.lengths.Symbol(len(s.given)+i))
		}
	}
	var leaf func(v Value) Value
	leaf = func(v Value) Value {
		switch v := v.(type) {
		case handed:
			return params[v]
		case sized:
			x := t.lengths.Resize(params[v.handed], received(v.shape))
			if v.elements != nil {
				t.lengths.Derive(x, received(v.elements))
			}
			return x
		case argument:
			return t.lengths.Take(params[v.handed], v.shape)
		case spelled:
			return t.lengths.Tensor(v.Type, received(v.elements))
		case constant:
			return t.Constant(v.Array)
		case view:
			return t.Op(v.kind, v.attr, leaf(v.source).(*ir.Value))
		case asked:
			return t.Constant(demanded)
		case answer:
			return demanded
		default:
			return v
		}
	}
	t.record, t.vars = s.root.mapped(leaf), mapLeaves(s.vars, leaf)
	return t, mapLeaves(s.first, leaf)
}

func (s *state) makeKey() {
	k := key{1}.record(s.root).values(s.vars).sizes(s.demanded).number(len(s.given)).value(s.exact).value(s.measures).number(s.capacity)
	for _, t := range s.live {
		k = k.arrayType(t)
	}
	s.key = k
}

// key encodes a state so that no two different ones are equal. It has addresses in
// it, so whatever is filed under it must keep the state alive.
type key []byte

func (k key) number(n int) key { return binary.AppendVarint(k, int64(n)) }

func (k key) arrayType(t array.Type) key {
	k = append(k, byte(t.DType), byte(t.Rank()))
	for _, dim := range t.Shape {
		k = k.number(dim)
	}
	return k
}

func (k key) sizes(sizes []open.Size) key {
	k = k.number(len(sizes))
	for _, s := range sizes {
		k = append(append(k, s.String()...), ';')
	}
	return k
}

func (k key) record(r *record) key {
	k = append(k, byte(r.kind))
	if r.closed {
		k = k.number(-2)
	}
	if r.done {
		k = k.number(-1)
	} else {
		k = k.number(r.at)
	}
	k = k.values(r.values).number(len(r.steps))
	for _, step := range r.steps {
		k = k.record(step)
	}
	return k
}

// values skips the nils, which most slots of a graph are.
func (k key) values(values []Value) key {
	for i, v := range values {
		if v != nil {
			k = k.number(i).value(v)
		}
	}
	return k.number(-1 - len(values))
}

func (k key) value(v Value) key {
	switch v := v.(type) {
	case handed:
		return append(k, 'h').number(int(v))
	case sized:
		return append(k, 'z').number(int(v.handed)).sizes(v.shape).sizes(v.elements)
	case spelled:
		return append(k, 'l').arrayType(v.Type).sizes(v.elements)
	case constant:
		return append(k, 'c').value(v.Array)
	case view:
		return append(k, 'v', byte(v.kind)).value(v.attr).value(v.source)
	case Tuple:
		return append(k, 't').value(v.Tag).values(v.Items)
	case *array.Array:
		if v != nil && v.Len() <= keyedLen {
			return append(append(k, 'a').arrayType(v.Type), v.Data...)
		}
	}
	format := "%T %#[1]v"
	if reflect.ValueOf(v).Kind() == reflect.Pointer {
		format = "%T %[1]p"
	}
	text := fmt.Sprintf(format, v)
	return append(append(k, 's').number(len(text)), text...)
}
