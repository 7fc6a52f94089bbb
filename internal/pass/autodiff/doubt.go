package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// note records that the derivative which is being emitted is in doubt.
func (d deriver) note(doubt *ir.Doubt) {
	if d.doubts != nil && !slices.Contains(*d.doubts, doubt) {
		*d.doubts = append(*d.doubts, doubt)
	}
}

// doubted marks derivatives with the doubts that were noted, so that whatever compiles a function that uses them can warn.
func (d deriver) doubted(derivatives []*ir.Value) []*ir.Value {
	for _, doubt := range *d.doubts {
		derivatives = ir.Each(derivatives, func(v *ir.Value) *ir.Value {
			return d.Marked("doubt", v, &ir.Derivative{Doubt: doubt, Taken: true})
		})
	}
	return derivatives
}
