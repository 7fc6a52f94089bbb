package runner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir/open"
)

// This file makes the function that a conversation calls: the model, with its state in variables that it updates in place.
//
// The program decides how large those rooms are, from the bounds of the lengths. So it depends only on the shapes of a call,
// and serves all conversations. The shapes of the state go in and out as outlines: empty tensors whose other axes have them.

// turn is the argument of that function. Its result is the model's, with an outline for each result that is kept.
type turn[Tensor any] struct {
	Inputs   map[string]Tensor
	Outlines []Tensor // by pair
}

func outlineOf[Tensor any](dtype array.DType, shape []int) Tensor {
	return tree.Wrap[Tensor](trace.Concrete(&array.Array{Type: array.Of(dtype, slices.Concat([]int{0}, shape)...)}))
}

// turns returns the function for some pairs. It is nil if the model compiles for each shape.
func (m *Model[Tensor]) turns(pairs []pair) *dispatch.Func[turn[Tensor], map[string]Tensor] {
	var name []byte
	for _, p := range pairs {
		name = fmt.Appendf(name, "%q%d", p.result.Name, p.at)
	}
	axes := func(t turn[Tensor]) []open.Axes {
		all := m.openAxes(t.Inputs)
		for _, p := range pairs {
			own := p.input.OpenAxes()
			own.Names = slices.Insert(own.Names, 0, "")
			all = append(all, own)
		}
		return all
	}
	body := func(g *trace.Graph, t turn[Tensor]) map[string]Tensor { return m.traceTurn(g, pairs, t) }
	return dispatch.Variant(m.whole, string(name), body, dispatch.Opening[turn[Tensor]]{Axes: axes, Final: model.IsCut})
}

func (m *Model[Tensor]) traceTurn(g *trace.Graph, pairs []pair, t turn[Tensor]) map[string]Tensor {
	in, pasts := map[string]Tensor{}, make([][]open.Size, len(pairs))
	maps.Copy(in, t.Inputs)
	for i, p := range pairs {
		outline := tree.Unwrap(t.Outlines[i])
		pasts[i] = outline.Dims()[1:]
		// Only the type of this stand-in is used.
		in[p.input.Name] = tree.Wrap[Tensor](trace.Concrete(&array.Array{Type: array.Of(outline.DType(), open.Bounds(pasts[i])...)}))
	}
	inputs, _, err := m.bind(in)
	if err != nil {
		panic(trace.AsFault(err))
	}
	described := describe(inputs, false)
	for i, p := range pairs {
		input := &described[p.at]
		input.Dims, input.Elements, input.Room = pasts[i], nil, input.Shape
	}
	whole := m.lowerInRooms(g, pairs, described)

	cells := make([]*variable.Cell, len(pairs))
	for i, p := range pairs {
		input := described[p.at]
		cells[i] = g.Vars.Formal(variable.Holding(&array.Array{Type: array.Of(input.DType, input.Room...)}), i)
		if inputs[p.at] = g.Read(cells[i]); !whole.TakesRooms {
			inputs[p.at] = g.Within(inputs[p.at], input.Dims)
		}
	}
	out := m.inline(g, whole, inputs, nil)
	for i, p := range pairs {
		present := tree.Unwrap(out[p.result.Name])
		if err := p.check(present.Bounds(), len(pasts[i])); err != nil {
			panic(trace.AsFault(err))
		}
		g.Write(cells[i], g.InRoom(present, described[p.at].Room))
		out[p.result.Name] = tree.Wrap[Tensor](g.Zeros(present.DType(), slices.Concat(open.Consts(0), present.Dims())))
	}
	return out
}

// lowerInRooms lowers the model, and enlarges the rooms of its inputs until they hold the results too.
func (m *Model[Tensor]) lowerInRooms(g *trace.Graph, pairs []pair, inputs []model.Input) *model.Whole {
	for {
		whole, err := m.Source.(model.Opener).LowerOpen(inputs, g.Table(), true)
		if err != nil {
			panic(trace.AsFault(err))
		}
		again := false
		for _, p := range pairs {
			input := &inputs[p.at]
			present := whole.Shapes[slices.IndexFunc(m.Source.Outputs(), func(port model.Port) bool { return port.Name == p.result.Name })]
			if len(present) != input.Rank() { // which is refused later
				continue
			}
			room := roomFor(g, input.Room, input.Dims, present)
			again, input.Room = again || !slices.Equal(room, input.Room), room
		}
		if !again {
			return whole
		}
	}
}

// roomFor enlarges a room along the axes that grow. It pins the others, such as the batch, whose bounds would multiply the memory.
// Of a state that does not grow at all, such as an encoder's keys, it pins only the short ones.
func roomFor(g *trace.Graph, room []int, past, present []open.Size) []int {
	const leastOpen = 8 // half of the least bound
	grows := !slices.EqualFunc(past, present, open.Size.Same)
	room = slices.Clone(room)
	var fixed []open.Size
	for axis := range room {
		switch {
		case past[axis].Same(present[axis]):
			if short, _ := g.Table().Less(past[axis], open.Const(leastOpen)); short || grows {
				fixed = append(fixed, past[axis])
			}
		case past[axis].Is(0) && present[axis].IsConst():
			room[axis] = present[axis].Bound()
		default:
			room[axis] = capacityFor(max(room[axis], present[axis].Bound()))
		}
	}
	g.Pin("a conversation's state does not grow along it", fixed...)
	return room
}
