package ir

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Builder makes one Func. Ops go to the innermost open region. An op whose
// operands do not fit it raises a fault; see fault.Catch.
type Builder struct {
	// Pos is given to the ops that are emitted.
	Pos fault.Pos
	// Interceptor, unless nil, emits each op in the Builder's place.
	Interceptor Interceptor

	open      []*Region
	numValues int
}

// Interceptor follows what is known of values beyond their types. Package open has the only one.
type Interceptor interface {
	// Intercept is given what Emit is, and returns the results.
	Intercept(kind Kind, attr Attr, args []*Value, regions []*Region) []*Value
	// Carry is told of the parameters by which a loop's region receives its state.
	Carry(params, state []*Value)
}

// NewBuilder returns a Builder in which the function's body is open.
func NewBuilder() *Builder { return &Builder{open: []*Region{{}}} }

// Finish closes the function's body.
func (b *Builder) Finish(name string, results ...*Value) *Func {
	return &Func{Name: name, Body: b.Close(results...), NumValues: b.numValues}
}

// Current is the innermost open region.
func (b *Builder) Current() *Region { return b.open[len(b.open)-1] }

// Open starts a region inside the current one.
func (b *Builder) Open() { b.open = append(b.open, &Region{}) }

// Reopen makes a region current again, if no op holds it yet.
func (b *Builder) Reopen(r *Region) { b.open = append(b.open, r) }

// Close ends the current region, which is then ready to be given to an op.
func (b *Builder) Close(results ...*Value) *Region {
	r := b.Current()
	r.Results = results
	b.open = b.open[:len(b.open)-1]
	return r
}

// Param adds a parameter to the current region.
func (b *Builder) Param(t array.Type) *Value { return b.ParamOf(b.Current(), t) }

// ParamOf adds a parameter to r, a region of this function that no op holds yet.
func (b *Builder) ParamOf(r *Region, t array.Type) *Value {
	if err := t.Check(); err != nil {
		err.Pos = b.Pos
		panic(err)
	}
	v := &Value{Type: t, ID: b.numValues, Index: len(r.Params)}
	b.numValues++
	r.Params = append(r.Params, v)
	return v
}

// Params adds parameters to the current region.
func (b *Builder) Params(types []array.Type) []*Value {
	params := make([]*Value, len(types))
	for i, t := range types {
		params[i] = b.Param(t)
	}
	return params
}

// Region builds a region with parameters of the given types.
func (b *Builder) Region(params []array.Type, body func(params []*Value) []*Value) *Region {
	b.Open()
	return b.Close(body(b.Params(params))...)
}

// Emit adds an op and returns its results. It keeps attr and args, which must not change afterwards.
func (b *Builder) Emit(kind Kind, attr Attr, args []*Value, regions ...*Region) []*Value {
	if b.Interceptor != nil {
		return b.Interceptor.Intercept(kind, attr, args, regions)
	}
	op := &Op{Kind: kind, Attr: attr, Args: args, Regions: regions, Pos: b.Pos}
	types := infer(op)
	values := make([]Value, len(types))
	op.Results = make([]*Value, len(types))
	for i, t := range types {
		values[i] = Value{Type: t, ID: b.numValues, Op: op, Index: i}
		op.Results[i] = &values[i]
		b.numValues++
	}
	r := b.Current()
	r.Ops = append(r.Ops, op)
	return op.Results
}

// Op adds an op that has one result and no region.
func (b *Builder) Op(kind Kind, attr Attr, args ...*Value) *Value { return b.Emit(kind, attr, args)[0] }

// NumValues bounds the IDs of the values made so far.
func (b *Builder) NumValues() int { return b.numValues }
