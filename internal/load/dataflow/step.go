package dataflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/text"
)

// Result describes a result of a step.
type Result struct {
	dtype array.DType
	like  *ir.Value
	dims  []any
}

// Like describes a result with the true shape of x.
func Like(dtype array.DType, x *ir.Value) Result { return Result{dtype: dtype, like: x} }

// Gives describes a result by its dimensions. Each is an int, an open.Size or an Unknown, or a []open.Size for several.
func Gives(dtype array.DType, dims ...any) Result {
	r := Result{dtype: dtype}
	for _, dim := range dims {
		if several, isList := dim.([]open.Size); isList {
			r.dims = append(r.dims, ir.Each(several, func(s open.Size) any { return s })...)
		} else {
			r.dims = append(r.dims, dim)
		}
	}
	return r
}

// Unknown is a length that only a step's kernel can tell. Those of one step are numbered from 0.
type Unknown struct {
	index, room int
	bounded     bool
}

// Found is an Unknown with no bound, for which a call is cut. A program that cannot be cut fails if it exceeds room.
// Only one step of a node may have such lengths.
func Found(index, room int) Unknown { return Unknown{index, room, false} }

// AtMost is an Unknown that never exceeds a bound.
func AtMost(index, bound int) Unknown { return Unknown{index, bound, true} }

// Step emits a call of an op that is written in Go. It follows open lengths, and runs the op at once if its inputs are known.
func (c *Context) Step(step *text.Step, in []*ir.Value, results ...Result) []*ir.Value {
	if folded := c.foldStep(step, in); len(folded) >= len(results) {
		return ir.Each(folded[:len(results)], c.Constant)
	}
	found := c.measureStep(step, in, results)
	site, shapes := text.Site{}, make([][]open.Size, len(results))
	for i, r := range results {
		if r.like != nil {
			shapes[i] = c.Dims(r.like)
		}
		for _, dim := range r.dims {
			switch dim := dim.(type) {
			case int:
				shapes[i] = append(shapes[i], open.Const(dim))
			case Unknown:
				shapes[i] = append(shapes[i], found[dim.index])
			default:
				shapes[i] = append(shapes[i], dim.(open.Size))
			}
		}
		site.Results = append(site.Results, array.Of(r.dtype, open.Bounds(shapes[i])...))
		if err := site.Results[i].Check(); err != nil {
			panic(err)
		}
	}
	out := c.callStep(step, site, in, slices.Concat(shapes...))
	for i, x := range out {
		out[i] = c.Lengths().Resize(x, shapes[i])
	}
	return out
}

// foldStep is nil unless all inputs are known. An error is left for the call, which may never get here.
func (c *Context) foldStep(step *text.Step, in []*ir.Value) []*array.Array {
	known := ir.Each(in, c.Known)
	if slices.Contains(known, nil) {
		return nil
	}
	out, err := step.Run(known)
	if err != nil {
		return nil
	}
	return ir.Each(out, (*array.Array).Clone)
}

// callStep emits the host call, whose results are static.
func (c *Context) callStep(step *text.Step, site text.Site, in []*ir.Value, resultLengths []open.Size) []*ir.Value {
	lengths := c.Lengths()
	all, operands := append(slices.Concat(ir.Each(in, c.Dims)...), resultLengths...), ir.Each(in, lengths.Hinted)
	site.Node, site.Op, site.Operands, site.Open = c.node.Name, c.node.Op, ir.Types(in), !open.AllConst(all)
	if site.Open {
		operands = append(operands, lengths.Vector(array.Int64, all))
	}
	defer lengths.Suspend()()
	return slices.Clone(c.Emit(ir.HostCall, ir.StepHost(&text.Call{Step: step, Site: site}), operands))
}

// measureStep gives the Unknowns of results, by their numbers.
func (c *Context) measureStep(step *text.Step, in []*ir.Value, results []Result) []open.Size {
	unknowns, axes := unknownsOf(results)
	if len(unknowns) == 0 {
		return nil
	}
	bounded := !slices.ContainsFunc(unknowns, func(u Unknown) bool { return !u.bounded })
	if !bounded && c.opens && c.t.measured != nil {
		return c.t.measured
	}
	site := text.Site{Measures: axes, Results: []array.Type{array.Of(array.Int64, len(axes))}}
	told := Tensors(c.Once(func() []Value { return Values(c.callStep(step, site, in, nil)) }))[0]
	if !c.opens {
		return open.Consts(c.Ints(told)...)
	}
	lengths, sizes := c.Lengths(), make([]open.Size, len(unknowns))
	for i, u := range unknowns {
		if length := c.Item(told, 0, i); u.bounded {
			sizes[i] = lengths.Count(length, u.room)
		} else {
			sizes[i] = lengths.Max(c.Size(length), open.Size{})
		}
	}
	if !bounded {
		c.cutToMeasure(sizes)
	}
	for i, u := range unknowns {
		sizes[i] = lengths.Capped("the size of its result depends on data", sizes[i], u.room)
	}
	return sizes
}

// unknownsOf lists the Unknowns of results by their numbers, and an axis that has each.
func unknownsOf(results []Result) (unknowns []Unknown, axes []text.Axis) {
	places := map[int]text.Axis{}
	for i, r := range results {
		for axis, dim := range r.dims {
			if u, isUnknown := dim.(Unknown); isUnknown {
				places[u.index] = text.Axis{Result: i, Axis: axis}
			}
		}
	}
	for index := range len(places) {
		place, listed := places[index]
		if !listed {
			fault.Raise(fault.ErrInternal, "internal error: no result of a step has the unknown length %d", index)
		}
		unknowns, axes = append(unknowns, results[place.Result].dims[place.Axis].(Unknown)), append(axes, place)
	}
	return unknowns, axes
}
