package open

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// This file lets a value grow in place. Its room is a static value that is at least as long on each axis, and whose
// first elements it is. An op that only adds to the value, or changes a part of it, updates the room instead.
// So the new room comes from the old one by partial updates alone, and can have the same memory.

// Within gives the first elements of a static value a true shape, and notes that they have that value for their room.
func (t *Tracker) Within(room *ir.Value, shape []Size) *ir.Value {
	x := t.Resize(room, shape)
	t.house(x, room)
	return x
}

func (t *Tracker) house(x, room *ir.Value) {
	if room != nil && t.rooms != nil && !t.Transformable && slices.EqualFunc(x.Shape, room.Shape, func(dim, most int) bool { return dim <= most }) {
		t.rooms[x] = room
	}
}

// Room is the value that x lies within, or nil.
func (t *Tracker) Room(x *ir.Value) *ir.Value { return t.rooms[x] }

// Rooms gives the room of each of xs that has one, and otherwise the value itself.
func (t *Tracker) Rooms(xs []*ir.Value) []*ir.Value {
	return ir.Each(xs, func(x *ir.Value) *ir.Value { return cmp.Or(t.rooms[x], x) })
}

// RoomToGrow is x's room if an axis can grow to a bound there, and x fills it along all other axes. Otherwise it is nil.
func (t *Tracker) RoomToGrow(x *ir.Value, axis, bound int) *ir.Value {
	room := t.rooms[x]
	if room == nil || room.Shape[axis] < bound {
		return nil
	}
	for other, length := range t.Dims(x) {
		if other != axis && !length.Is(room.Shape[other]) {
			return nil
		}
	}
	return room
}

// InRoom gives a static value of a shape that starts with the elements of x. It is a copy, unless x's own room has that shape.
func (t *Tracker) InRoom(x *ir.Value, shape []int) *ir.Value {
	if room := t.rooms[x]; room != nil && slices.Equal(room.Shape, shape) {
		return room
	}
	defer t.Suspend()()
	return t.b.Op(ir.Reshape, ir.Shape(shape), t.fit(t.hinted(x), shape))
}

// appended is a Concat that writes the other operands behind the first, in its room. It is nil if they may not fit there.
func (t *Tracker) appended(xs []*ir.Value, axis int) *ir.Value {
	ends, need := []Size{t.Dim(xs[0], axis)}, 0
	for i, x := range xs[1:] {
		ends, need = append(ends, ends[i].Plus(t.Dim(x, axis))), max(need, ends[i].Bound()+x.Shape[axis])
	}
	room := t.RoomToGrow(xs[0], axis, need)
	if room == nil || slices.ContainsFunc(xs, func(x *ir.Value) bool {
		return x.DType != room.DType || !slices.Equal(ir.With(x.Shape, axis, room.Shape[axis]), room.Shape)
	}) {
		return nil
	}
	for i, x := range xs[1:] {
		if x.Len() > 0 {
			starts := t.lengths(ir.With(make([]Size, x.Rank()), axis, ends[i]))
			room = t.b.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{room, t.hinted(x)}, starts)...)
		}
	}
	return t.Within(room, ir.With(t.Dims(xs[0]), axis, ends[len(ends)-1]))
}
