package model

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Results names the only results that a loader is to keep. If it is empty, all are kept.
type Results []string

// Among gives the positions of the results among all that a model has, each once. It raises faults.
func (r Results) Among(all []string) (positions []int) {
	if len(r) == 0 {
		return ir.Axes(len(all))
	}
	for _, name := range r {
		i := slices.Index(all, name)
		if i < 0 {
			fault.Raise(fault.ErrInvalid, "the model has no result %q: it gives %q", name, all)
		}
		if !slices.Contains(positions, i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// Unneeded returns the port of an input that only results which were left out would read. Zeros stand in for it, unless they would be many.
func (p Port) Unneeded() Port {
	const mostBytes = 64 << 20
	t := array.Of(p.DType, ir.Each(p.Shape, func(dim int) int { return max(dim, 0) })...)
	if p.Default == nil && p.DType != 0 && t.Check() == nil && t.Bytes() <= mostBytes {
		p.Default, p.Dims = array.NewSpelled(t), nil
	}
	return p
}
