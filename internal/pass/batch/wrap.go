package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Mapping says how to map a whole function.
type Mapping struct {
	Lanes int
	// Mapped marks the parameters that gain an axis. For those that Repeated marks too,
	// if it is not nil, that axis has length 1.
	Mapped, Repeated []bool
	Axis             int // which that is, from the end if negative
	Chunk            int // the most lanes to run at once, or 0 for all
}

// Wrap returns f mapped over lanes examples, as one ParallelFor. The parameters
// that mapped marks, and all results, gain a first axis.
func Wrap(f *ir.Func, mapped []bool, lanes int) *ir.Func {
	return Mapping{Lanes: lanes, Mapped: mapped}.Apply(f)
}

// AxisOf is the mapped axis of an array that has this rank with it. It may be out of range.
func (m Mapping) AxisOf(rank int) int {
	if m.Axis < 0 {
		return rank + m.Axis
	}
	return m.Axis
}

// Shape returns the shape that mapped parameter i has in place of example.
func (m Mapping) Shape(i int, example []int) []int {
	length := m.Lanes
	if m.Repeated != nil && m.Repeated[i] {
		length = 1
	}
	return slices.Insert(slices.Clone(example), m.AxisOf(len(example)+1), length)
}

// Apply returns f mapped. All its results gain a first axis.
func (m Mapping) Apply(f *ir.Func) *ir.Func {
	r := ir.NewRewriter(ir.NewBuilder(), f, nil)
	shared := make([]*ir.Value, len(f.Body.Params))
	var operands []*ir.Value
	for i, p := range f.Body.Params {
		if !m.Mapped[i] {
			shared[i] = r.Param(p.Type)
			continue
		}
		x := r.Param(array.Of(p.DType, m.Shape(i, p.Shape)...))
		if x = r.MoveAxis(x, m.AxisOf(x.Rank()), 0); x.Shape[0] == m.Lanes {
			operands = append(operands, x)
		} else {
			shared[i] = r.Reshape(x, p.Shape...)
		}
	}
	body := func(*ir.Value, int) *ir.Region {
		r.Open()
		r.Param(array.Of(array.Int32))
		args := slices.Clone(shared)
		for i, p := range f.Body.Params {
			if args[i] == nil {
				args[i] = r.Param(p.Type)
			}
		}
		return r.Close(r.Inline(f.Body, args)...)
	}
	if m.Chunk > 0 && m.Chunk < m.Lanes {
		return r.Finish(f.Name, r.InChunks(m.Lanes, m.Chunk, operands, body)...)
	}
	return r.Finish(f.Name, r.Emit(ir.ParallelFor, ir.Lanes(m.Lanes), operands, body(nil, 0))...)
}
