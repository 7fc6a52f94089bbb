package legalize_test

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/legalize"
	"github.com/weft/weft/internal/pass/simplify"
)

// lowered runs the end of the pipeline, and checks that its result has the promised form, which simplify.Run keeps.
func lowered(f *ir.Func) (*ir.Func, error) {
	g := pass.Run(pass.Run(f, simplify.Pass, simplify.After(legalize.Pass)), legalize.Last...)
	if err := checkForm(g); err != nil {
		return g, err
	}
	return g, checkForm(simplify.Run(g))
}

func checkForm(f *ir.Func) error {
	used := slices.Clone(f.Body.Results)
	for op := range f.Body.All() {
		used = append(used, op.Args...)
		for _, r := range op.Regions {
			used = append(used, r.Results...)
		}
	}
	for _, v := range used {
		if (v.Is(ir.Sort) || v.Is(ir.TopK)) && v.Index != len(v.Op.Results)-1 {
			return fmt.Errorf("result %d of a %v is used", v.Index, v.Op.Kind)
		}
	}
	for op := range f.Body.All() {
		if len(op.Args) > 0 && !inForm(op) {
			return fmt.Errorf("%v of %v with %+v is not in the back end's form", op.Kind, ir.Types(op.Args), op.Attr)
		}
	}
	return nil
}

func inForm(op *ir.Op) bool {
	x := op.Args[0]
	last := x.Rank() - 1
	half := x.DType.Is(array.Float) && x.DType.Size() == 2
	var monoid ir.Kind
	if len(op.Regions) > 0 {
		if kind, ok := op.Regions[0].Monoid(); ok {
			monoid = kind
		}
	}
	rounds := half && (monoid == ir.Add || monoid == ir.Mul)
	plain := func(w ir.Window) bool {
		return slices.Equal(slices.Concat(w.Low, w.High), make([]int, 2*len(w.Size))) && array.Count(w.BaseDilation) == 1
	}
	switch op.Kind {
	case ir.Dot:
		return !half && (!x.DType.Is(array.Float) || array.Count(ir.Pick(x.Shape, op.Attr.(ir.DotSpec).LeftContract)) <= 6144)
	case ir.Conv:
		c, axes := op.Attr.(ir.ConvSpec), ir.Axes(x.Rank())
		image, kernel := append([]int{0, last}, axes[1:last]...), append([]int{last, last - 1}, axes[:last-1]...)
		return !half && plain(c.Window) && c.BatchGroups == 1 &&
			slices.Equal(c.Input, image) && slices.Equal(c.Output, image) && slices.Equal(c.Kernel, kernel)
	case ir.Cumulative:
		return !half
	case ir.Reduce:
		return !rounds && (monoid == 0 || x.Len()/op.Results[0].Len() <= 8192)
	case ir.ReduceWindow:
		return !rounds && plain(op.Attr.(ir.Window))
	case ir.Sort:
		positions := op.Args[len(op.Args)-1]
		return op.Axis() == last && positions.Is(ir.Iota) && positions.DType == array.Int32 && positions.Op.Attr.(ir.IotaSpec).Axis == last
	case ir.TopK:
		k := op.Attr.(ir.TopKSpec).K
		return x.DType == array.Uint32 && k >= 1 && k <= 256 && 8*k <= x.Shape[last]
	default:
		return op.Kind != ir.Call
	}
}

// keyed is lowered for programs whose comparators all compare keys.
func keyed(f *ir.Func) (*ir.Func, error) {
	g, err := lowered(f)
	for op := range g.Body.All() {
		if op.Kind != ir.Sort || mixesOrders(op.Regions[0]) {
			continue
		}
		r := op.Regions[0]
		if key := op.Args[0].DType; len(op.Args) != 2 || key != array.Uint32 && key != array.Uint64 || len(r.Ops) != 1 ||
			r.Results[0].Op.Attr != (ir.Comparison{Direction: ir.LT}) || !slices.Equal(r.Results[0].Op.Args, r.Params[:2]) {
			return g, fmt.Errorf("a sort of %v has no unsigned key", ir.Types(op.Args))
		}
	}
	return g, err
}

// mixesOrders reports whether a comparator orders totally but finds ties by the usual ==, and so is not lexicographic.
func mixesOrders(r *ir.Region) bool {
	return slices.ContainsFunc(r.Ops, func(op *ir.Op) bool { return op.Kind == ir.Compare && op.Attr.(ir.Comparison).TotalOrder }) &&
		slices.ContainsFunc(r.Ops, func(op *ir.Op) bool { return op.Attr == ir.Comparison{Direction: ir.EQ} })
}
