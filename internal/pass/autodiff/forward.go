package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// push emits a prepared function together with the tangents of its wanted results.
func (d deriver) push(f *ir.Func, args, tangents []*ir.Value, wanted []bool) (results, derivatives []*ir.Value) {
	defer d.restore(d.Pos)
	active := activity(f, present(tangents), wanted)
	source := ir.NewRewriter(d.IR(), f, nil)
	source.Bind(f.Body.Params, args)
	known := make([]*ir.Value, f.NumValues)
	record := func(values, tangents []*ir.Value) {
		for i, tangent := range tangents {
			if active[values[i].ID] {
				known[values[i].ID] = tangent
			}
		}
	}
	tangentOf := func(v *ir.Value) *ir.Value { return known[v.ID] }
	record(f.Body.Params, tangents)
	for _, op := range f.Body.Ops {
		if !active.any(op.Results) {
			source.Visit(op)
			continue
		}
		d.Pos = op.Pos
		s := d.site(source, f, op, active)
		s.dx = ir.Each(s.inputs, tangentOf)
		s.active = present(s.dx)
		y, dy := s.push()
		source.Bind(op.Results, y)
		record(op.Results, dy)
	}
	return source.LookupAll(f.Body.Results), ir.Each(f.Body.Results, tangentOf)
}

func (s *site) push() (results, tangents []*ir.Value) {
	rule := &rules[s.op.Kind]
	if !slices.Contains(s.active, true) {
		return s.primal(), nil
	}
	if rule.push != nil {
		return rule.push(s)
	}
	if f := s.expanded(); f != nil {
		return s.deriver.push(f, s.x, s.dx, s.wanted)
	}
	s.y = s.primal()
	return s.y, s.jvp()
}

func (s *site) primal() []*ir.Value { return s.source.Copy(s.op, s.source.LookupAll(s.op.Args)) }

func (s *site) jvp() []*ir.Value {
	rule := &rules[s.op.Kind]
	if rule.jvp == nil {
		s.refuse(rule.missing)
	}
	return rule.jvp(s)
}

// pushRegion emits one of the op's regions into the current one. It gives its
// results, and then a tangent for each wanted result of the op.
func (s *site) pushRegion(r *ir.Region, params, tangents []*ir.Value) []*ir.Value {
	y, dy := s.deriver.push(s.closed(r), slices.Concat(params, s.captured()), slices.Concat(tangents, s.dx[len(s.op.Args):]), s.wanted)
	return slices.Concat(y, s.filled(only(dy, s.wanted), only(y, s.wanted)))
}

// parted splits values that are laid out as those of pushRegion.
func (s *site) parted(values []*ir.Value) (results, tangents []*ir.Value) {
	n := len(s.wanted)
	tangents, _ = spread(values[n:], s.wanted)
	return values[:n], tangents
}
