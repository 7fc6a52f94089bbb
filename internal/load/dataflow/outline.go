package dataflow

import (
	"slices"
	"strconv"

	"github.com/weft/weft/internal/front/model"
)

// Outline describes the model.
func (m *Model) Outline() model.Outline { return m.program.outline() }

// Outline describes the model that is refused.
func (u *Unsupported) Outline() model.Outline {
	o := u.Program.outline()
	for _, op := range u.Ops {
		refusal := model.Refusal{Op: op.Op, Reason: op.Reason}
		for _, name := range op.Nodes {
			refusal.Places = append(refusal.Places, "node "+strconv.Quote(name))
		}
		o.Refusals = append(o.Refusals, refusal)
	}
	return o
}

func (p Program) outline() model.Outline {
	o := model.Outline{Metadata: p.Metadata, Overridable: p.Overridable, Inputs: p.Inputs, Outputs: p.Outputs, Ops: map[string]int{}}
	o.Variables = slices.DeleteFunc(slices.Clone(p.Variables), func(v *model.Variable) bool { return v.Local })
	p.Graph.walk(map[*Graph]bool{}, func(n *node) { o.Ops[n.Op]++ })
	return o
}
