package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// grid is StableHLO's processes. Each is one replica of the IR, numbered in row-major order.
type grid struct{ replicas, partitions int }

func (g grid) size() int { return g.replicas * g.partitions }

// devices are those that run the code in hand.
type devices struct {
	grid
	id *ir.Value
}

var collectives = map[string]rule{
	"stablehlo.all_reduce":           eachOperand(1, func(s *site, x *ir.Value) *ir.Value { return s.combined(ir.AllReduce, x) }),
	"stablehlo.cross-replica-sum":    eachOperand(0, func(s *site, x *ir.Value) *ir.Value { return s.exchange(ir.AllReduce, x) }),
	"stablehlo.collective_broadcast": {operands: variadic, emit: broadcast},
	"stablehlo.collective_permute":   eachOperand(0, permute),
	"stablehlo.all_gather": eachOperand(0, func(s *site, x *ir.Value) *ir.Value {
		return s.JoinAxis(s.exchange(ir.AllGather, x), s.axis(x, s.op.Int("all_gather_dim")))
	}),
	"stablehlo.reduce_scatter": eachOperand(1, func(s *site, x *ir.Value) *ir.Value {
		return s.combined(ir.ReduceScatter, s.parts(x, "scatter_dimension"))
	}),
	"stablehlo.all_to_all": eachOperand(0, func(s *site, x *ir.Value) *ir.Value {
		return s.JoinAxis(s.exchange(ir.AllToAll, s.parts(x, "split_dimension")), s.axis(x, s.op.Int("concat_dimension")))
	}),
	"stablehlo.replica_id":   single(0, func(s *site) *ir.Value { return s.coordinate(ir.Div) }),
	"stablehlo.partition_id": single(0, func(s *site) *ir.Value { return s.coordinate(ir.Rem) }),
}

func init() {
	for name, r := range collectives {
		rules[name] = r
	}
	rules["weft.replicate"] = rule{operands: variadic, regions: 1, emit: func(s *site) []*ir.Value {
		params := syntax.Leaves(s.op.Regions[0].Params)
		if len(params) == 0 {
			s.op.Fail("its region must take the replica's id")
		}
		return s.replicate(grid{s.op.Int("replicas"), 1}, s.args, params[1:], func(rows []*ir.Value) []*ir.Value {
			return s.inline(s.op, s.op.Regions[0], slices.Concat([]*ir.Value{s.devices.id}, rows))
		})
	}}
}

func eachOperand(regions int, emit func(*site, *ir.Value) *ir.Value) rule {
	return rule{operands: variadic, regions: regions, emit: func(s *site) (results []*ir.Value) {
		for _, x := range s.args {
			results = append(results, emit(s, x))
		}
		return results
	}}
}

// replicate emits a Replicate, within which body translates code for the devices of a grid.
func (t *translator) replicate(g grid, stacks []*ir.Value, rows []array.Type, body func(rows []*ir.Value) []*ir.Value) []*ir.Value {
	outer := t.devices
	defer func() { t.devices = outer }()
	region := t.Region(slices.Concat([]array.Type{array.Of(array.Int32)}, rows), func(p []*ir.Value) []*ir.Value {
		t.devices = &devices{g, p[0]}
		return body(p[1:])
	})
	return slices.Clone(t.Emit(ir.Replicate, ir.ReplicateSpec{Devices: ir.Axes(min(max(g.size(), 0), ir.MaxReplicas+1))}, stacks, region))
}

// askID gives its id to code that does not know who replicates it: member i of an all-to-all gets everyone's i.
func (t *translator) askID(n int) *ir.Value {
	return t.Row(t.Op(ir.Collective, ir.CollectiveSpec{Pattern: ir.AllToAll, Groups: ir.OneGroup(n)}, t.Iota(array.Of(array.Int32, n), 0)), 0)
}

func (s *site) coordinate(of ir.Kind) *ir.Value {
	return s.Convert(s.Apply(of, s.devices.id, s.Scalar(array.Int32, float64(s.devices.partitions))), array.Uint32)
}

// matrix returns the rows of an attribute, without the -1 that pads them.
func matrix(op *syntax.Op, name string) (rows [][]int) {
	ids := op.Ints(name)
	if len(ids) == 0 {
		return nil
	}
	shape := syntax.Get[*syntax.Dense](op, name).Type.Array().Shape
	if len(shape) != 2 {
		op.Fail("%s must be a matrix", name)
	}
	for row := range slices.Chunk(ids, shape[1]) {
		rows = append(rows, slices.DeleteFunc(row, func(id int) bool { return id == -1 }))
	}
	return rows
}

// replicaGroups returns the op's lists of ids, which it gives as a matrix or by the axes of a mesh.
func (m *Module) replicaGroups(op *syntax.Op) [][]int {
	given, ok := op.Attrs["replica_groups"].(*syntax.MeshGroups)
	if !ok {
		return matrix(op, "replica_groups")
	}
	if given.Partial {
		panic(op.Fault(fault.ErrUnsupported, "replica groups along a part of a mesh's axis are not supported"))
	}
	laid := layOut(op, m.meshOf(op, given.Mesh))
	var axes []int
	for _, name := range given.Axes {
		axis := slices.Index(laid.axes, name)
		if axis < 0 || slices.Contains(axes, axis) {
			op.Fail("its replica groups name the axis %q twice, or the mesh lacks it", name)
		}
		axes = append(axes, axis)
	}
	return laid.groups(axes)
}

// A numbering is what the ids of a collective count.
type numbering uint8

const (
	byReplica     numbering = iota // within each partition
	byPartition                    // within each replica
	wholeReplicas                  // each with all its partitions
	byProcess
)

func numberingOf(op *syntax.Op) numbering {
	switch {
	case syntax.GetOr(op, "channel_handle", syntax.GetOr(op, "channel_id", int64(0))) <= 0:
		return byReplica
	case op.Flag("use_global_device_ids"):
		return byProcess
	case op.Name == "stablehlo.all_reduce" || op.Name == "stablehlo.all_gather" || op.Name == "stablehlo.reduce_scatter":
		return wholeReplicas
	default:
		return byPartition
	}
}

// processes turns lists of the op's ids into lists of the IR's replicas. No list stands for one of all ids.
func (s *site) processes(lists [][]int) (all [][]int) {
	g, by := s.devices.grid, numberingOf(s.op)
	count := [...]int{g.replicas, g.partitions, g.replicas, g.size()}[by]
	if lists == nil {
		lists = ir.OneGroup(count)
	}
	for _, ids := range lists {
		if slices.ContainsFunc(ids, func(id int) bool { return id < 0 || id >= count }) {
			s.op.Fail("the ids %v must be below %d", ids, count)
		}
		var copies [][]int
		for other := range g.size() / count {
			list := slices.Clone(ids)
			for i, id := range ids {
				list[i] = id*g.partitions + other
				if by == byPartition || by == byProcess {
					list[i] = other*g.partitions + id
				}
			}
			copies = append(copies, list)
		}
		if by == wholeReplicas {
			copies = [][]int{slices.Concat(copies...)}
		}
		all = append(all, copies...)
	}
	return all
}

func (s *site) groups() [][]int {
	groups := s.processes(s.module.replicaGroups(s.op))
	if err := ir.CheckGroups(groups, s.devices.size()); err != nil {
		s.op.Fail("%v", err)
	}
	return groups
}

func (s *site) exchange(p ir.Pattern, x *ir.Value) *ir.Value {
	return s.Op(ir.Collective, ir.CollectiveSpec{Groups: s.groups()}.As(p), x)
}

// parts cuts x for the members of a group, along the axis that an attribute names.
func (s *site) parts(x *ir.Value, attribute string) *ir.Value {
	axis, n := s.axis(x, s.op.Int(attribute)), len(s.groups()[0])
	if x.Shape[axis]%n != 0 || s.op.IntOr("split_count", n) != n {
		s.op.Fail("axis %d of %v must be divided among the %d members of a group", axis, x.Type, n)
	}
	return s.CutAxis(x, axis, n)
}

// combined applies the op's region across a group. If that is no plain monoid, each member fetches the terms and folds them.
func (s *site) combined(p ir.Pattern, x *ir.Value) *ir.Value {
	combiner, operand := s.scalarRegion(0), []*ir.Value{x}
	s.promote(operand, combiner)
	x = operand[0]
	scalar := array.Of(x.DType)
	if !slices.EqualFunc(ir.Types(slices.Concat(combiner.Params, combiner.Results)), ir.Repeat(scalar, 3), array.Type.Equal) {
		s.op.Fail("its region must combine two %v scalars into one", x.DType)
	}
	if monoid, ok := combiner.Monoid(); ok && (monoid == ir.Add || !x.DType.Is(array.Complex)) {
		return s.Op(ir.Collective, ir.CollectiveSpec{Pattern: p, Monoid: monoid, Groups: s.groups()}, x)
	}
	terms := s.exchange(map[ir.Pattern]ir.Pattern{ir.AllReduce: ir.AllGather, ir.ReduceScatter: ir.AllToAll}[p], x)
	n, shape := terms.Shape[0], terms.Shape[1:]
	elements := array.Count(shape)
	fold := s.Region([]array.Type{array.Of(array.Int32), array.Of(x.DType, n)}, func(p []*ir.Value) []*ir.Value {
		sum := []*ir.Value{s.Row(p[1], 0)}
		for i := 1; i < n; i++ {
			sum = s.inline(s.op, s.op.Regions[0], append(sum, s.Row(p[1], i)))
		}
		return sum
	})
	return s.Reshape(s.Emit(ir.ParallelFor, ir.Lanes(elements), []*ir.Value{s.Transpose(s.Reshape(terms, n, elements), 1, 0)}, fold)[0], shape...)
}

func permute(s *site, x *ir.Value) *ir.Value {
	spec := ir.CollectiveSpec{Pattern: ir.Permute, Groups: ir.OneGroup(s.devices.size())}
	if pairs := matrix(s.op, "source_target_pairs"); pairs != nil {
		for _, pair := range s.processes(pairs) {
			if len(pair) != 2 {
				s.op.Fail("%v is no pair of a source and a target", pair)
			}
			spec.Pairs = append(spec.Pairs, [2]int(pair))
		}
	}
	return s.Op(ir.Collective, spec, x)
}

// broadcast sends from the first member of each group, or from the one that the last operand names for each of the others.
func broadcast(s *site) (results []*ir.Value) {
	if !s.op.Flag("has_dynamic_root") {
		return eachOperand(0, broadcastFirst).emit(s)
	}
	s.need(1)
	last := len(s.args) - 1
	if roots := s.args[last]; !roots.Equal(array.Of(array.Int32, last)) {
		s.op.Fail("the roots must be %v, not %v", array.Of(array.Int32, last), roots.Type)
	}
	for i, x := range s.args[:last] {
		results = append(results, s.RowAt(s.exchange(ir.AllGather, x), s.Row(s.args[last], i)))
	}
	return results
}

// broadcastFirst also takes groups that leave some out, who then get zeros.
func broadcastFirst(s *site, x *ir.Value) *ir.Value {
	groups, n := s.processes(s.module.replicaGroups(s.op)), s.devices.size()
	if ir.CheckGroups(groups, n) == nil {
		return s.exchange(ir.FromFirst, x)
	}
	sum := s.Full(x.Type, 0)
	for place := range len(slices.MaxFunc(groups, func(a, b []int) int { return len(a) - len(b) })) {
		spec := ir.CollectiveSpec{Pattern: ir.Permute, Groups: ir.OneGroup(n)}
		for _, group := range groups {
			if place < len(group) {
				spec.Pairs = append(spec.Pairs, [2]int{group[0], group[place]})
			}
		}
		gets := s.Op(ir.Collective, spec, s.Scalar(array.Bool, 1))
		sum = s.Apply(ir.Select, s.Splat(gets, x.Shape), s.Op(ir.Collective, spec, x), sum)
	}
	return sum
}

// findGrid notes the devices that the entry function's own collectives, outside any manual computation, run on.
func (m *Module) findGrid(module *syntax.Op) {
	var named grid
	seen := map[*syntax.Op]bool{}
	var visit func(op *syntax.Op)
	visit = func(op *syntax.Op) {
		if op == nil || seen[op] || op.Name == "weft.replicate" {
			return
		}
		m.needsID = m.needsID || op.Name == manualComputation || strings.HasSuffix(op.Name, "_id")
		if op.Name == manualComputation {
			return
		}
		if _, found := collectives[op.Name]; found {
			most := slices.Max(slices.Concat([]int{0}, slices.Concat(m.replicaGroups(op)...), op.Ints("source_target_pairs"))) + 1
			if by := numberingOf(op); by == byReplica || by == wholeReplicas {
				named.replicas = max(named.replicas, most)
			} else {
				named.partitions = max(named.partitions, most)
			}
		}
		seen[op] = true
		for _, r := range op.Regions {
			for _, inner := range r.Ops {
				visit(inner)
			}
		}
		visit(m.callee(op))
	}
	visit(m.entry)
	if named == (grid{}) {
		return
	}
	m.grid = grid{module.IntOr("mhlo.num_replicas", 1), module.IntOr("mhlo.num_partitions", 1)}
	if m.grid == (grid{1, 1}) {
		m.grid = grid{max(named.replicas, 1), max(named.partitions, 1)}
	}
	if g := m.grid; g.replicas <= 0 || g.partitions <= 0 || g.replicas > ir.MaxReplicas/g.partitions {
		module.Fail("a module must run on 1 to %d devices, not %d replicas of %d partitions", ir.MaxReplicas, g.replicas, g.partitions)
	}
	m.agree = module.Has(syntax.ReplicasAgree)
}

// ForReplicas returns the module as it runs on n devices, if it has collectives but does not say how many take part.
func (m *Module) ForReplicas(n int) *Module {
	if m.grid != (grid{1, 1}) {
		return m
	}
	spread := *m
	spread.grid.replicas = n
	return &spread
}

// entryBody emits the entry function. If its replicas agree it runs them itself, and otherwise it is the code of one.
func (t *translator) entryBody(args []*ir.Value) []*ir.Value {
	m := t.module
	if !m.agree {
		if m.grid.size() > 0 {
			t.devices = &devices{grid: m.grid}
		}
		if m.grid.size() > 0 && m.needsID {
			t.devices.id = t.askID(m.grid.size())
		}
		return t.inlineFunction(m.entry, m.entry, args)
	}
	results := t.replicate(m.grid, nil, nil, func([]*ir.Value) []*ir.Value { return t.inlineFunction(m.entry, m.entry, args) })
	for i, stack := range results {
		results[i] = t.Row(stack, 0)
	}
	return results
}
