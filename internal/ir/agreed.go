package ir

import "slices"

// Agreed marks the results of a Replicate's region that are sure to have the same bits in all
// replicas: they come from captures and from collectives that give all replicas the same.
func Agreed(body *Region) []bool {
	a := agreement{varies: map[*Value]bool{}}
	a.mark(body.Params, true)
	for known := -1; known != len(a.varies); {
		known = len(a.varies)
		a.visit(body)
	}
	agreed := make([]bool, len(body.Results))
	for i, v := range body.Results {
		agreed[i] = !a.varies[v]
	}
	return agreed
}

// agreement holds the values that may differ between replicas. It only grows.
type agreement struct{ varies map[*Value]bool }

func (a agreement) any(values []*Value) bool {
	return slices.ContainsFunc(values, func(v *Value) bool { return a.varies[v] })
}

func (a agreement) mark(values []*Value, varies bool) {
	for _, v := range values {
		if varies {
			a.varies[v] = true
		}
	}
}

func (a agreement) flow(from, to []*Value) {
	for i, v := range from {
		a.mark(to[i:i+1], a.varies[v])
	}
}

func (a agreement) visit(r *Region) {
	for _, op := range r.Ops {
		switch op.Kind {
		case While:
			cond, body := op.Regions[0], op.Regions[1]
			a.flow(op.Args, op.Results)
			a.flow(body.Results, op.Results)
			a.mark(op.Results, a.any(cond.Results))
			a.flow(op.Results, cond.Params)
			a.flow(op.Results, body.Params)
		case Case:
			a.mark(op.Results, a.any(op.Args))
			for _, branch := range op.Regions {
				a.flow(branch.Results, op.Results)
			}
		case ParallelFor:
			a.flow(op.Args, op.Regions[0].Params[1:])
			a.flow(op.Regions[0].Results, op.Results)
		case Call:
			callee := op.Callee().Body
			a.flow(op.Args, callee.Params)
			a.visit(callee)
			a.flow(callee.Results, op.Results)
		case Collective:
			spec := op.Attr.(CollectiveSpec)
			alike := spec.Pattern == AllReduce || spec.Pattern == AllGather || spec.Pattern == FromFirst
			a.mark(op.Results, !alike || len(spec.Groups) > 1 && a.any(op.Args))
		case HostCall, AcrossLanes, Extent, Compact, Unpad, Repad: // these depend on more than their operands
			a.mark(op.Results, true)
		default:
			a.mark(op.Results, a.any(op.Args) || a.any(op.Captures()) || op.Contains(HostCall))
		}
		for _, inner := range op.Regions {
			a.visit(inner)
		}
	}
}
