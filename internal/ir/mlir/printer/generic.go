package printer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func (p *printer) generic(op *ir.Op) {
	name, regions := syntax.OpName(op.Kind), op.Regions
	if op.Kind == ir.Case && op.Args[0].DType == array.Bool {
		name, regions = "stablehlo.if", []*ir.Region{regions[1], regions[0]}
	}
	p.printf("%q(%s)", name, join(op.Args, p.name))
	if attrs := append(attributes(op), p.precisionConfig(op)...); len(attrs) > 0 {
		p.printf(" <{%s}>", strings.Join(attrs, ", "))
	}
	separator := " ("
	for _, r := range regions {
		p.WriteString(separator)
		p.region(r)
		separator = ", "
	}
	if len(regions) > 0 {
		p.WriteString(")")
	}
	p.printf(" : %s", signature(op))
}

func integer(name string, x int) string { return fmt.Sprintf("%s = %d : i64", name, x) }
func flag(name string, x bool) string   { return fmt.Sprintf("%s = %t", name, x) }
func enum(name, kind, value string) string {
	return fmt.Sprintf("%s = #stablehlo<%s %s>", name, kind, value)
}

func integers(name string, ints []int) string {
	if len(ints) == 0 {
		return name + " = array<i64>"
	}
	return name + " = array<i64: " + join(ints, strconv.Itoa) + ">"
}

func pick[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func attributes(op *ir.Op) []string {
	switch op.Kind {
	case ir.Reduce:
		return []string{integers("dimensions", op.Axes())}
	case ir.ReduceWindow, ir.SelectAndScatter:
		w := op.Attr.(ir.Window)
		return append(window(w, "base_dilations", "window_dilations"), integers("window_dimensions", w.Size))
	case ir.Sort:
		return []string{integer("dimension", op.Axis()), flag("is_stable", true)}
	case ir.Extent:
		return []string{integer("dimension", op.Axis())}
	case ir.ParallelFor:
		return []string{integer("lanes", op.Lanes())}
	case ir.Replicate:
		return []string{integer("replicas", op.Attr.(ir.ReplicateSpec).Replicas())}
	case ir.Cholesky:
		return []string{flag("lower", op.Attr.(ir.CholeskySpec).Lower)}
	}
	return specAttributes(op.Attr)
}

func specAttributes(attr ir.Attr) []string {
	switch spec := attr.(type) {
	case ir.GatherSpec:
		return []string{"dimension_numbers = #stablehlo.gather" + indexing(spec.Indexing, syntax.GatherNames), integers("slice_sizes", spec.Sizes)}
	case ir.ScatterSpec:
		return []string{"scatter_dimension_numbers = #stablehlo.scatter" + indexing(spec.Indexing, syntax.ScatterNames), flag("unique_indices", spec.Unique)}
	case ir.ConvSpec:
		layouts := fmt.Sprintf("%sx%s->%s", layout(spec.Input, "b", "f"), layout(spec.Kernel, "o", "i"), layout(spec.Output, "b", "f"))
		return append(window(spec.Window, "lhs_dilation", "rhs_dilation"), "dimension_numbers = #stablehlo.conv<"+layouts+">",
			integer("feature_group_count", spec.FeatureGroups), integer("batch_group_count", spec.BatchGroups))
	case ir.FFTSpec:
		return []string{enum("fft_type", "fft_type", pick(spec.Inverse, "I", "")+pick(spec.Real, "RFFT", "FFT")), integers("fft_length", spec.Lengths)}
	case ir.SolveSpec:
		return []string{
			flag("left_side", spec.Left), flag("lower", spec.Lower), flag("unit_diagonal", spec.UnitDiagonal),
			enum("transpose_a", "transpose", pick(spec.Transpose, pick(spec.Conjugate, "ADJOINT", "TRANSPOSE"), "NO_TRANSPOSE")),
		}
	case ir.RandomSpec:
		return []string{enum("rng_algorithm", "rng_algorithm", pick(spec.Philox, "PHILOX", "THREE_FRY"))}
	case ir.CumulativeSpec:
		return []string{"monoid = " + quote(spec.Monoid.String()), integer("dimension", spec.Axis), flag("reverse", spec.Reverse)}
	case ir.LinalgSpec:
		return []string{"routine = " + quote(syntax.RoutineNames[spec.Routine]), flag("lower", spec.Lower), flag("vectors", spec.Vectors), flag("full", spec.Full)}
	case ir.DotSpec:
		return []string{
			integers("lhs_batching_dimensions", spec.LeftBatch), integers("rhs_batching_dimensions", spec.RightBatch),
			integers("lhs_contracting_dimensions", spec.LeftContract), integers("rhs_contracting_dimensions", spec.RightContract),
		}
	case ir.LaneForm:
		return []string{"form = " + quote(isa.Dot(spec).String())}
	case *ir.Recipe:
		return []string{"from = [" + join(spec.Args, func(a *array.Array) string { return syntax.Spell(a.Type) }) + "]"}
	case *ir.Host:
		return []string{"name = " + quote(spec.Name)}
	default:
		return nil
	}
}

// window spells all of w that differs from the default, but for its size.
func window(w ir.Window, baseDilation, dilation string) (attrs []string) {
	add := func(name string, steps []int) {
		if slices.ContainsFunc(steps, func(step int) bool { return step != 1 }) {
			attrs = append(attrs, integers(name, steps))
		}
	}
	add("window_strides", w.Stride)
	add(baseDilation, w.BaseDilation)
	add(dilation, w.Dilation)
	if slices.ContainsFunc(slices.Concat(w.Low, w.High), func(pad int) bool { return pad != 0 }) {
		pairs := join(ir.Axes(len(w.Low)), func(i int) string { return list([]int{w.Low[i], w.High[i]}) })
		attrs = append(attrs, fmt.Sprintf("padding = dense<[%s]> : tensor<%dx2xi64>", pairs, len(w.Low)))
	}
	return attrs
}

func indexing(ix ir.Indexing, names syntax.IndexingNames) string {
	text := "<"
	add := func(name string, axes []int) {
		if len(axes) > 0 {
			text += name + " = " + list(axes) + ", "
		}
	}
	add(names.Window, ix.WindowAxes)
	add(names.Collapsed, ix.CollapsedAxes)
	add(names.OperandBatch, ix.OperandBatchAxes)
	add(names.IndexBatch, ix.IndexBatchAxes)
	add(names.Indexed, ix.IndexedAxes)
	return fmt.Sprintf("%sindex_vector_dim = %d>", text, ix.VectorAxis)
}

// layout spells a convolution's axes, whose first two roles have letters.
func layout(axes []int, letters ...string) string {
	return "[" + join(ir.Inverse(axes), func(role int) string {
		if role < len(letters) {
			return letters[role]
		}
		return strconv.Itoa(role - len(letters))
	}) + "]"
}
