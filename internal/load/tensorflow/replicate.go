package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/tpu"
)

// launch is a cluster that has been built. The inputs of its node are the first argument of each replica, and so on.
type launch struct {
	devices ir.ReplicateSpec
	graph   *dataflow.Graph
	// standIns has an entry for each parameter of the graph, which is nil unless that is a handle.
	standIns []*standIn
}

// standIn is the variable that a body uses in place of another for each replica, or of one that is partitioned.
type standIn struct {
	*model.Variable
	watch *resource // which tells whether the body writes it
}

// replicate builds a cluster. The body captures what its replicas share.
func (s *scope) replicate(c *cluster, v *vertex, in []value) []value {
	l := &launch{devices: s.devicesFor(v, c.replicas), graph: dataflow.NewGraph(v.GetName())}
	var inputs []value
	args := make([]value, len(c.sources))
	for i, source := range c.sources {
		given := s.tensors(ir.Pick(in, source))
		if args[i] = given[0]; len(source) > 1 || joinsVariables(v.inputs[source[0]].vertex) {
			s.spend(c.replicas)
			args[i], inputs = s.perReplica(l, given), append(inputs, slices.Repeat(given, c.replicas/len(given))...)
		}
	}
	s.findBranches(c.body)
	inner := s.enter(l.graph, c.body)
	inner.outer = s // for what a custom gradient captures
	results := inner.tensors(inner.run(args))
	l.graph.Return(refs(results)...)
	n := dataflow.Node{Outputs: v.outputs, Graphs: []*dataflow.Graph{l.graph}, Lower: l.lower}
	if c.replicas == 1 && !slices.ContainsFunc(l.standIns, func(held *standIn) bool { return held != nil }) {
		n.Open = dataflow.AllOpen
	}
	out := s.add(v, n, inputs)
	for i := range out {
		result := results[i/c.replicas]
		out[i].resources, out[i].refused = result.resources, out[i].refused || result.refused
	}
	return out
}

// devicesFor gives the first n of the devices that the model is loaded for.
func (l *loader) devicesFor(v *vertex, n int) ir.ReplicateSpec {
	if l.devices == nil || n == 1 {
		return ir.ReplicateSpec{Devices: ir.Axes(n)}
	}
	if l.devices.Replicas() < n {
		v.fail("it has %d replicas, but the model is loaded for %d devices", n, l.devices.Replicas())
	}
	return ir.ReplicateSpec{Platform: l.devices.Platform, Devices: l.devices.Devices[:n]}
}

// perReplica adds a parameter for which the replicas are given these values.
func (s *scope) perReplica(l *launch, given []value) value {
	param := value{ref: l.graph.Param(), graph: l.graph, refused: slices.ContainsFunc(given, isRefused), resources: resourcesOf(given)}
	var held *standIn
	if len(param.resources) > 0 {
		held = &standIn{s.local(param.resources[0].name), &resource{}}
		param.resources = append(slices.Clip(param.resources), held.watch)
	}
	l.standIns = append(l.standIns, held)
	return param
}

func resourcesOf(values []value) (all []*resource) {
	for _, x := range values {
		all = union(all, x.resources)
	}
	return all
}

func (l *launch) lower(c *dataflow.Context) {
	n := l.devices.Replicas()
	given, args := slices.Collect(slices.Chunk(c.Values(), n)), make([][]dataflow.Value, n)
	var replaced, written []int
	for i, own := range given {
		if held := l.standIns[i]; held != nil && !isOneHandle(own) {
			own = ir.Each(own, func(handle dataflow.Value) dataflow.Value { return tpu.Read(c, handle) })
			replaced = append(replaced, i)
			if held.watch.written {
				written = append(written, i)
			}
		}
		for id, x := range own {
			args[id] = append(args[id], x)
		}
	}
	ends := c.Replicate(l.devices, args, func(args []dataflow.Value) []dataflow.Value {
		args = slices.Clone(args)
		for _, i := range replaced {
			c.Store(l.standIns[i].Variable, args[i])
			args[i] = l.standIns[i].Variable
		}
		results := c.Call(l.graph, args)
		final := ir.Each(written, func(i int) dataflow.Value { return c.Load(l.standIns[i].Variable) })
		for _, i := range replaced {
			c.Store(l.standIns[i].Variable, dataflow.Blank{})
		}
		return append(final, results...)
	})
	out := make([]dataflow.Value, c.NumOut())
	for id, end := range slices.Backward(ends) { // Of replicas that have the same variable, the first prevails.
		for k, x := range dataflow.Tensors(end[:len(written)]) {
			tpu.Write(c, given[written[k]][id], x)
		}
		for k, x := range end[len(written):] {
			out[k*n+id] = x
		}
	}
	c.ReturnValues(out...)
}

// isOneHandle reports whether all replicas have the same variable, whole. A SavedModel keeps only one copy of a mirrored variable.
func isOneHandle(handles []dataflow.Value) bool {
	return !slices.ContainsFunc(handles, func(handle dataflow.Value) bool {
		_, tiled := handle.(dataflow.Tuple)
		return tiled || handle != handles[0]
	})
}

func (s *scope) partitionedInput(v *vertex, in []value) []value {
	out := s.emit(v, tpu.PartitionedInput, s.tensors(in))
	out[0].resources = resourcesOf(in)
	return out
}

// metadata accepts what only places the replicas on a TPU's cores, or tunes its compiler.
func (s *scope) metadata(v *vertex, _ []value) []value {
	if len(v.Texts("padding_map")) > 0 {
		v.Refuse("padding_map, in place of which TensorFlow now writes XlaSetDynamicDimensionSize")
	}
	return nil
}

// compilationResult is the empty message that means success. A cluster that cannot be compiled fails the call that runs it.
func (s *scope) compilationResult(*vertex, []value) []value {
	return []value{s.constant(array.FromStrings([]string{""}))}
}

// worksOnTiles reports whether v computes on each core's own tile, where a replica here has only whole tensors.
func (l *library) worksOnTiles(v *vertex) bool {
	attrs := v.GetAttr()
	return l.manyCores && (attrs["_xla_map_outside_compilation"].GetB() && !v.is("Const") && !v.is("Identity") ||
		v.is("XlaAllReduce") && string(attrs["mode"].GetS()) != "CrossReplica")
}

// atEdge is for a TPUReplicatedInput or a TPUReplicatedOutput whose cluster has no vertex.
func (s *scope) atEdge(v *vertex, in []value) []value {
	if len(in) == 1 && v.outputs == 1 {
		return in
	}
	return unusable("no cluster is marked at it, as happens when a function is frozen: load the SavedModel")(s, v, nil)
}

// unusable is for an op that has nothing to do here, so that it may be awaited, but whose outputs cannot be had.
func unusable(why string) conversion {
	return func(s *scope, v *vertex, _ []value) []value {
		return s.add(v, dataflow.Node{Outputs: v.outputs, Refusal: why}, nil)
	}
}
