package numeric

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/mlir/bytecode"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	defineSeveral("XlaCallModule", callModule)
	define("XlaSharding", func(n *node.Node) single { n.Ignore("sharding", "unspecified_dims"); return identity })
	plainSeveral("XlaOptimizationBarrier", func(_ site, in values) values { return in })
	plain("XlaDynamicSlice", func(s site, in values) value {
		return s.Op(ir.DynamicSlice, ir.Shape(s.sizes(in[2])), append(values{in[0]}, s.components(in[1])...)...)
	})
	plain("XlaDynamicUpdateSlice", func(s site, in values) value {
		return s.Op(ir.DynamicUpdateSlice, nil, append(values{in[0], in[1]}, s.components(in[2])...)...)
	})
	plain("XlaPad", func(s site, in values) value {
		return s.Op(ir.Pad, ir.PadSpec{Low: s.ints(in[2]), High: s.ints(in[3]), Interior: s.ints(in[4])}, in[0], in[1])
	})
	plainSeveral("XlaSort XlaKeyValueSort", func(s site, in values) values { return s.Sort(-1, in[0], in[1:]...) })
	define("XlaReducePrecision", func(n *node.Node) single {
		p := ir.Precision{ExponentBits: n.Int("exponent_bits"), MantissaBits: n.Int("mantissa_bits")}
		return func(s site, in values) value { return s.Op(ir.ReducePrecision, p, in[0]) }
	})
	defineSeveral("XlaRngBitGenerator", func(n *node.Node) several {
		dtype := n.DType("dtype")
		return func(s site, in values) values {
			spec := ir.RandomSpec{Philox: s.int(in[0]) != threefry, Type: array.Of(dtype, s.sizes(in[2])...)}
			return s.Emit(ir.RandomBits, spec, values{in[1]})
		}
	})
	plainSeveral("XlaBroadcastHelper", func(s site, in values) values {
		axes, rank := s.ints(in[2]), max(in[0].Rank(), in[1].Rank())
		return ir.Each(in[:2], func(x value) value {
			if x.Rank() == rank || len(axes) == 0 {
				return x
			}
			return s.ExpandDims(x, ir.OtherAxes(rank, axes)...)
		})
	})
	defineSeveral("XlaSelfAdjointEig", func(n *node.Node) several {
		lower := n.Bool("lower")
		n.Ignore("max_iter", "epsilon") // The result is as exact as the type allows.
		return func(s site, in values) values { e, v := s.eigh(in[0], lower); return values{e, v} }
	})
	defineSeveral("XlaSvd", func(n *node.Node) several {
		n.Ignore("max_iter", "epsilon", "precision_config")
		return func(s site, in values) values {
			return s.svd(in[0], ir.LinalgSpec{Routine: ir.SVD, Vectors: true, Full: true})
		}
	})
	define("XlaDot XlaDotV2", func(n *node.Node) single {
		d, operands := dimensionNumbers(n), productOperands(n)
		spec := ir.DotSpec{LeftContract: d[1], RightContract: d[2], LeftBatch: d[3], RightBatch: d[4]}
		return func(s site, in values) value { return s.Op(ir.Dot, spec, operands(s, in)...) }
	})
	define("XlaConv XlaConvV2", xlaConv)
	define("XlaGather", func(n *node.Node) single {
		d := dimensionNumbers(n)
		n.Ignore("indices_are_sorted")
		indexing := ir.Indexing{
			WindowAxes: d[1], CollapsedAxes: d[2], IndexedAxes: d[3], VectorAxis: d.one(4), OperandBatchAxes: d[5], IndexBatchAxes: d[6],
		}
		return func(s site, in values) value {
			return s.Op(ir.Gather, ir.GatherSpec{Indexing: indexing, Sizes: s.sizes(in[2])}, in[0], in[1])
		}
	})
}

// numbers is a protobuf message whose fields are all integers or lists of them.
type numbers map[protowire.Number][]int

func (d numbers) one(field protowire.Number) int { return last(append([]int{0}, d[field]...)) }

func dimensionNumbers(n *node.Node) numbers {
	d := numbers{}
	for data := []byte(n.Text("dimension_numbers")); len(data) > 0; {
		field, kind, size := protowire.ConsumeField(data)
		require(size > 0 && (kind == protowire.VarintType || kind == protowire.BytesType), "dimension_numbers is corrupt")
		_, _, tag := protowire.ConsumeTag(data)
		list := data[tag:size]
		if kind == protowire.BytesType {
			list, _ = protowire.ConsumeBytes(list)
		}
		for len(list) > 0 {
			x, length := protowire.ConsumeVarint(list)
			require(length > 0 && x <= array.MaxRank, "dimension_numbers is corrupt")
			d[field], list = append(d[field], int(x)), list[length:]
		}
		data = data[size:]
	}
	return d
}

// productOperands gives the first two inputs the type of the result.
func productOperands(n *node.Node) several {
	n.Ignore("precision_config") // Products always have full precision.
	var dtype array.DType
	if n.Defines("preferred_element_type") {
		dtype = n.DType("preferred_element_type")
	}
	return func(s site, in values) values { return s.convertAll(cmp.Or(dtype, in[0].DType), in[0], in[1]) }
}

func xlaConv(n *node.Node) single {
	d, operands, batchGroups := dimensionNumbers(n), productOperands(n), 1
	if n.Defines("batch_group_count") {
		batchGroups = n.Int("batch_group_count")
	}
	layout := func(first, second, spatial protowire.Number) []int {
		return append([]int{d.one(first), d.one(second)}, d[spatial]...)
	}
	return func(s site, in values) value {
		w := ir.Window{Stride: s.ints(in[2]), BaseDilation: s.ints(in[4]), Dilation: s.ints(in[5])}
		requireShape(in[3], []int{len(d[6]), 2}, "the padding")
		w.Size = ir.Pick(in[1].Shape, compose.Axes(d[6], in[1].Rank()))
		for pair := range slices.Chunk(s.ints(in[3]), 2) {
			w.Low, w.High = append(w.Low, pair[0]), append(w.High, pair[1])
		}
		return s.Op(ir.Conv, ir.ConvSpec{
			Window: w, Input: layout(7, 8, 11), Kernel: layout(4, 3, 6), Output: layout(9, 10, 12),
			FeatureGroups: s.int(in[6]), BatchGroups: batchGroups,
		}, operands(s, in)...)
	}
}

// callModule runs the StableHLO that jax2tf leaves in a graph.
func callModule(n *node.Node) several {
	const oldest, newest = 5, 10
	if version := n.Int("version"); version < oldest || version > newest {
		n.Refuse("version %d", version)
	}
	if len(n.List("function_list").GetFunc()) > 0 || len(n.Texts("dim_args_spec")) > 0 {
		n.Refuse("a module that calls back into TensorFlow, or has dim_args_spec")
	}
	// The module gives the shapes. One that was made for another platform runs, unless it has ops that weft refuses.
	n.Ignore("Sout", "disabled_checks", "has_token_input_output", "use_shardy_partitioner")
	var bound []int
	if platforms := n.Texts("platforms"); len(platforms) > 1 { // The first parameter then picks one.
		bound = []int{max(slices.Index(platforms, "CPU"), 0)}
	}
	data := n.Get("module").GetS()
	require(bytecode.Detect(data), "the module is not MLIR bytecode")
	module, outputs := translate.Load(n.GetName(), bytecode.Parse(n.GetName(), data), bound...), n.NumOutputs()
	require(len(module.Outputs) == outputs, "the module has %d results, not %d", len(module.Outputs), outputs)
	return func(s site, in values) values { return s.inline(module.Build(ir.Types(in)), in...) }
}
