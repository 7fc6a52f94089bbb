package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

func init() {
	define(Unpad, "unpad", variadic, 0, inferUnpad)
	define(Repad, "repad", variadic, 0, inferRepad)
}

func inferUnpad(op *Op) []array.Type {
	op.require(len(op.Args) > 0, "needs an operand")
	x := op.Args[0]
	op.requireBox(x.Shape)
	return one(x.DType, []int{x.Len()})
}

func inferRepad(op *Op) []array.Type {
	op.require(len(op.Args) > 0 && op.Args[0].Rank() == 1, "needs a vector")
	op.requireBox(op.Attr.(Shape))
	return one(op.Args[0].DType, op.Attr.(Shape))
}

// requireBox checks the lengths of an Unpad or a Repad.
func (op *Op) requireBox(bounds []int) {
	op.requireTypes("the lengths", op.Args[1:], Repeat(array.Of(array.Int32), len(bounds)))
	op.requirePositions(array.Count(bounds))
}

// Short tells which parameters and results a caller may pass with only their live bytes: the
// parameters that nothing but a Repad uses, and the results of an Unpad. Aliased ones are whole.
func (f *Func) Short(aliases []Alias) (params, results []bool) {
	whole := make([]bool, f.NumValues)
	use := func(values []*Value) {
		for _, v := range values {
			whole[v.ID] = true
		}
	}
	use(f.Body.Results)
	for op := range f.Body.All() {
		if op.Kind == Repad {
			use(op.Args[1:])
		} else {
			use(op.Args)
		}
		for _, r := range op.Regions {
			use(r.Results)
		}
	}
	params = Each(f.Body.Params, func(v *Value) bool { return !whole[v.ID] })
	results = Each(f.Body.Results, func(v *Value) bool { return v.Is(Unpad) })
	for _, a := range aliases {
		params[a.Param], results[a.Result] = false, false
	}
	return params, results
}

// HasOpenLengths reports whether f moves arrays between a dense and a padded form, or is told the length of one that stays padded.
func (f *Func) HasOpenLengths() bool {
	return f.isToldALength() || slices.ContainsFunc(f.Body.Ops, func(op *Op) bool {
		return op.holds(func(k Kind) bool { return k == Unpad || k == Repad })
	})
}

// isToldALength reports whether the length of an Extent comes by scalar arithmetic from a vector among the parameters, or from an element of an array.
// The lengths that count the lanes of a map never do.
func (f *Func) isToldALength() bool {
	told := make([]bool, f.NumValues)
	for _, param := range f.Body.Params {
		told[param.ID] = param.DType == array.Int32 && param.Rank() == 1
	}
	for op := range f.Body.All() {
		switch {
		case op.Kind == DynamicSlice, op.Kind == Gather:
			told[op.Results[0].ID] = true
		case op.Kind == Extent && told[op.Args[1].ID]:
			return true
		case (op.Kind.Elementwise() || op.Kind.Has(StaticView)) && op.Results[0].Len() == 1:
			told[op.Results[0].ID] = slices.ContainsFunc(op.Args, func(x *Value) bool { return told[x.ID] })
		}
	}
	return false
}
