package inspect

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
)

// describe fills in the kernels, whose IDs start at first, and the schedule.
func (p *Program) describe(first int, params, results []string) {
	count := len(p.Source.Body.Params)
	for i, k := range p.Kernels {
		k.ID = first + i
		k.describe(p.Plan.Stored)
		for _, b := range k.Step.Reads {
			if b.Home == plan.Input && b.Constant == nil {
				k.Reads = append(k.Reads, nameAt(params, b.Offset, "parameter"))
			}
		}
		for _, b := range k.Step.Writes {
			if b.Home == plan.Output {
				k.Writes = append(k.Writes, nameAt(results, b.Offset-count, "result"))
			}
		}
	}
	p.Schedule = p.items(p.Plan.Steps)
	p.connect(p.Plan.Steps, writers{})
}

func nameAt(names []string, i int, kind string) string {
	if i < len(names) {
		return pretty.Text(names[i])
	}
	return kind + " " + strconv.Itoa(i)
}

func (p *Program) items(steps []*plan.Step) []*Item {
	items := []*Item{}
	for _, s := range steps {
		switch s.Kind {
		case plan.Loop:
			items = append(items, &Item{Label: "loop", Place: Brief(s.Op.Pos), Items: p.items(slices.Concat(s.Blocks...))})
		case plan.Switch:
			for i, block := range s.Blocks {
				if inner := p.items(block); len(inner) > 0 {
					items = append(items, &Item{Label: fmt.Sprintf("branch %d of %d", i+1, len(s.Blocks)), Place: Brief(s.Op.Pos), Items: inner})
				}
			}
		}
		for _, k := range p.kernels[s] {
			if s.Op != nil {
				k.addPlace(s.Op.Pos) // a copy after a loop has no other
			}
			items = append(items, &Item{Kernel: k})
		}
	}
	return items
}

// writers holds the kernels whose results each buffer may hold.
type writers map[*plan.Buffer][]*Kernel

func (w writers) merge(other writers) {
	for b, kernels := range other {
		w[b] = union(w[b], kernels)
	}
}

func union(list, more []*Kernel) []*Kernel {
	list = slices.Clip(list)
	for _, k := range more {
		if !slices.Contains(list, k) {
			list = append(list, k)
		}
	}
	return list
}

// connect follows the data through steps, and gives each kernel its Needs.
func (p *Program) connect(steps []*plan.Step, w writers) {
	for _, s := range steps {
		switch {
		case s.Kind == plan.Loop:
			p.connectLoop(s, w)
		case s.Kind == plan.Switch:
			before := maps.Clone(w)
			for _, block := range s.Blocks {
				after := maps.Clone(before)
				p.connect(block, after)
				w.merge(after)
			}
		case len(p.kernels[s]) == 0: // a swap, or the copy of a scalar
			w[s.Writes[0]] = w[s.Reads[0]]
		default:
			k := p.kernels[s][0]
			k.connect(w)
			k.Needs = slices.DeleteFunc(k.Needs, func(other *Kernel) bool { return other == k }) // on the trip before
		}
	}
}

// connectLoop finds what one trip hands to the next without walking twice, which nested loops would multiply.
func (p *Program) connectLoop(s *plan.Step, w writers) {
	body, carried := slices.Concat(s.Blocks...), writers{}
	p.lastWriters(body, carried)
	w.merge(carried)
	p.connect(body, w)
	for _, k := range p.kernels[s] { // the copies that take swapped state home
		k.Needs = w[k.Step.Writes[0]]
	}
}

func (p *Program) lastWriters(steps []*plan.Step, w writers) {
	for _, s := range steps {
		switch {
		case s.Blocks != nil:
			for _, block := range s.Blocks {
				inner := writers{}
				p.lastWriters(block, inner)
				w.merge(inner)
			}
		case len(p.kernels[s]) == 0:
			w[s.Writes[0]] = w[s.Reads[0]]
		default:
			for _, b := range s.Writes {
				w[b] = p.kernels[s]
			}
		}
	}
}

func (k *Kernel) connect(w writers) {
	for _, b := range k.Step.Reads {
		if !b.IsLocal() && !k.makes(b) {
			k.Needs = union(k.Needs, w[b])
		}
	}
	for _, b := range k.Step.Writes {
		if k.updates(b) {
			k.Needs = union(k.Needs, w[b])
		}
		// The pieces of a concatenation or a pad are kernels of one op.
		pieces := slices.DeleteFunc(slices.Clone(w[b]), func(other *Kernel) bool { return k.Step.Op == nil || other.Step.Op != k.Step.Op })
		w[b] = union(pieces, []*Kernel{k})
	}
}

// updates reports whether the kernel changes a part of what a buffer holds.
func (k *Kernel) updates(b *plan.Buffer) bool {
	return slices.ContainsFunc(k.Step.Nests, func(n *plan.Nest) bool {
		return n.Op != nil && len(fuse.Targets(n.Op)) > 0 && slices.ContainsFunc(n.Accesses, func(a kir.Access) bool { return a.Write && n.Memory[a.Buffer] == b })
	})
}

// makes reports whether the kernel writes a buffer before it reads it.
func (k *Kernel) makes(b *plan.Buffer) bool {
	for _, n := range k.Step.Nests {
		for _, a := range n.Accesses { // the loads come first
			if n.Memory[a.Buffer] == b {
				return a.Write
			}
		}
	}
	return false
}

// WriteSchedule lists the kernels in the order in which they run, with how each works and where it comes from.
func (p *Program) WriteSchedule(w io.Writer) { writeItems(w, p.Schedule, "") }

func writeItems(w io.Writer, items []*Item, indent string) {
	for _, item := range items {
		k := item.Kernel
		if k == nil {
			fmt.Fprintf(w, "%s%s { // %s\n", indent, item.Label, item.Place)
			writeItems(w, item.Items, indent+"  ")
			fmt.Fprintf(w, "%s}\n", indent)
			continue
		}
		operands := slices.Clone(k.Reads)
		for _, needed := range k.Needs {
			operands = append(operands, "#"+strconv.Itoa(needed.ID))
		}
		fmt.Fprintf(w, "%s#%d = %s (%s)", indent, k.ID, strings.Join(k.Ops, " "), strings.Join(operands, ", "))
		if k.Result != "" {
			fmt.Fprintf(w, " -> %s", k.Result)
		}
		if k.Source() != "" {
			fmt.Fprintf(w, " // %s", k.Source())
		}
		fmt.Fprintf(w, "\n%s    %s\n", indent, k.Method)
	}
}
