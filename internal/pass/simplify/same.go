package simplify

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

var seed = maphash.MakeSeed()

type hasher uint64

func (h *hasher) add(x uint64) {
	mixed := (uint64(*h) ^ x) * 0x9e3779b97f4a7c15
	*h = hasher(mixed ^ mixed>>29)
}

func (h *hasher) addInts(lists ...[]int) {
	for _, list := range lists {
		h.add(uint64(len(list)))
		for _, x := range list {
			h.add(uint64(x))
		}
	}
}

// hash is equal for ops of the current scope that sameOp finds the same.
func (s *simplifier) hash(op *ir.Op) uint64 {
	h := hasher(s.current().wall + 1)
	s.addOp(&h, op)
	return uint64(h)
}

func (s *simplifier) addOp(h *hasher, op *ir.Op) {
	h.add(uint64(op.Kind))
	h.addAttr(op.Attr)
	if commutes(op) {
		x, y := s.identify(op.Args[0]), s.identify(op.Args[1])
		h.add(min(x, y))
		h.add(max(x, y))
		return
	}
	for _, v := range op.Args {
		h.add(s.identify(v))
	}
	for _, r := range op.Regions {
		for _, inner := range r.Ops {
			s.addOp(h, inner)
		}
		for _, v := range r.Results {
			h.add(s.identify(v))
		}
	}
}

// identify is 0 for the values inside an op, which differ between ops that are the same.
func (s *simplifier) identify(v *ir.Value) uint64 {
	if s.of(v).scope.closed {
		return 0
	}
	return uint64(v.ID) + 1
}

// addAttr covers the attributes that often tell apart ops with the same operands.
func (h *hasher) addAttr(attr ir.Attr) {
	switch a := attr.(type) {
	case ir.Axis:
		h.add(uint64(a))
	case ir.ElementType:
		h.add(uint64(a))
	case ir.AxisList:
		h.addInts(a)
	case ir.Permutation:
		h.addInts(a)
	case ir.Shape:
		h.addInts(a)
	case ir.Comparison:
		h.add(uint64(a.Direction))
	case ir.IotaSpec:
		h.addInts(a.Type.Shape, []int{a.Axis, int(a.Type.DType)})
	case ir.BroadcastSpec:
		h.addInts(a.Shape, a.Axes)
	case ir.SliceSpec:
		h.addInts(a.Start, a.Limit, a.Stride)
	case ir.PadSpec:
		h.addInts(a.Low, a.High, a.Interior)
	case ir.DotSpec:
		h.addInts(a.LeftBatch, a.RightBatch, a.LeftContract, a.RightContract)
	case ir.Literal:
		h.addArray(a.Array)
	}
}

func (h *hasher) addArray(a *array.Array) {
	h.addInts(a.Shape, []int{int(a.DType)})
	if isSmall(a) {
		h.add(maphash.Bytes(seed, a.Data))
	} else {
		h.add(maphash.Comparable(seed, &a.Data[0]))
	}
}

func commutes(op *ir.Op) bool { return op.Kind.Has(ir.Monoidal) && !op.Args[0].DType.Is(array.Complex) }

func sameAttr(x, y ir.Attr) bool {
	switch a := x.(type) {
	case nil, ir.Axis, ir.Lanes, ir.ElementType, ir.Comparison, *ir.Host, *ir.Func:
		return x == y
	case ir.AxisList:
		return slices.Equal(a, y.(ir.AxisList))
	case ir.Permutation:
		return slices.Equal(a, y.(ir.Permutation))
	case ir.Shape:
		return slices.Equal(a, y.(ir.Shape))
	case ir.BroadcastSpec:
		b := y.(ir.BroadcastSpec)
		return slices.Equal(a.Shape, b.Shape) && slices.Equal(a.Axes, b.Axes)
	case ir.Literal:
		return sameArray(a.Array, y.(ir.Literal).Array)
	default:
		return reflect.DeepEqual(x, y)
	}
}

// sameArray compares small arrays by their elements, and large ones by their address.
func sameArray(a, b *array.Array) bool {
	if isSmall(a) {
		return a.Equal(b.Type) && bytes.Equal(a.Data, b.Data)
	}
	return a.Equal(b.Type) && &a.Data[0] == &b.Data[0]
}

// sameOp reports whether two ops of one function compute the same.
func sameOp(x, y *ir.Op) bool { return new(pairing).ops(x, y) }

// sameFunc reports whether two functions differ only in the numbering of their values.
func sameFunc(f, g *ir.Func) bool {
	if len(f.Body.Ops) != len(g.Body.Ops) {
		return false
	}
	p := pairing{partners: make(map[*ir.Value]*ir.Value, f.NumValues)}
	return p.regions(f.Body, g.Body)
}

// pairing matches the values that two pieces of program define.
type pairing struct{ partners map[*ir.Value]*ir.Value }

func (p *pairing) values(x, y *ir.Value) bool { return x == y || p.partners[x] == y }

func (p *pairing) ops(x, y *ir.Op) bool {
	if x.Kind != y.Kind || !sameAttr(x.Attr, y.Attr) {
		return false
	}
	if commutes(x) && p.values(x.Args[0], y.Args[1]) && p.values(x.Args[1], y.Args[0]) {
		return true
	}
	return slices.EqualFunc(x.Args, y.Args, p.values) && slices.EqualFunc(x.Regions, y.Regions, p.regions)
}

func (p *pairing) regions(x, y *ir.Region) bool {
	if p.partners == nil {
		p.partners = map[*ir.Value]*ir.Value{}
	}
	return slices.EqualFunc(x.Params, y.Params, p.pair) &&
		slices.EqualFunc(x.Ops, y.Ops, func(a, b *ir.Op) bool { return p.ops(a, b) && slices.EqualFunc(a.Results, b.Results, p.pair) }) &&
		slices.EqualFunc(x.Results, y.Results, p.values)
}

func (p *pairing) pair(x, y *ir.Value) bool {
	p.partners[x] = y
	return x.Equal(y.Type)
}
