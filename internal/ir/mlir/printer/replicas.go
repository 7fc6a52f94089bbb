package printer

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func (o Options) moduleAttributes() string {
	if o.Replicas <= 1 {
		return ""
	}
	return fmt.Sprintf("attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = %d : i32, %s} ", o.Replicas, syntax.ReplicasAgree)
}

func matrix(name string, rows [][]int, columns int) string {
	elements := "[" + join(rows, list) + "]"
	if len(rows) == 0 {
		elements = ""
	}
	return fmt.Sprintf("%s = dense<%s> : tensor<%dx%dxi64>", name, elements, len(rows), columns)
}

// collective writes StableHLO's op, with the reshape that adds or drops the first axis where the IR's does.
func (p *printer) collective(op *ir.Op) {
	spec, x, y := op.Attr.(ir.CollectiveSpec), op.Args[0], op.Results[0]
	operand, from, to := p.name(x), x.Type, y.Type
	attrs := []string{matrix("replica_groups", spec.Groups, spec.GroupSize())}
	switch spec.Pattern {
	case ir.AllGather:
		from.Shape, operand = slices.Concat([]int{1}, x.Shape), p.fresh()
		p.printf("%s = stablehlo.reshape %s : (%s) -> %s\n", operand, p.name(x), syntax.Spell(x.Type), syntax.Spell(from))
		p.startLine()
		attrs = append(attrs, integer("all_gather_dim", 0))
	case ir.ReduceScatter:
		to.Shape = ir.With(x.Shape, 0, 1)
		attrs = append(attrs, integer("scatter_dimension", 0))
	case ir.AllToAll:
		attrs = append(attrs, integer("split_dimension", 0), integer("concat_dimension", 0), integer("split_count", spec.GroupSize()))
	case ir.Permute:
		var pairs [][]int
		for _, pair := range spec.Pairs {
			pairs = append(pairs, pair[:])
		}
		attrs = []string{matrix("source_target_pairs", pairs, 2)}
	}
	result := p.fresh()
	p.printf(`%s = "stablehlo.%v"(%s) <{%s}>`, result, spec.Pattern, operand, join(attrs, func(attr string) string { return attr }))
	if spec.Pattern.Combines() {
		a, b, c, scalar := p.fresh(), p.fresh(), p.fresh(), syntax.Spell(array.Of(x.DType))
		p.printf(" ({^bb0(%s: %s, %s: %[2]s): %[4]s = %[5]s %[1]s, %[3]s : %[2]s stablehlo.return %[4]s : %[2]s})", a, scalar, b, c, syntax.OpName(spec.Monoid))
	}
	p.printf(" : (%s) -> %s\n", syntax.Spell(from), syntax.Spell(to))
	p.names[y.ID] = result
	if spec.Pattern == ir.ReduceScatter {
		p.names[y.ID] = p.fresh()
		p.startLine()
		p.printf("%s = stablehlo.reshape %s : (%s) -> %s\n", p.name(y), result, syntax.Spell(to), syntax.Spell(y.Type))
	}
}
