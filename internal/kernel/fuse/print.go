package fuse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// String lists the ops whose results are stored. Each has the stored values that it reads, and the ops that are fused into it.
func (p *Placement) String() string {
	w := &listing{Placement: p, names: map[*ir.Value]string{}}
	w.region(p.Func.Body, "")
	return w.String()
}

type listing struct {
	*Placement
	text  strings.Builder
	names map[*ir.Value]string
}

func (w *listing) String() string { return w.text.String() }

// name numbers values as they appear, so that the text does not change with ops that are not in it.
func (w *listing) name(v *ir.Value) string {
	if w.names[v] == "" {
		w.names[v] = "%" + strconv.Itoa(len(w.names))
	}
	return w.names[v]
}

func (w *listing) declare(values []*ir.Value) string {
	return strings.Join(ir.Each(values, func(v *ir.Value) string { return w.name(v) + " " + v.String() }), ", ")
}

func (w *listing) region(r *ir.Region, indent string) {
	if len(r.Params) > 0 {
		fmt.Fprintf(&w.text, "%stakes %s\n", indent, w.declare(r.Params))
	}
	for _, op := range r.Ops {
		if w.Scheduled(op) || op.Kind == ir.HostCall || slices.ContainsFunc(op.Results, w.Stored) {
			w.op(op, indent)
		}
	}
	fmt.Fprintf(&w.text, "%sgives %s\n", indent, strings.Join(ir.Each(r.Results, w.name), ", "))
}

func (w *listing) op(op *ir.Op, indent string) {
	reads, fused := w.gather(op)
	w.text.WriteString(indent)
	if len(op.Results) > 0 {
		w.text.WriteString(w.declare(op.Results) + " = ")
	}
	fmt.Fprintf(&w.text, "%v(%s)", op.Kind, strings.Join(ir.Each(reads, w.name), ", "))
	if len(fused) > 0 {
		w.text.WriteString(" fusing " + strings.Join(ir.Each(fused, ir.Kind.String), " "))
	}
	w.text.WriteString("\n")
	if w.Scheduled(op) {
		for _, r := range op.Regions {
			fmt.Fprintf(&w.text, "%s{\n", indent)
			w.region(r, indent+"  ")
			fmt.Fprintf(&w.text, "%s}\n", indent)
		}
	}
}

// gather walks back from root to the stored values that it reads. Each fused op comes after its operands.
func (p *Placement) gather(root *ir.Op) (reads []*ir.Value, fused []ir.Kind) {
	seen := map[*ir.Value]bool{}
	var visit func(op *ir.Op)
	visit = func(op *ir.Op) {
		inputs := op.Args
		if !p.Scheduled(op) {
			inputs = slices.Concat(inputs, op.Captures())
		}
		for _, v := range inputs {
			switch {
			case seen[v]:
			case p.Stored(v):
				reads = append(reads, v)
			case !v.Is(ir.Constant):
				visit(v.Op)
				fused = append(fused, v.Op.Kind)
			}
			seen[v] = true
		}
	}
	visit(root)
	return reads, fused
}
