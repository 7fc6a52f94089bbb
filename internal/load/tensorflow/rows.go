package tensorflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// A user may partition rows by hand as pfor does, and then combine the rows of a part. This file looks for ops that do.

// rowFlow follows the values that hold rows through calls, branches and loops.
type rowFlow struct {
	*library
	results map[string][]bool // by a function, and which of its arguments hold rows
	mixed   bool
}

// mixesRows reports whether any of order, or what that calls, may combine the rows of the tensors in rows.
func (l *library) mixesRows(order []*vertex, rows map[edge]bool) bool {
	f := &rowFlow{library: l, results: map[string][]bool{}}
	failed := catch(func() { f.follow(order, rows) }) // What is wrong with a function is reported if it is built.
	return f.mixed || failed != nil
}

// follow adds to rows the outputs that are computed from them.
func (f *rowFlow) follow(order []*vertex, rows map[edge]bool) {
	f.spend(len(order))
	for _, v := range order {
		in := ir.Each(v.inputs, func(e edge) bool { return rows[e] })
		if !slices.Contains(in, true) || givesShape[v.GetOp()] {
			continue
		}
		f.mixed = f.mixed || in[0] && combinesRows(v) && !decidesLoop(v, order) && !onlyAsserted(v, order) || v.is("MatMul") && in[0] && in[1]
		for _, member := range v.holds { // The parts of an inner branch hold rows too.
			for _, e := range member.inputs {
				rows[e] = rows[e] || isPartition(e.vertex)
			}
		}
		f.follow(v.holds, rows)
		out := f.outputs(v, in)
		for i := range max(v.outputs, 1) {
			rows[edge{v, i}] = rows[edge{v, i}] || i >= len(out) || out[i]
		}
	}
}

// outputs says which outputs of v hold rows, or gives nil if v calls no function.
func (f *rowFlow) outputs(v *vertex, in []bool) (out []bool) {
	attrs := v.GetAttr()
	switch strings.TrimPrefix(v.GetOp(), "Stateless") {
	case "PartitionedCall", "StatefulPartitionedCall":
		out = f.call(attrs["f"].GetFunc(), in)
	case "If", "Case":
		for _, ref := range append(slices.Clip(attrs["branches"].GetList().GetFunc()), attrs["then_branch"].GetFunc(), attrs["else_branch"].GetFunc()) {
			if ref != nil {
				out = either(out, f.call(ref, in[1:]))
			}
		}
	case "While":
		for !slices.Equal(out, in) {
			out, in = in, either(in, f.call(attrs["body"].GetFunc(), in))
		}
		f.call(attrs["cond"].GetFunc(), in)
	default:
		f.mixed = f.mixed || f.functions[v.GetOp()] != nil || v.frame != nil
	}
	return out
}

func (f *rowFlow) call(ref *pb.FuncRef, in []bool) []bool {
	key := fmt.Sprint(ref.GetName(), in)
	if out, known := f.results[key]; known {
		return out
	}
	f.results[key] = nil // Recursion is reported where it is built.
	b, rows := f.body(ref), map[edge]bool{}
	for i, param := range b.params {
		rows[edge{param, 0}] = i < len(in) && in[i]
	}
	f.follow(sorted(b.roots()), rows)
	f.results[key] = ir.Each(b.results, func(e edge) bool { return rows[e] })
	return f.results[key]
}

func either(xs, ys []bool) []bool {
	return ir.Each(ir.Axes(max(len(xs), len(ys))), func(i int) bool { return i < len(xs) && xs[i] || i < len(ys) && ys[i] })
}

// alongAxes lists the ops that combine the elements of their first input along the axes in their second.
var alongAxes = []string{"Sum", "Mean", "Prod", "Max", "Min", "All", "Any", "EuclideanNorm", "ArgMax", "ArgMin", "Cumsum", "Cumprod", "CumulativeLogsumexp"}

// combinesRows reports whether v works along axes that are not plainly past the first.
func combinesRows(v *vertex) bool {
	if !slices.Contains(alongAxes, v.GetOp()) {
		return false
	}
	axes := v.inputs[1]
	if axes.is("Const") {
		_, given := axes.Tensor("value").Decode()
		return slices.ContainsFunc(ir.Axes(given.Len()), func(i int) bool { return given.Float(i) < 1 })
	}
	// pfor moves a row's own axes a to a + (a >= 0).
	if !axes.is("AddV2") && !axes.is("Add") || !isCondition(axes.inputs[1].vertex) {
		return true
	}
	test := axes.inputs[1].inputs[0]
	return !test.is("GreaterEqual") || test.inputs[0] != axes.inputs[0]
}

// decidesLoop reports whether v asks if any row of a vectorised loop goes on.
func decidesLoop(v *vertex, order []*vertex) bool {
	return v.is("Any") && slices.ContainsFunc(order, func(p *vertex) bool {
		return isPartition(p) && isCondition(p.inputs[1].vertex) && p.inputs[1].inputs[0] == v.inputs[0]
	})
}

// onlyAsserted reports whether v asks if all rows pass an assertion, which each row may as well ask for itself.
func onlyAsserted(v *vertex, order []*vertex) bool {
	return v.is("All") && !slices.ContainsFunc(order, func(user *vertex) bool {
		return !user.is("Assert") && slices.Contains(user.inputs, edge{v, 0})
	})
}
