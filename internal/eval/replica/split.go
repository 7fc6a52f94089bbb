package replica

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Part is a Replicate op taken out of its function. A host call stays in its place, whose operands
// and results the replicas read and write where they lie.
type Part struct {
	*Plan
	// Body takes the replica's id, the rows and the captures. Its collectives are left for WithHostCalls.
	Body *ir.Func

	params  [][]window // by parameter after the id, and replica
	results []outlet
}

// window is some bytes of one of the host call's operands or results.
type window struct{ array, offset, size int }

func (w window) of(arrays []*array.Array) []byte { return arrays[w.array].Data[w.offset:][:w.size] }

// outlet says where one of the body's results goes.
type outlet struct {
	size   int
	rows   []*window // by replica; nil if nothing uses that replica's
	stack  bool      // the rows make up one array
	agreed bool      // all replicas have the same, so that a process needs only one of its own
}

// Split replaces each Replicate of f, which must have no Call and none in a ParallelFor,
// with the host call that launcher returns for it.
func Split(f *ir.Func, launcher func(*Part) *ir.Host) *ir.Func {
	users := f.Users()
	rows := map[*ir.Value]*ir.Value{} // what the slices that take one replica's result become
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		switch {
		case op.Kind == ir.Slice && rows[op.Results[0]] != nil:
			return []*ir.Value{r.Reshape(rows[op.Results[0]], op.Results[0].Shape...)}
		case op.Kind == ir.Collective:
			return []*ir.Value{r.Unreplicated(op, args[0])}
		case op.Kind != ir.Replicate:
			return r.Copy(op, args)
		}
		s := &splitter{Part: &Part{Plan: NewPlan(op)}, users: users}
		captures := s.outline(f, op)
		for _, x := range args {
			s.params = append(s.params, s.rowsOf(x))
		}
		for _, x := range r.LookupAll(captures) {
			s.params = append(s.params, ir.Repeat(s.operand(x), s.Replicas()))
		}
		for k, agreed := range ir.Agreed(op.Regions[0]) {
			s.results = append(s.results, s.outlet(op.Results[k], agreed))
		}
		host := launcher(s.Part)
		host.Results = s.types
		return s.replace(r, op, r.Emit(ir.HostCall, host, s.operands), rows)
	})
}

type splitter struct {
	*Part
	users    [][]*ir.Op
	operands []*ir.Value  // of the host call
	types    []array.Type // of its results
}

// outline makes the body, and returns the captures that it takes. It has its own copy of constants and fills.
func (s *splitter) outline(f *ir.Func, op *ir.Op) (captures []*ir.Value) {
	region := op.Regions[0]
	w := ir.NewRewriter(ir.NewBuilder(), f, nil)
	params := w.Params(ir.Types(region.Params))
	var take func(v *ir.Value)
	take = func(v *ir.Value) {
		switch {
		case w.Lookup(v) != nil:
		case v.Is(ir.Constant) || v.Is(ir.Iota) || v.Is(ir.Broadcast) || v.Is(ir.Reshape) || v.Is(ir.Transpose):
			for _, x := range v.Op.Args {
				take(x)
			}
			w.Visit(v.Op)
		default:
			captures = append(captures, v)
			w.Bind([]*ir.Value{v}, []*ir.Value{w.Param(v.Type)})
		}
	}
	for _, v := range op.Captures() {
		take(v)
	}
	s.Body = w.Finish("replica", w.Inline(region, params)...)
	return captures
}

// operand passes x, or what it is a reshape of, which saves a copy.
func (s *splitter) operand(x *ir.Value) window {
	for x.Is(ir.Reshape) {
		x = x.Op.Args[0]
	}
	if !slices.Contains(s.operands, x) {
		s.operands = append(s.operands, x)
	}
	return window{slices.Index(s.operands, x), 0, x.Bytes()}
}

func (s *splitter) rowsOf(x *ir.Value) []window {
	n := s.Replicas()
	rows, size := make([]window, n), x.Bytes()/n
	for x.Is(ir.Reshape) {
		x = x.Op.Args[0]
	}
	apart := x.Is(ir.Concat) && x.Op.Axis() == 0 && len(x.Op.Args) == n && !slices.ContainsFunc(x.Op.Args, func(row *ir.Value) bool { return row.Bytes() != size })
	for id := range rows {
		if apart {
			rows[id] = s.operand(x.Op.Args[id])
		} else {
			rows[id] = window{s.operand(x).array, id * size, size}
		}
	}
	return rows
}

// result adds a result for v's bytes, with the shape that v is about to be given, which saves a copy.
func (s *splitter) result(v *ir.Value) int {
	for users := s.users[v.ID]; len(users) == 1 && users[0] != nil && users[0].Kind == ir.Reshape; users = s.users[v.ID] {
		v = users[0].Results[0]
	}
	s.types = append(s.types, v.Type)
	return len(s.types) - 1
}

// rowTaken is the replica whose whole row op takes from a stack, or -1.
func rowTaken(op *ir.Op) int {
	if op == nil || op.Kind != ir.Slice || !slices.Equal(op.Results[0].Shape, ir.With(op.Args[0].Shape, 0, 1)) {
		return -1
	}
	return op.Attr.(ir.SliceSpec).Start[0]
}

func (s *splitter) outlet(stack *ir.Value, agreed bool) outlet {
	n, users := s.Replicas(), s.users[stack.ID]
	o := outlet{size: stack.Bytes() / n, rows: make([]*window, n)}
	switch apart := !slices.ContainsFunc(users, func(user *ir.Op) bool { return rowTaken(user) < 0 }); {
	case agreed && (s.network != nil || apart && len(users) == 1):
		o.agreed = true
		if apart && len(users) == 1 {
			stack = users[0].Results[0]
			o.rows[s.Local()[0]] = &window{s.result(stack), 0, o.size}
		} else {
			s.types = append(s.types, array.Of(stack.DType, stack.Shape[1:]...))
			o.rows[s.Local()[0]] = &window{len(s.types) - 1, 0, o.size}
		}
	case apart:
		for _, user := range users {
			if id := rowTaken(user); o.rows[id] == nil {
				o.rows[id] = &window{s.result(user.Results[0]), 0, o.size}
			}
		}
	default:
		o.stack = true
		whole := s.result(stack)
		for id := range o.rows {
			o.rows[id] = &window{whole, id * o.size, o.size}
		}
	}
	return o
}

// replace gives the results of op from those of the host call, and notes in rows what the slices of them become.
func (s *splitter) replace(r *ir.Rewriter, op *ir.Op, given []*ir.Value, rows map[*ir.Value]*ir.Value) []*ir.Value {
	results := make([]*ir.Value, len(op.Results))
	for k, stack := range op.Results {
		switch o := s.results[k]; {
		case o.stack:
			results[k] = r.Reshape(given[o.rows[0].array], stack.Shape...)
		case o.agreed:
			row := r.Reshape(given[o.rows[s.Local()[0]].array], stack.Shape[1:]...)
			results[k] = r.Broadcast(row, stack.Shape, ir.Axes(stack.Rank())[1:])
		default:
			for _, user := range s.users[stack.ID] {
				rows[user.Results[0]] = given[o.rows[rowTaken(user)].array]
			}
		}
	}
	return results
}
