package fuse

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Verify checks that all the values are stored which the schedule itself handles.
func (p *Placement) Verify() error { return p.verify(p.Func.Body) }

func (p *Placement) verify(r *ir.Region) error {
	handled := slices.Concat(r.Params, r.Results)
	for _, op := range r.Ops {
		if p.Scheduled(op) || op.Kind == ir.HostCall {
			handled = append(append(handled, op.Args...), op.Results...)
			for _, inner := range op.Regions {
				if err := p.verify(inner); err != nil {
					return err
				}
			}
		}
	}
	for _, v := range handled {
		if !p.Stored(v) {
			return fmt.Errorf("value %d, a %v, is passed to or from a region or a host call, but is not stored", v.ID, v.Type)
		}
	}
	return nil
}
