package plan

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
)

// RequireExact raises an internal error unless the arrays that the caller may pass short are touched
// only by nests that keep to the live bytes. short lists the parameters, then the results.
func (p *Plan) RequireExact(short []bool) {
	isShort := func(b *Buffer) bool {
		return b != nil && b.Bytes > 0 && (b.Home == Input || b.Home == Output) && b.Constant == nil && short[b.Offset]
	}
	walk(p.Steps, 0, func(s *Step, _ int) {
		exact := s.Kind == Run || !slices.ContainsFunc(s.touched(), isShort)
		for _, n := range s.Nests {
			exact = exact && !slices.ContainsFunc(n.Memory, func(b *Buffer) bool { return isShort(b) && !slices.Contains(n.dense, b) })
		}
		if !exact {
			fault.Raise(fault.ErrInternal, "internal error: %s touches an array that may have only its live bytes", s.title())
		}
	})
}
