package tensorflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// xla.compile and tpu.replicate leave their function's nodes in the graph, each with an attribute that names its cluster.
// Most clusters of one replica need nothing done, since all of a model is compiled anyway.
// This file makes one vertex of any other, with a body of its own, and replicate.go builds that.

// clusterName tells the clusters of a graph or a function apart. It is zero for a node that is in none.
type clusterName struct {
	name string
	tpu  bool
}

func markOf(n *pb.Node) clusterName {
	text := func(attr string) string { return string(n.GetAttr()[attr].GetS()) }
	if name := cmp.Or(text("_tpu_replicate"), text("_replication_info")); name != "" {
		return clusterName{name, true}
	}
	return clusterName{name: text("_xla_compile_id")}
}

// clusterOf is markOf, but leaves outside the nodes that describe a cluster or stand at its edge.
func clusterOf(v *vertex) clusterName {
	if v.role == parameter || v.is("TPUReplicateMetadata") || v.is("TPUCompilationResult") || v.is("TPUReplicatedInput") || v.is("TPUReplicatedOutput") {
		return clusterName{}
	}
	return markOf(v.Node.Node)
}

// cluster is a computation that runs as a whole, once for each replica.
type cluster struct {
	clusterName
	metadata *vertex
	replicas int
	// effects lists the writes that nothing awaits. They run whenever any of the cluster does.
	effects []*vertex

	members []*vertex
	body    *body
	// sources gives, for each parameter of the body, the inputs of the vertex that it takes: one for each replica, or one for all.
	sources [][]int
}

func isPartitionedInput(v *vertex) bool {
	return v.is("TPUPartitionedInput") || v.is("TPUPartitionedInputV2")
}

// writes reports whether an op may change something that outlasts a call.
func writes(op string) bool {
	return variableOps()[op].Writes || strings.HasPrefix(op, "OutfeedEnqueue") ||
		slices.Contains([]string{"StatefulPartitionedCall", "If", "Case", "While"}, op)
}

// linkClusters is link, but also takes in the metadata and the effects of each cluster that is reached.
func (r *resolver) linkClusters(takeOver func(*vertex) bool) (clusters []*cluster) {
	r.link(takeOver)
	seen := map[clusterName]bool{{}: true}
	for at := 0; at < len(r.all); at++ {
		if name := clusterOf(r.all[at]); !seen[name] {
			seen[name], clusters = true, append(clusters, r.newCluster(name))
			r.link(takeOver)
		}
	}
	return clusters
}

func (r *resolver) newCluster(name clusterName) *cluster {
	c := &cluster{clusterName: name, replicas: 1}
	r.spend(len(r.nodes) / 16)
	for _, n := range r.nodes {
		switch {
		case markOf(n) != name:
		case n.GetOp() == "TPUReplicateMetadata":
			r.describeCluster(c, r.vertex(n.GetName()))
		case r.vertices[n.GetName()] == nil && writes(n.GetOp()):
			c.effects = append(c.effects, r.vertex(n.GetName()))
		}
	}
	return c
}

func (l *library) describeCluster(c *cluster, metadata *vertex) {
	if c.metadata != nil {
		metadata.fail("the cluster %q is described by %q too", c.name, c.metadata.GetName())
	}
	c.metadata = metadata
	metadata.attempt(func() {
		c.replicas = metadata.Int("num_replicas")
		l.manyCores = l.manyCores || metadata.Int("num_cores_per_replica") > 1
	})
	if c.replicas < 1 || c.replicas > ir.MaxReplicas {
		metadata.fail("the number of replicas is %d, but must be from 1 to %d", c.replicas, ir.MaxReplicas)
	}
}

// structureClusters takes the clusters out of the vertices of b, and returns the vertices that b then has.
func (l *library) structureClusters(b *body, vertices []*vertex, clusters []*cluster) []*vertex {
	for _, c := range clusters {
		l.spend(len(vertices) / 4)
		var outside []*vertex
		for _, v := range vertices {
			if c.holds(v) {
				c.members = append(c.members, v)
			} else {
				outside = append(outside, v)
			}
		}
		c.freeTriggers()
		if c.replicas > 1 || len(c.effects) > 0 || slices.ContainsFunc(outside, joinsVariables) {
			vertices = append(outside, l.collapse(c, b, outside))
		}
	}
	return vertices
}

func (c *cluster) holds(v *vertex) bool { return clusterOf(v) == c.clusterName }

func (c *cluster) lacks(v *vertex) bool { return !c.holds(v) }

func joinsVariables(v *vertex) bool {
	return isPartitionedInput(v) && v.GetAttr()["T"].GetType() == pb.DataType_DT_RESOURCE
}

// freeTriggers drops the edge from the cluster's pivot to the ControlTrigger of a loop's gradient, which passes no Enter.
func (c *cluster) freeTriggers() {
	for _, v := range c.members {
		if v.is("ControlTrigger") {
			v.after = slices.DeleteFunc(v.after, c.lacks)
		}
	}
}

// collapse gives c a body, and returns the vertex that stands for it among those outside.
func (l *library) collapse(c *cluster, outer *body, outside []*vertex) *vertex {
	whole := &vertex{Node: node.New(&pb.Node{Name: c.name, Op: "XlaLaunch"}), place: c.members[0].place, holds: c.members}
	whole.special = func(s *scope, v *vertex, in []value) []value { return s.replicate(c, v, in) }
	if c.metadata != nil {
		whole.Op, whole.after = "TPUReplicate", []*vertex{c.metadata}
	}
	c.body = &body{name: outer.name, source: outer.source, partial: true, targets: c.effects}
	c.cutInputs(whole)
	c.cutOutputs(whole, outer, outside)
	l.spend(whole.outputs)
	l.structureLoops(c.members)
	c.body.dropTargetsInLoops()
	return whole
}

// cutInputs leaves the members with no way in but the body's parameters.
func (c *cluster) cutInputs(whole *vertex) {
	params := map[edge]*vertex{}
	for _, v := range c.members {
		whole.place = min(whole.place, v.place)
		for i, in := range v.inputs {
			if c.holds(in.vertex) {
				continue
			}
			if params[in] == nil {
				params[in] = c.addParameter(whole, in)
			}
			v.inputs[i] = edge{params[in], 0}
		}
		whole.after = union(whole.after, slices.DeleteFunc(slices.Clone(v.after), c.holds))
		v.after = slices.DeleteFunc(v.after, c.lacks)
	}
}

func (c *cluster) addParameter(whole *vertex, in edge) *vertex {
	given := []edge{in}
	if in.is("TPUReplicatedInput") && c.tpu {
		given = in.inputs
		if len(given) != 1 && len(given) != c.replicas {
			in.fail("it has %d inputs for %d replicas", len(given), c.replicas)
		}
	}
	param, first := newParameter(in.GetName()), len(whole.inputs)
	whole.inputs = append(whole.inputs, given...)
	c.body.params, c.sources = append(c.body.params, param), append(c.sources, ir.Axes(len(whole.inputs))[first:])
	return param
}

// cutOutputs makes those outside use the vertex in place of the members. Its outputs are the body's first result for each replica, and so on.
func (c *cluster) cutOutputs(whole *vertex, outer *body, outside []*vertex) {
	outputsFor := func(e edge) []edge {
		c.body.results = union(c.body.results, []edge{e})
		whole.outputs = len(c.body.results) * c.replicas
		first := slices.Index(c.body.results, e) * c.replicas
		return ir.Each(ir.Axes(c.replicas), func(id int) edge { return edge{whole, first + id} })
	}
	ends := &vertex{role: passing, inputs: outer.results, after: outer.targets} // It shares their memory.
	for _, v := range append(slices.Clip(outside), ends) {
		if v.is("TPUReplicatedOutput") && c.holds(v.inputs[0].vertex) {
			if v.outputs != c.replicas {
				v.fail("it has %d outputs for %d replicas", v.outputs, c.replicas)
			}
			v.inputs, v.special = outputsFor(v.inputs[0]), passAll
		}
		for i, in := range v.inputs {
			if c.holds(in.vertex) && c.replicas > 1 {
				in.fail("each of %d replicas computes it, so only a result of their function can be used outside it", c.replicas)
			} else if c.holds(in.vertex) {
				v.inputs[i] = outputsFor(in)[0]
			}
		}
		for i, needed := range v.after {
			if c.holds(needed) {
				c.body.targets, v.after[i] = union(c.body.targets, []*vertex{needed}), whole
			}
		}
		// These come before the cluster, but were made within it, under its control dependencies.
		if v == c.metadata || v.is("TPUReplicatedInput") || isPartitionedInput(v) {
			v.after = slices.DeleteFunc(v.after, func(needed *vertex) bool { return needed == whole })
		}
	}
}

// dropTargetsInLoops drops those within a TF1 loop, where only what the next trip awaits runs.
func (b *body) dropTargetsInLoops() {
	looped := map[*vertex]bool{}
	for _, v := range sorted(b.targets) {
		looped[v] = v.role == parameter && !slices.Contains(b.params, v) || slices.ContainsFunc(v.needs(), func(needed *vertex) bool { return looped[needed] })
	}
	b.targets = slices.DeleteFunc(b.targets, func(v *vertex) bool { return looped[v] })
}
