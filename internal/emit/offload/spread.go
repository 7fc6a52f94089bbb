package offload

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// spread returns the function that each of n devices runs, with its position as a last parameter. It runs
// its own replica of each Replicate, whose results it then gathers, and like all others computes the rest.
//
// Of the first parameters and results, it marks those that only replicas use or make, row by
// row. Each device takes or gives only its own row of them.
func spread(f *ir.Func, n int, splitParams, splitResults []bool) *ir.Func {
	s := &spreader{n: n, rows: map[*ir.Value]*ir.Value{}, users: f.Users(), leave: map[*ir.Value]int{}}
	for _, v := range f.Body.Results[:len(splitResults)] {
		s.leave[v]++
	}
	r := ir.NewRewriter(ir.NewBuilder(), f, s.rule)
	params := make([]*ir.Value, len(f.Body.Params))
	for i, old := range f.Body.Params {
		if i < len(splitParams) && len(s.users[old.ID]) > 0 && s.usedByRow(old) {
			splitParams[i], s.rows[old] = true, r.Param(array.Of(old.DType, old.Len()/n))
		} else {
			params[i] = r.Param(old.Type)
		}
	}
	s.position = r.Param(array.Of(array.Int32))
	results := r.Inline(f.Body, params)
	for i := range splitResults {
		if row := s.rows[f.Body.Results[i]]; row != nil {
			splitResults[i], results[i] = true, row
		}
	}
	return r.Finish(f.Name, results...)
}

type spreader struct {
	n        int
	position *ir.Value
	// rows holds this device's stretch of the elements of some values. Those that are usedByRow have no other form.
	rows  map[*ir.Value]*ir.Value
	users [][]*ir.Op
	leave map[*ir.Value]int // how many of the results that may be split the value is
}

// usedByRow reports whether no device needs more of v than its own row.
func (s *spreader) usedByRow(v *ir.Value) bool {
	returned := 0
	for _, op := range s.users[v.ID] {
		switch {
		case op == nil:
			returned++
		case op.Kind != ir.Replicate && (op.Kind != ir.Reshape || !s.usedByRow(op.Results[0])):
			return false
		}
	}
	return returned == s.leave[v] && v.Len()%s.n == 0
}

func (s *spreader) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	switch {
	case op.Kind == ir.Replicate:
		return s.replicate(r, op, args)
	case op.Kind == ir.Reshape && s.rows[op.Args[0]] != nil:
		s.rows[op.Results[0]] = s.rows[op.Args[0]]
		if args[0] == nil {
			return args
		}
	}
	return r.Copy(op, args)
}

func (s *spreader) replicate(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	body, params := op.Regions[0], []*ir.Value{s.position}
	for i, old := range op.Args {
		if row := s.rows[old]; row != nil {
			params = append(params, r.Reshape(row, old.Shape[1:]...))
		} else {
			params = append(params, r.RowAt(args[i], s.position))
		}
	}
	results, agreed := r.Inline(body, params), ir.Agreed(body)
	for i, row := range results {
		old := op.Results[i]
		switch s.rows[old] = row; {
		case agreed[i]:
			results[i] = r.Broadcast(row, old.Shape, ir.Axes(old.Rank())[1:])
		case s.usedByRow(old):
			results[i] = nil
		default:
			results[i] = r.Op(ir.Collective, ir.CollectiveSpec{Pattern: ir.AllGather, Groups: ir.OneGroup(s.n)}, row)
		}
	}
	return results
}
