package inspect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/codegen"
)

// Class is the sort of work that a kernel mostly does.
type Class string

// The classes.
const (
	Product     Class = "product"
	Reduction   Class = "reduction"
	Elementwise Class = "elementwise"
	Movement    Class = "movement"
	Loop        Class = "loop"
	Sorting     Class = "sort"
	Host        Class = "host"
)

// Kernel is one place in a schedule at which a kernel runs, or Go is called. Its texts are safe to show.
type Kernel struct {
	codegen.Launch
	clock

	ID    int // counted through all of a Recorder's programs
	Class Class
	// Ops names the ops that are fused in it, without repeats, and Places where they come from. The costliest are first.
	Ops    []string
	Places []fault.Pos
	Result string // the type of what it stores last
	Work
	// Needs lists the kernels whose results it reads, and Reads and Writes the parameters and results that it touches.
	Needs         []*Kernel
	Reads, Writes []string
}

// Name lists the first few of the kernel's ops.
func (k *Kernel) Name() string {
	const most = 4
	if len(k.Ops) <= most {
		return strings.Join(k.Ops, " ")
	}
	return strings.Join(k.Ops[:most-1], " ") + " +" + strconv.Itoa(len(k.Ops)-most+1)
}

// Source is where the costliest op comes from, in short.
func (k *Kernel) Source() string {
	if len(k.Places) == 0 {
		return ""
	}
	return Brief(k.Places[0])
}

// Node returns the name of the model's node that a place is, if it is one.
func Node(pos fault.Pos) (name string, isNode bool) {
	quoted, found := strings.CutPrefix(pos.File, "node ")
	name, err := strconv.Unquote(quoted)
	return pretty.Text(name), found && err == nil
}

// Brief spells a place as a node's name, or as a file without its folder and a line.
func Brief(pos fault.Pos) string {
	if name, isNode := Node(pos); isNode {
		return name
	}
	pos.File, pos.Column = pos.File[strings.LastIndexAny(pos.File, `/\`)+1:], 0
	return pretty.Text(pos.String())
}

// Full spells a place as a node's name, or as it is.
func Full(pos fault.Pos) string {
	if name, isNode := Node(pos); isNode {
		return name
	}
	return pretty.Text(pos.String())
}

func (k *Kernel) runsReplicas() bool {
	return k.Step.Kind == plan.Host && k.Step.Op.HasRole(ir.RoleReplicate)
}

func (k *Kernel) describe(stored func(*ir.Value) bool) {
	switch step := k.Step; {
	case step.Kind == plan.Host:
		k.Class, k.Ops, k.Method = Host, []string{pretty.Text(step.Op.Host().Name)}, "a call to Go"
		k.addPlace(step.Op.Pos)
		if len(step.Op.Results) == 1 {
			k.Result = step.Op.Results[0].String()
		}
	case step.Op == nil:
		k.Class, k.Ops, k.Work = Movement, []string{"copy"}, Work{Bytes: 2 * float64(step.Writes[0].Bytes)}
		k.Result = pretty.Bytes(step.Writes[0].Bytes)
	default:
		k.describeNests(fusedIn(step, stored))
	}
}

func (k *Kernel) describeNests(ops []fused) {
	k.Work = workOf(k.Step, ops)
	for _, n := range k.Step.Nests {
		if n.Op != nil {
			k.Result = n.Op.Results[0].String()
		}
	}
	slices.SortStableFunc(ops, func(a, b fused) int { return cmp.Compare(b.rank(), a.rank()) })
	k.Class = classOf(ops[0].Op)
	for i, op := range ops {
		// Views cost nothing, and are in nearly every kernel.
		if i > 0 && op.rank() == 0 && ops[0].rank() > 0 {
			break
		}
		if name := op.Kind.String(); !slices.Contains(k.Ops, name) {
			k.Ops = append(k.Ops, name)
		}
		k.addPlace(op.Pos)
	}
}

func (k *Kernel) addPlace(pos fault.Pos) {
	if pos != (fault.Pos{}) && !slices.Contains(k.Places, pos) {
		k.Places = append(k.Places, pos)
	}
}

// fused is an op that a kernel computes, and how many elements of its result.
type fused struct {
	*ir.Op
	elements float64
}

// rank orders ops by how much they say about a kernel.
func (f fused) rank() int {
	switch class := classOf(f.Op); {
	case class == Loop:
		return 6
	case class == Product || class == Sorting:
		return 5
	case class == Reduction:
		return 4
	case f.Kind.Has(ir.MathFunction), f.Kind == ir.Gather, f.Kind == ir.Scatter, f.Kind == ir.DynamicUpdateSlice:
		return 3
	case class == Elementwise:
		return 2
	case fuse.IsView(f.Op), f.Kind == ir.Iota:
		return 0
	default:
		return 1
	}
}

func classOf(op *ir.Op) Class {
	switch kind := op.Kind; {
	case kind.Has(ir.Contraction):
		return Product
	case kind.Has(ir.Reduction), kind == ir.Cumulative:
		return Reduction
	case kind == ir.Sort, kind == ir.TopK:
		return Sorting
	case kind.Has(ir.Control):
		return Loop
	case kind.Elementwise():
		return Elementwise
	default:
		return Movement
	}
}

// fusedIn lists the ops of a step, each after its operands.
func fusedIn(step *plan.Step, stored func(*ir.Value) bool) (ops []fused) {
	seen := map[*ir.Op]bool{}
	var visit func(op *ir.Op, elements float64)
	visit = func(op *ir.Op, elements float64) {
		if seen[op] || op.Kind == ir.Constant {
			return
		}
		seen[op] = true
		class := classOf(op)
		for _, x := range op.Inputs() {
			if needed := float64(x.Len()); x.Op != nil && !stored(x) {
				if class == Elementwise || class == Movement && op.Kind != ir.Scatter {
					needed = min(needed, elements)
				}
				visit(x.Op, needed)
			}
		}
		ops = append(ops, fused{op, elements})
		if class == Loop {
			for _, r := range op.Regions {
				for inner := range r.All() {
					if inner.Kind != ir.Constant && len(inner.Results) > 0 {
						ops = append(ops, fused{Op: inner}) // counted with the op that holds it
					}
				}
			}
		}
	}
	for s := range plan.All(step.Serial) {
		if s.Blocks != nil {
			ops = append(ops, fused{Op: s.Op})
		}
	}
	for _, n := range step.Nests {
		if n.Op != nil {
			visit(n.Op, float64(n.Op.Results[0].Len()))
		}
	}
	return ops
}
