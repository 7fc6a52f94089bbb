package text

import (
	"bytes"
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Call is a place where a program runs a step.
type Call struct {
	Step *Step
	Site
}

// Site is all of a Call but its step. Built packages store its fields, so they are never renamed.
type Site struct {
	// Node and Op name the place in a model, for errors.
	Node, Op string
	// Operands and Results are the types in the program, which have the bounds of open axes.
	Operands, Results []array.Type
	// Open says that there is a last operand, of Int64, with the true shapes of the other operands and then of the results.
	Open bool
	// Measures, unless empty, says that the call only tells these lengths of the step's results, in one Int64 vector.
	// Its true shape is not in the last operand. The program makes room, and then calls the step for the results themselves.
	Measures []Axis
}

// Axis is an axis of one of a step's results.
type Axis struct{ Result, Axis int }

// outcome is what a step gave when it was measured, so that it need not run again.
type outcome struct {
	step    *Step
	in, out []*array.Array
}

// Stacked returns the call for n sets of operands that are stacked along a new first axis, or nil if the op is not Elementwise.
func (c *Call) Stacked(n int) *Call {
	if op, ok := c.Step.Op.(Elementwise); !ok || !op.IsElementwise() || c.Open {
		return nil
	}
	stack := func(types []array.Type) (stacked []array.Type) {
		for _, t := range types {
			stacked = append(stacked, array.Of(t.DType, slices.Concat([]int{n}, t.Shape)...))
		}
		return stacked
	}
	return &Call{c.Step, Site{Node: c.Node, Op: c.Op, Operands: stack(c.Operands), Results: stack(c.Results)}}
}

// Serve runs the step on the program's memory. It leaves the padding of the results as it is.
func (c *Call) Serve(t *Table, operands, results [][]byte) error {
	err := c.serve(t, operands, results)
	if err == nil {
		return nil
	}
	failure := *asFault(err)
	failure.Op = c.Op
	if c.Node != "" {
		failure.Pos = fault.NodePos(c.Node)
	}
	return &failure
}

func asFault(err error) *fault.Error {
	if failure, isFault := errors.AsType[*fault.Error](err); isFault {
		return failure
	}
	return fault.New(fault.ErrInvalid, "%v", err)
}

func (c *Call) serve(t *Table, operands, results [][]byte) (err error) {
	defer fault.Catch(&err)
	var lengths []int64
	if c.Open {
		lengths = array.View[int64](&array.Array{Data: operands[len(c.Operands)]})
	}
	trueType := func(room array.Type) array.Type {
		if !c.Open {
			return room
		}
		shape := make([]int, room.Rank())
		for axis, bound := range room.Shape {
			shape[axis] = int(min(max(lengths[axis], 0), int64(bound)))
		}
		lengths = lengths[len(shape):]
		return array.Of(room.DType, shape...)
	}
	in := make([]*array.Array, len(c.Operands))
	for i, room := range c.Operands {
		in[i] = t.Spell(takeCorner(&array.Array{Type: room, Data: operands[i]}, trueType(room)))
	}
	out, err := t.run(c.Step, in)
	if err != nil {
		return err
	}
	if len(c.Measures) > 0 {
		t.remember(c.Step, in, out)
		for i, m := range c.Measures {
			array.View[int64](&array.Array{Data: results[0]})[i] = int64(out[m.Result].Shape[m.Axis])
		}
		return nil
	}
	for i, room := range c.Results {
		if want := trueType(room); !out[i].Equal(want) {
			return fault.New(fault.ErrInvalid, "result %d of %s is %v, where the model has %v", i, c.Step.Name(), out[i].Type, want)
		}
		putCorner(&array.Array{Type: room, Data: results[i]}, t.Handles(out[i]))
	}
	return nil
}

// run runs a step, unless it has just been measured on the same inputs.
func (t *Table) run(step *Step, in []*array.Array) ([]*array.Array, error) {
	if last := t.measured; last != nil && last.step == step && slices.EqualFunc(last.in, in, same) {
		t.measured = nil
		return last.out, nil
	}
	return step.Run(in)
}

func same(a, b *array.Array) bool {
	return a.Equal(b.Type) && bytes.Equal(a.Data, b.Data) && slices.Equal(a.Strings, b.Strings)
}

// remember copies the numbers, which may lie in the program's memory.
func (t *Table) remember(step *Step, in, out []*array.Array) {
	own := func(arrays []*array.Array) []*array.Array {
		arrays = slices.Clone(arrays)
		for i, a := range arrays {
			if a.DType != array.String {
				arrays[i] = a.Clone()
			}
		}
		return arrays
	}
	t.measured = &outcome{step, own(in), own(out)}
}

// takeCorner gives the first elements along each axis of room. It copies them only if they are not contiguous.
func takeCorner(room *array.Array, corner array.Type) *array.Array {
	if corner.Rank() == 0 || slices.Equal(room.Shape[1:], corner.Shape[1:]) {
		return &array.Array{Type: corner, Data: room.Data[:corner.Bytes()]}
	}
	a := array.New(corner)
	eachRun(room, a, func(inRoom, dense []byte) { copy(dense, inRoom) })
	return a
}

// putCorner makes a the first elements along each axis of room.
func putCorner(room, a *array.Array) {
	eachRun(room, a, func(inRoom, dense []byte) { copy(inRoom, dense) })
}

// eachRun visits the stretches of a dense array that are also contiguous in a corner of room.
func eachRun(room, a *array.Array, visit func(inRoom, dense []byte)) {
	if a.Len() == 0 {
		return
	}
	if a.Rank() == 0 || slices.Equal(room.Shape[1:], a.Shape[1:]) {
		visit(room.Data[:a.Bytes()], a.Data[:a.Bytes()])
		return
	}
	roomRow, row := array.Array{Type: array.Of(a.DType, room.Shape[1:]...)}, array.Array{Type: array.Of(a.DType, a.Shape[1:]...)}
	for i := range a.Shape[0] {
		roomRow.Data, row.Data = room.Data[i*roomRow.Bytes():], a.Data[i*row.Bytes():]
		eachRun(&roomRow, &row, visit)
	}
}
