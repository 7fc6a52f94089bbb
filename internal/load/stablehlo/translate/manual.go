package translate

import (
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

const manualComputation = "sdy.manual_computation"

func init() { rules[manualComputation] = rule{operands: variadic, regions: 1, emit: manual} }

// mesh has a replica for each device. Those that differ only along axes that are not manual do the same work.
type mesh struct {
	axes    []string
	shape   []int
	devices []int // by position
}

// layout lists, for each dimension of a tensor, the manual axes of the mesh that divide it.
type layout [][]int

func (l layout) axes() []int { return slices.Concat(l...) }

func manual(s *site) []*ir.Value {
	m, manualAxes := s.mesh()
	ins, outs := s.layouts("in_shardings", m, manualAxes, len(s.args)), s.layouts("out_shardings", m, manualAxes, len(s.op.Results))
	n := len(m.devices)
	if s.devices != nil {
		return s.nestedManual(m, manualAxes, ins, outs)
	}
	var stacks []*ir.Value
	var rows []array.Type
	for i, x := range s.args {
		if stack := s.cut(x, m, ins[i]); stack != nil {
			stacks, rows = append(stacks, stack), append(rows, array.Of(x.DType, stack.Shape[1:]...))
		}
	}
	results := s.replicate(grid{1, n}, stacks, rows, func(rows []*ir.Value) []*ir.Value {
		args := slices.Clone(s.args)
		for i := range args {
			if len(ins[i].axes()) > 0 {
				args[i], rows = rows[0], rows[1:]
			}
		}
		return s.manualBody(args)
	})
	for i, stack := range results {
		if len(outs[i].axes()) == 0 {
			results[i] = s.Row(stack, m.devices[0])
		} else {
			results[i] = s.assemble(s.reorder(stack, m.devices), m.shape, outs[i])
		}
	}
	return results
}

func (s *site) manualBody(args []*ir.Value) []*ir.Value {
	results := s.inline(s.op, s.op.Regions[0], args)
	if len(results) != len(s.op.Results) {
		s.op.Fail("its body gives %d results, not %d", len(results), len(s.op.Results))
	}
	return results
}

// nestedManual stays within the replicas that there are: each takes its part, and gathers the results of its neighbours.
func (s *site) nestedManual(m mesh, manualAxes []int, ins, outs []layout) []*ir.Value {
	if s.devices.grid != (grid{1, len(m.devices)}) {
		s.op.Fail("its mesh has %d devices, but the computation around it has %d", len(m.devices), s.devices.size())
	}
	args := slices.Clone(s.args)
	for i, x := range args {
		if stack := s.cut(x, m, ins[i]); stack != nil {
			args[i] = s.RowAt(stack, s.devices.id)
		}
	}
	results := s.manualBody(args)
	gather := ir.CollectiveSpec{Pattern: ir.AllGather, Groups: m.groups(manualAxes)}
	within := ir.Repeat(1, len(m.shape))
	for _, axis := range manualAxes {
		within[axis] = m.shape[axis]
	}
	for i, y := range results {
		if len(outs[i].axes()) > 0 {
			results[i] = s.assemble(s.Op(ir.Collective, gather, y), within, outs[i])
		}
	}
	return results
}

// mesh finds the op's, and its manual axes in ascending order.
func (s *site) mesh() (m mesh, manualAxes []int) {
	found := new(syntax.Mesh)
	for _, attr := range slices.Concat(syntax.Get[syntax.List](s.op, "in_shardings"), syntax.Get[syntax.List](s.op, "out_shardings")) {
		sharding, ok := attr.(*syntax.Sharding)
		if !ok {
			s.op.Fail("a sharding is malformed")
		}
		switch own := s.module.meshOf(s.op, sharding.Mesh); {
		case len(found.Axes) == 0:
			found = own
		case len(own.Axes) > 0 && !reflect.DeepEqual(own, found):
			s.op.Fail("its shardings must have one mesh")
		}
	}
	m = layOut(s.op, found)
	for axis, name := range m.axes {
		if slices.Contains(syntax.Get[syntax.List](s.op, "manual_axes"), syntax.Attr(name)) {
			manualAxes = append(manualAxes, axis)
		}
	}
	return m, manualAxes
}

// meshOf gives the mesh that an attribute of op is, or names.
func (m *Module) meshOf(op *syntax.Op, attr syntax.Attr) *syntax.Mesh {
	found, _ := attr.(*syntax.Mesh)
	if name, named := attr.(string); named {
		found = m.meshes[name]
	}
	if found == nil {
		op.Fail("the mesh %v is not defined", attr)
	}
	return found
}

// layOut checks the sizes and the devices of a mesh that op uses.
func layOut(op *syntax.Op, found *syntax.Mesh) (m mesh) {
	m.axes = found.Axes
	n := 1
	for _, size := range found.Sizes {
		if size <= 0 || size > int64(ir.MaxReplicas/n) {
			op.Fail("a mesh must have from 1 to %d devices, but this has the shape %v", ir.MaxReplicas, found.Sizes)
		}
		m.shape, n = append(m.shape, int(size)), n*int(size)
	}
	m.devices = ir.Axes(n)
	if n > 1 && len(found.Devices) > 0 {
		m.devices = nil
		for _, id := range found.Devices {
			m.devices = append(m.devices, op.Narrow("a device", id))
		}
		if ir.CheckGroups([][]int{m.devices}, n) != nil {
			op.Fail("the devices %v must be an order of the mesh's %d", m.devices, n)
		}
	}
	return m
}

// groups lists the devices that differ only along some axes.
func (m mesh) groups(axes []int) [][]int {
	return ir.Each(ir.MeshGroups(m.shape, axes), func(positions []int) []int { return ir.Pick(m.devices, positions) })
}

func (s *site) layouts(name string, m mesh, manualAxes []int, count int) (layouts []layout) {
	for _, attr := range syntax.Get[syntax.List](s.op, name) {
		sharding := attr.(*syntax.Sharding)
		if sharding.Unreduced {
			panic(s.op.Fault(fault.ErrUnsupported, "unreduced axes are not supported: sum over them within shard_map"))
		}
		l := make(layout, len(sharding.Dims))
		for dim, names := range sharding.Dims {
			for _, name := range names {
				if axis := slices.Index(m.axes, name); axis < 0 || slices.Contains(l.axes(), axis) {
					s.op.Fail("a sharding names the axis %q twice, or the mesh lacks it", name)
				} else if slices.Contains(manualAxes, axis) {
					l[dim] = append(l[dim], axis)
				}
			}
		}
		layouts = append(layouts, l)
	}
	if len(layouts) != count {
		s.op.Fail("%s must have %d entries, not %d", name, count, len(layouts))
	}
	return layouts
}

// spread describes a tensor whose dimensions are each preceded by the axes that divide it. It gives
// that shape, and the order of its axes in which those of the mesh come first, ascending.
func (l layout) spread(meshShape, part []int) (shape, order []int) {
	var own []int
	place := make([]int, len(meshShape))
	for dim, axes := range l {
		for _, axis := range axes {
			place[axis], shape = len(shape), append(shape, meshShape[axis])
		}
		own, shape = append(own, len(shape)), append(shape, part[dim])
	}
	return shape, slices.Concat(ir.Pick(place, slices.Sorted(slices.Values(l.axes()))), own)
}

// cut gives each device's part of x, stacked, or nil if all get the whole.
func (s *site) cut(x *ir.Value, m mesh, l layout) *ir.Value {
	if len(l) != x.Rank() {
		s.op.Fail("an operand is %v, but its sharding has %d dimensions", x.Type, len(l))
	}
	if len(l.axes()) == 0 {
		return nil
	}
	part := slices.Clone(x.Shape)
	for dim, axes := range l {
		ways := array.Count(ir.Pick(m.shape, axes))
		part[dim] /= ways
		if x.Shape[dim]%ways != 0 {
			s.op.Fail("an operand is %v, and its axis %d does not divide among %d devices", x.Type, dim, ways)
		}
	}
	shape, order := l.spread(m.shape, part)
	whole := slices.Concat(m.shape, part)
	kept := slices.Concat(slices.Sorted(slices.Values(l.axes())), ir.Axes(len(whole))[len(m.shape):])
	stack := s.Broadcast(s.Transpose(s.Reshape(x, shape...), order...), whole, kept)
	return s.reorder(s.Reshape(stack, slices.Concat([]int{len(m.devices)}, part)...), ir.Inverse(m.devices))
}

// assemble joins the parts that a mesh of this shape has stacked. Along the axes that divide nothing it takes the first.
func (s *site) assemble(stack *ir.Value, meshShape []int, l layout) *ir.Value {
	part := stack.Shape[1:]
	if len(l) != len(part) {
		s.op.Fail("a result has rank %d, but its sharding has %d dimensions", len(part), len(l))
	}
	x := s.Reshape(stack, slices.Concat(meshShape, part)...)
	for _, axis := range ir.OtherAxes(len(meshShape), l.axes()) {
		x = s.SliceAxis(x, axis, 0, 1)
	}
	shape, order := l.spread(meshShape, part)
	whole := slices.Clone(part)
	for dim, axes := range l {
		whole[dim] *= array.Count(ir.Pick(meshShape, axes))
	}
	return s.Reshape(s.Transpose(s.Reshape(x, ir.Pick(shape, order)...), ir.Inverse(order)...), whole...)
}

// reorder takes these rows of a stack.
func (s *site) reorder(stack *ir.Value, rows []int) *ir.Value {
	if slices.IsSorted(rows) {
		return stack
	}
	var taken []*ir.Value
	for _, i := range rows {
		taken = append(taken, s.SliceAxis(stack, 0, i, i+1))
	}
	return s.Concat(0, taken...)
}
