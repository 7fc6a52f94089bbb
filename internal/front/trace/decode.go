package trace

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/goroutine"
	"github.com/weft/weft/internal/front/eager"
	"github.com/weft/weft/internal/ir"
)

// decoder is an op that widens concrete values, and has not run.
type decoder struct {
	build    Build
	operands []*Value
}

// tracers holds, by the ID of each goroutine that is tracing, its eager.Options. An op on concrete values has no Graph to ask.
var tracers sync.Map

// markTracing notes that the caller's goroutine is tracing, until done is called.
func markTracing(options eager.Options) (done func()) {
	id := goroutine.ID()
	outer, nested := tracers.Swap(id, options)
	return func() {
		if nested {
			tracers.Store(id, outer)
		} else {
			tracers.Delete(id)
		}
	}
}

// eagerOptions are those of the function that the caller's goroutine is tracing, or else the defaults.
func eagerOptions() eager.Options {
	held, _ := tracers.Load(goroutine.ID())
	options, _ := held.(eager.Options)
	return options
}

// Decode is ApplyOpen for an op whose one result is a wider form of its operands, such as a dequantised weight.
// While a function is being traced, the result of concrete operands is concrete too, but is computed only if Go
// reads it. A program that uses it gets the op itself, and so keeps the narrow operands as its constants.
// build may be called again at any time.
func Decode(name string, operands []*Value, build Build) *Value {
	_, tracing := tracers.Load(goroutine.ID())
	if !tracing || slices.ContainsFunc(operands, (*Value).Traced) {
		return ApplyOpen(name, operands, build)[0]
	}
	defer blameOperands(name, operands)
	b := ir.NewBuilder()
	v := &Value{lazy: &recipe{decoder: &decoder{build, operands}}}
	v.dense.Type = build(b, b.Params(Types(operands)))[0].Type
	for _, operand := range operands {
		operand.keep()
	}
	return v
}

// decodes reports whether v is the result of a decoder, or a view of one.
func (v *Value) decodes() bool {
	for v.lazy != nil && v.lazy.source != nil {
		v = v.lazy.source
	}
	return v.lazy != nil && v.lazy.decoder != nil
}

func (d *decoder) emit(b *ir.Builder) *ir.Value {
	return d.build(b, ir.Each(d.operands, func(v *Value) *ir.Value { return v.emit(b) }))[0]
}
