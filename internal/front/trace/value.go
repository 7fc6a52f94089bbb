// Package trace runs array code: at once where operands are concrete, and
// otherwise by recording it as IR.
package trace

import (
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/front/eager"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Value is a tensor, concrete or traced. A nil *Value is an absent one.
type Value struct {
	dense array.Array // the type of any value, and the elements of a concrete one
	lazy  *recipe     // if the elements are made only on demand

	node  *ir.Value // of a traced value
	scope *scope
	dims  []open.Size // its true shape, if an axis is open; the type then has the bounds
	// zeroPadded says that it comes from an op in an OpenOutline, which has masked it. A derivative then masks its cotangent.
	zeroPadded bool

	reusable atomic.Bool // a call's result that nothing else depends on
	spare    []byte      // where its next elements go while a call still reads the present ones
}

// recipe is an iota, a view of another concrete value, or a decoder.
type recipe struct {
	kind    ir.Kind
	attr    ir.Attr
	source  *Value
	decoder *decoder // in place of the fields above
	once    sync.Once
}

// Concrete returns the value that borrows a's elements.
func Concrete(a *array.Array) *Value { return &Value{dense: *a} }

// Splat returns the value of a shape that repeats the one element of a. Its elements are made only on demand.
func Splat(a *array.Array, shape []int) *Value {
	return compute([]*Value{Concrete(a)}, func(b *ir.Builder, x []*ir.Value) []*ir.Value {
		return []*ir.Value{b.Splat(b.Reshape(x[0]), shape)}
	})[0]
}

// Zeros is Splat for zeros of a type.
func Zeros(t array.Type) *Value { return Splat(array.NewSpelled(array.Of(t.DType)), t.Shape) }

// Result returns a value for a call to fill, which later calls may fill again.
func Result(t array.Type) *Value {
	v := Concrete(array.Uncleared(t))
	v.reusable.Store(true)
	return v
}

// Reusable reports whether a call may overwrite v with a result of type t.
func (v *Value) Reusable(t array.Type) bool { return v.IsResult() && v.dense.Equal(t) }

// IsResult reports whether a call may overwrite v.
func (v *Value) IsResult() bool { return v.reusable.Load() }

// Dense returns v's elements if it is present, has them in memory, and is of type t.
func (v *Value) Dense(t *array.Type) (data []byte, ok bool) {
	if v == nil || v.node != nil || v.lazy != nil || !v.dense.Equal(*t) {
		return nil, false
	}
	return v.dense.Data, true
}

// Buffers returns a reusable value's elements and its spare memory, which may be nil.
func (v *Value) Buffers() (elements, spare *[]byte) { return &v.dense.Data, &v.spare }

// keep makes sure that no call overwrites v, because something else will share its elements.
func (v *Value) keep() {
	for v.lazy != nil && v.lazy.source != nil {
		v = v.lazy.source
	}
	if v.reusable.Load() {
		v.reusable.Store(false)
	}
}

// Type is v's element type and shape. It pins any open axis.
func (v *Value) Type() array.Type {
	v.requirePresent()
	v.Pin("")
	return v.dense.Type
}

func (v *Value) requirePresent() {
	if v == nil {
		fault.Raise(fault.ErrInvalid, "the tensor is absent (a zero Tensor)")
	}
}

// Types lists the types of values.
func Types(values []*Value) []array.Type {
	types := make([]array.Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}

// Traced reports whether v stands for a value of a program, and so has no elements.
func (v *Value) Traced() bool { return v != nil && v.node != nil }

// Array returns the elements of a concrete value, which must not be modified.
func (v *Value) Array() *array.Array {
	if t := v.Type(); v.Traced() {
		v.scope.requireOpen()
		fault.Raise(fault.ErrInvalid, "a traced %v has no data: return it from the function, decide with Cond or Where, or look at it with Print", t)
	}
	if v.lazy != nil {
		v.lazy.once.Do(func() { v.dense.Data = v.follow().Data })
	}
	return &v.dense
}

// follow computes what v's recipe says.
func (v *Value) follow() *array.Array {
	if d := v.lazy.decoder; d != nil {
		return compute(d.operands, d.build)[0].Array()
	}
	var sources []*Value
	if v.lazy.source != nil {
		sources = append(sources, v.lazy.source)
	}
	f := funcOf(sources, func(b *ir.Builder, args []*ir.Value) []*ir.Value { return b.Emit(v.lazy.kind, v.lazy.attr, args) })
	if eager.Pays(f) {
		if results := eager.Run(f, arrays(sources), eagerOptions()); results != nil {
			return results[0]
		}
	}
	return interp.Eval(f.Body.Ops[0], arrays(sources))[0]
}

// emit gives b a concrete value.
func (v *Value) emit(b *ir.Builder) *ir.Value {
	switch {
	case v.lazy == nil:
		return b.Constant(&v.dense)
	case v.lazy.decoder != nil:
		return v.lazy.decoder.emit(b)
	case v.lazy.source == nil:
		return b.Op(v.lazy.kind, v.lazy.attr)
	default:
		return b.Op(v.lazy.kind, v.lazy.attr, v.lazy.source.emit(b))
	}
}
