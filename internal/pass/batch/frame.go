package batch

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// frame is the set of lanes that run a region, and a numbering of them: the rows
// of the arrays computed there. A frame that is open has at least one live lane.
type frame struct {
	size   int
	parent *frame
	ids    *ir.Value // the parent's row for each row; nil if they are the same
	count  *ir.Value // under Pack, the rows from here on are dead; nil if none is
	mask   *ir.Value // under Mask, the live rows; nil if all are

	// Where two maps' lanes are joined, columns numbers those of the inner one
	// alone, and columnIDs holds its row for each row.
	columns   *frame
	columnIDs *ir.Value
}

func (f *frame) full() bool { return f.count == nil && f.mask == nil }

// val is what a value of the source has become. A stacked one stays in the rows
// of the frame that computed it, and inner frames fetch only what they read.
type val struct {
	data *ir.Value
	home *frame // nil if invariant
	bare bool   // data does not carry its frame's count as an Extent
	// previous is the value that this one was written over. They differ only in
	// the rows of the lanes that were live then.
	previous *val
	reshapes *val   // the value that this is a reshape of, so that the two are fetched once
	rowsOf   *frame // if not nil, each lane's only element is its row in that frame
}

func invariant(data *ir.Value) *val { return &val{data: data} }

func (v *val) stacked() bool { return v.home != nil }

// shape is the shape that one lane sees.
func (v *val) shape() []int {
	if v.stacked() {
		return v.data.Shape[1:]
	}
	return v.data.Shape
}

// updated returns the version of v that data holds.
func (v *val) updated(data *ir.Value) *val {
	return &val{data: data, home: v.home, bare: true, previous: v}
}

func (v *val) descendsFrom(ancestor *val) bool {
	for ; v != nil; v = v.previous {
		if v == ancestor {
			return true
		}
	}
	return false
}

// local is a value in the current frame's rows, computed by an op that keeps its operands' extent.
func (l *lowering) local(data *ir.Value) *val { return &val{data: data, home: l.frame} }

// bare is a value in the current frame's rows that has lost its extent.
func (l *lowering) bare(data *ir.Value) *val { return &val{data: data, home: l.frame, bare: true} }

func (l *lowering) bareAll(data []*ir.Value) []*val { return ir.Each(data, l.bare) }

func (l *lowering) rowNumbers() *ir.Value { return l.Iota(array.Of(array.Int32, l.frame.size), 0) }

func (l *lowering) laneIndex() *val {
	return &val{data: l.rowNumbers(), home: l.frame, rowsOf: l.frame}
}

// live leaves the dead rows of x undefined, so that the back end skips them.
func (l *lowering) live(x *ir.Value) *ir.Value {
	if l.frame.count == nil {
		return x
	}
	return l.Op(ir.Extent, ir.Axis(0), x, l.frame.count)
}

// dropDead makes the dead rows of a Scatter's indices out of range.
func (l *lowering) dropDead(indices *ir.Value) *ir.Value {
	if mask := l.frame.mask; mask != nil {
		return l.Apply(ir.Select, l.Broadcast(mask, indices.Shape, []int{0}), indices, l.Full(indices.Type, -1))
	}
	return l.Op(ir.Extent, ir.Axis(0), indices, l.liveRows(), l.Scalar(indices.DType, -1))
}

// path returns the row in home for each row of f, or nil if they are the same.
func (l *lowering) path(f, home *frame) *ir.Value {
	switch home {
	case f:
		return nil
	case f.columns:
		return f.columnIDs
	}
	switch rest := l.path(f.parent, home); {
	case rest == nil:
		return f.ids
	case f.ids == nil:
		return rest
	default:
		return l.take(rest, f.ids)
	}
}

// pathOrRows is like path from the current frame, but never nil.
func (l *lowering) pathOrRows(home *frame) *ir.Value {
	if ids := l.path(l.frame, home); ids != nil {
		return ids
	}
	return l.live(l.rowNumbers())
}

// remote reports whether v's rows are numbered otherwise than the current frame's.
func (l *lowering) remote(v *val) bool {
	for f := l.frame; v.stacked() && f != v.home; f = f.parent {
		if f.ids != nil {
			return true
		}
	}
	return false
}

func byRow(rank int) ir.Indexing {
	return ir.Indexing{WindowAxes: ir.Axes(rank)[1:], CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}
}

// take gathers rows of x.
func (l *lowering) take(x, ids *ir.Value) *ir.Value {
	if x.Is(ir.Iota) && x.Rank() == 1 && x.DType == ids.DType {
		return ids
	}
	return l.Op(ir.Gather, ir.GatherSpec{Indexing: byRow(x.Rank()), Sizes: ir.With(x.Shape, 0, 1)}, x, ids)
}

// fetch identifies a value's rows for a frame, in a region that can see them.
type fetch struct {
	*val
	frame  *frame
	region *ir.Region
}

// rows returns v with a row for each lane of the current frame.
func (l *lowering) rows(v *val) *ir.Value {
	if v.home == l.frame && !v.bare {
		return v.data
	}
	key := fetch{v, l.frame, l.Current()}
	if l.fetched[key] == nil {
		switch {
		case !v.stacked():
			l.fetched[key] = l.Broadcast(v.data, prepend(l.frame.size, v.data.Shape), ir.ShiftAxes(ir.Axes(v.data.Rank())))
		case v.reshapes != nil:
			l.fetched[key] = l.Reshape(l.rows(v.reshapes), prepend(l.frame.size, v.shape())...)
		case l.remote(v):
			l.fetched[key] = l.take(v.data, l.path(l.frame, v.home))
		default:
			l.fetched[key] = l.live(v.data)
		}
	}
	return l.fetched[key]
}

func (l *lowering) rowsOf(values []*val) []*ir.Value { return ir.Each(values, l.rows) }

// buffer returns v as something to write over: where it lies if that is the
// current frame or inPlace allows it, and otherwise fetched.
func (l *lowering) buffer(v *val, inPlace bool) *val {
	switch {
	case v.home == l.frame, v.stacked() && inPlace:
		return v
	case v.stacked():
		return l.local(l.rows(v))
	default:
		return l.local(l.live(l.rows(v)))
	}
}

// store returns target's data with v in the rows of the current frame's live lanes.
func (l *lowering) store(target, v *val) *ir.Value {
	switch {
	case v.descendsFrom(target):
		return v.data
	case target.home == l.frame:
		return l.buffer(v, false).data
	case !l.remote(target):
		return l.Apply(ir.Select, l.Broadcast(l.frame.mask, target.data.Shape, []int{0}), l.rows(v), target.data)
	}
	args := []*ir.Value{target.data, l.dropDead(l.path(l.frame, target.home)), l.rows(v)}
	return l.Emit(ir.Scatter, ir.ScatterSpec{Indexing: byRow(target.data.Rank()), Unique: true}, args, l.Overwriter(target.data.DType))[0]
}

// A subset is some of a frame's lanes, in a form that a loop can carry: their
// rows and their count under Pack, and a mask under Mask.
type subset []*ir.Value

// choose returns the live lanes of the current frame in which pred holds.
func (l *lowering) choose(pred *ir.Value) subset {
	switch f := l.frame; {
	case l.Treatment != Mask:
		return l.Emit(ir.Compact, nil, []*ir.Value{pred, l.liveRows()})
	case f.mask != nil:
		return subset{l.Apply(ir.And, f.mask, pred)}
	default:
		return subset{pred}
	}
}

// narrow is like choose, but gives a subset of the parent frame.
func (l *lowering) narrow(pred *ir.Value) subset {
	s := l.choose(pred)
	if l.Treatment == Mask {
		return s
	}
	return subset{l.take(l.frame.ids, l.Op(ir.Extent, ir.Axis(0), s[0], s[1])), s[1]}
}

// liveRows bounds the current frame's live rows.
func (l *lowering) liveRows() *ir.Value {
	if l.frame.count != nil {
		return l.frame.count
	}
	return l.Scalar(array.Int32, float64(l.frame.size))
}

func (l *lowering) notEmpty(s subset) *ir.Value {
	if l.Treatment == Mask {
		return l.Reduce(ir.Or, s[0], 0)
	}
	return l.Compare(ir.GT, s[1], l.Scalar(array.Int32, 0))
}

// enter opens the frame of a subset of the current one, and returns what closes it.
func (l *lowering) enter(s subset) (leave func()) {
	if l.Treatment == Mask {
		return l.open(&frame{size: l.frame.size, mask: s[0]})
	}
	return l.open(&frame{size: l.frame.size, ids: l.Op(ir.Extent, ir.Axis(0), s[0], s[1]), count: s[1]})
}

func (l *lowering) open(f *frame) (leave func()) {
	f.parent, l.frame = l.frame, f
	return func() { l.frame = f.parent }
}
