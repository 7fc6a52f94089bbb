package dataflow

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Check fails the call, when it gets here, unless all of ok is true. A tensor among args takes the verb %v, and prints its elements.
func (c *Context) Check(ok *ir.Value, format string, args ...any) {
	if a := c.Known(ok); a != nil && !slices.Contains(a.Data, 0) {
		return
	}
	c.check(ok, format, args...)
}

// check is Check without a step.
func (c *Context) check(ok *ir.Value, format string, args ...any) {
	var tensors []*ir.Value
	var places []int
	args = slices.Clone(args)
	for i, arg := range args {
		if x, isTensor := arg.(*ir.Value); isTensor && x.DType == array.String {
			args[i] = c.t.describeStrings(x)
		} else if isTensor {
			tensors, places, args[i] = append(tensors, x), append(places, i), nil
		}
	}
	shapes := ir.Each(tensors, c.Dims)
	pos, op := c.node.pos, c.node.Op
	report := func(operands []string) error {
		shown := slices.Clone(args)
		for i, place := range places {
			shown[place] = operands[i]
		}
		return &fault.Error{Kind: fault.ErrAssertion, Pos: pos, Op: op, Message: fmt.Sprintf(format, shown...)}
	}
	fail := &ir.Host{
		Name: "check", Role: ir.RoleModelCheck,
		Message: func(operands []string) string { return report(operands).Error() },
		Run: func(_ context.Context, values, _ []*array.Array) error {
			texts, lengths := make([]string, len(shapes)), values[len(shapes):]
			for i, a := range values[:len(shapes)] {
				if !open.AllConst(shapes[i]) {
					a, lengths = corner(a, lengths[0]), lengths[1:]
				}
				texts[i] = pretty.Array(a, "%v")
			}
			return report(texts)
		},
	}
	if ok.Rank() > 0 {
		ok = c.Reduce(ir.And, ok, ir.Axes(ok.Rank())...)
	}
	if hold := c.t.guessesHold(); hold != nil {
		ok = c.Apply(ir.Or, ok, c.Apply(ir.Not, hold))
	}
	c.If(ok, func() []*ir.Value { return nil }, func() []*ir.Value { return c.Emit(ir.HostCall, fail, c.withLengths(tensors)) })
}

// withLengths gives tensors as static ones with zeros for padding, and then the true shape of each that is open.
func (c *Context) withLengths(tensors []*ir.Value) []*ir.Value {
	lengths, operands := c.Lengths(), slices.Clone(tensors)
	for i, x := range tensors {
		if lengths.IsOpen(x) {
			operands[i] = lengths.Filled(x, c.Scalar(x.DType, 0))
			operands = append(operands, lengths.Vector(array.Int64, c.Dims(x)))
		}
	}
	return operands
}

// corner copies the first elements along each axis of an array, as many as a vector of lengths says.
func corner(a, lengths *array.Array) *array.Array {
	shape := ir.Each(ir.Axes(a.Rank()), func(axis int) int { return int(min(max(lengths.Int(axis), 0), int64(a.Shape[axis]))) })
	b := ir.NewBuilder()
	box := b.Op(ir.Slice, ir.SliceSpec{Start: make([]int, a.Rank()), Limit: shape, Stride: ir.Repeat(1, a.Rank())}, b.Param(a.Type))
	return interp.Eval(box.Op, []*array.Array{a})[0]
}

var entropy = &ir.Host{
	Name: "random key", Results: []array.Type{array.Of(array.Uint32, 2)}, Role: ir.RoleDraw,
	Run: func(_ context.Context, _, results []*array.Array) error {
		for i := range results[0].Len() {
			results[0].SetBits(i, rand.Uint64()) //nolint:gosec // it seeds a model's noise
		}
		return nil
	},
}

// RandomKey gives a uint32[2] that is drawn anew whenever the program gets here.
// Within MapRows it is split from the row's own key, since a call to Go would run row by row.
func (c *Context) RandomKey() *ir.Value {
	return c.Once(func() []Value {
		if c.t.toKey == 0 {
			return []Value{c.Op(ir.HostCall, entropy)}
		}
		kept, given := c.SplitKeyInTwo(c.t.vars[c.t.toKey-1].(*ir.Value))
		c.t.vars[c.t.toKey-1] = kept
		return []Value{given}
	})[0].(*ir.Value)
}
