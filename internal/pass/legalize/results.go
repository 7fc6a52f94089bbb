package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// separateResults repeats each Unpad that is returned and has another use. The caller's
// array may have room only for the live elements, so nothing else can read it or be copied to it.
func separateResults(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Body.Results, func(v *ir.Value) bool { return v.Is(ir.Unpad) }) {
		return f
	}
	users := f.Users()
	r := ir.NewRewriter(ir.NewBuilder(), f, nil)
	results := r.Inline(f.Body, r.Params(ir.Types(f.Body.Params)))
	for i, v := range f.Body.Results {
		if v.Is(ir.Unpad) && len(users[v.ID]) > 1 {
			r.Pos = v.Op.Pos
			results[i] = r.Op(ir.Unpad, nil, r.LookupAll(v.Op.Args)...)
		}
	}
	return r.Finish(f.Name, results...)
}
