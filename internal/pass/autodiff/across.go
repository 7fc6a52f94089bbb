package autodiff

import "github.com/weft/weft/internal/ir"

// Every lane gets the sum over all, so it is its own transpose.
func init() {
	again := func(s *site, x *ir.Value) []*ir.Value {
		if len(s.op.Regions) > 0 {
			s.refuse("AcrossLanes and CustomVmap have none: use LaneSum or LaneMean, or wrap it in CustomJVP or CustomVJP")
		}
		return s.Emit(ir.AcrossLanes, nil, one(x))
	}
	rules[ir.AcrossLanes] = rule{jvp: func(s *site) []*ir.Value { return again(s, s.dx[0]) }, transpose: again}
}
