package dataflow

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// state is a tracer at a cut, without its IR: all that decides how the program goes on.
// Each tensor in it has become one of the types below. It never changes.
type state struct {
	root  *record
	vars  []Value
	live  []array.Type // of the arrays that are handed across the cut
	key   []byte       // equal for states that go on alike
	first []Value      // the arguments, if nothing has run yet
}

type (
	// handed is a tensor that is handed across the cut, by its place among those.
	handed int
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
	asked   *ir.Value
	indices map[*ir.Value]handed
	live    []*ir.Value
}

// freeze returns the tracer's state, and the values to hand on.
func (t *tracer) freeze(root *record, demanded *ir.Value) (*state, []*ir.Value) {
	f := &freezer{tracer: t, asked: demanded, indices: map[*ir.Value]handed{}}
	s := &state{root: root.mapped(f.leaf), vars: mapLeaves(t.vars, f.leaf)}
	s.live = ir.Types(f.live)
	s.makeKey()
	return s, f.live
}

func (r *record) mapped(leaf func(Value) Value) *record {
	clone := &record{kind: r.kind, done: r.done, at: r.at, values: mapLeaves(r.values, leaf)}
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
	if x == f.asked && x.Len() > 0 {
		return asked{}
	}
	if fixed := f.fixed(x); fixed != nil {
		return fixed
	}
	index, listed := f.indices[x]
	if !listed {
		index = handed(len(f.live))
		f.indices[x], f.live = index, append(f.live, x)
	}
	return index
}

// fixed returns x as a constant or a view, or else nil.
func (f *freezer) fixed(x *ir.Value) Value {
	switch o := f.origin(x); {
	case x.Is(ir.Constant), o == fromSmall && x.Len() <= keyedLen:
		return constant{f.evaluate(x)}
	case o != fromData && (x.Op.Kind.Has(ir.StaticView) || x.Is(ir.Convert)):
		if source := f.fixed(x.Op.Args[0]); source != nil {
			return view{x.Op.Kind, x.Op.Attr, source}
		}
	}
	return nil
}

// thaw returns a tracer that goes on from s, and the model's arguments if it is at the start.
func (s *state) thaw(m *Model, demanded *array.Array) (*tracer, []Value) {
	t := newTracer(m)
	params := t.Params(s.live)
	var leaf func(v Value) Value
	leaf = func(v Value) Value {
		switch v := v.(type) {
		case handed:
			return params[v]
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
	k := key{1}.record(s.root).values(s.vars)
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

func (k key) record(r *record) key {
	k = append(k, byte(r.kind))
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
