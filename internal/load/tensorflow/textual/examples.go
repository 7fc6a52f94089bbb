package textual

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/tfexample"
)

// A node gives its features in groups: sparse, dense and ragged ones, and then the same for lists.
// Within a group it gives the first tensor of each feature, then the second of each, and so on.
type group = []tfexample.Feature

func init() {
	define(rules, "ParseExample", func(n source) lowering {
		var keys []string
		for i := range n.Int("Nsparse") + n.Int("Ndense") {
			keys = append(keys, n.scalar(2+i, array.Text, "a key").Strings[0])
		}
		require(len(keys) == n.Int("Nsparse")+len(n.List("Tdense").GetType()), "it needs a type for each dense feature")
		return parse(n.sparse(keys[:n.Int("Nsparse")], "sparse_types"), n.dense(keys[n.Int("Nsparse"):], "Tdense", "dense_shapes"))
	})
	define(rules, "ParseSingleExample", func(n source) lowering {
		return parse(n.sparse(n.Texts("sparse_keys"), "sparse_types"), n.dense(n.Texts("dense_keys"), "Tdense", "dense_shapes"))
	})
	define(rules, "ParseExampleV2", func(n source) lowering {
		return parse(n.sparse(n.keys(2), "sparse_types"), n.dense(n.keys(3), "Tdense", "dense_shapes"), n.ragged(n.keys(4), ""))
	})
	define(rules, "ParseSequenceExampleV2", func(n source) lowering {
		lists := []group{
			n.sparse(n.keys(5), "feature_list_sparse_types"), n.dense(n.keys(6), "feature_list_dense_types", "feature_list_dense_shapes"),
			n.ragged(n.keys(7), "feature_list_"),
		}
		for _, g := range lists {
			for i := range g {
				require(g[i].Form != tfexample.Padded, "the steps of the list %q need a fixed shape", g[i].Key)
				g[i].List = true
			}
		}
		optional := n.constant(8, array.Boolean, "which lists may be missing")
		require(optional.Len() == len(lists[1]), "it must say of each dense list whether it may be missing")
		for i := range lists[1] {
			lists[1][i].Optional = optional.Bits(i) != 0
		}
		return parse(append([]group{
			n.sparse(n.keys(2), "context_sparse_types"), n.dense(n.keys(3), "Tcontext_dense", "context_dense_shapes"), n.ragged(n.keys(4), "context_"),
		}, lists...)...)
	})
}

func (n source) keys(input int) []string { return n.constant(input, array.Text, "the keys").Strings }

func (n source) group(form tfexample.Form, keys []string, types string) (g group) {
	listed := n.List(types).GetType()
	require(len(listed) == len(keys), "the attribute %s has %d types for %d keys", types, len(listed), len(keys))
	for i, key := range keys {
		require(slices.Contains([]pb.DataType{pb.DataType_DT_FLOAT, pb.DataType_DT_INT64, pb.DataType_DT_STRING}, listed[i]),
			"the feature %q cannot be of type %s", key, listed[i].Name())
		g = append(g, tfexample.Feature{Key: key, Form: form, DType: listed[i].DType()})
	}
	return g
}

func (n source) sparse(keys []string, types string) group {
	return n.group(tfexample.Sparse, keys, types)
}

func (n source) ragged(keys []string, prefix string) group {
	g, types := n.group(tfexample.Ragged, keys, prefix+"ragged_value_types"), n.List(prefix+"ragged_split_types").GetType()
	require(len(types) == len(g), "it needs a type for the splits of each ragged feature")
	for i := range g {
		g[i].Splits = integer(types[i])
	}
	return g
}

func (n source) dense(keys []string, types, shapes string) group {
	g, listed := n.group(tfexample.Fixed, keys, types), n.List(shapes).GetShape()
	require(len(listed) == len(g), "it needs a shape for each dense feature")
	for i := range g {
		f := &g[i]
		if f.Shape, _ = listed[i].Dims(); len(f.Shape) > 0 && f.Shape[0] < 0 {
			f.Form, f.Shape = tfexample.Padded, f.Shape[1:]
		}
		require(array.Of(f.DType, f.Shape...).Check() == nil && (f.Form == tfexample.Fixed || array.Count(f.Shape) > 0),
			"the feature %q cannot have the shape %v", f.Key, f.Shape)
	}
	return g
}

// parse lowers a node whose first input is the records, and whose last are the defaults.
func parse(groups ...group) lowering {
	features := slices.Concat(groups...)
	step := text.Must(tfexample.Parse{Features: features})
	defaulted := slices.DeleteFunc(slices.Clone(features), func(f tfexample.Feature) bool { return !f.TakesDefault() })
	return func(s site, in values) (out values) {
		records := want(in[0], array.Text, anyRank)
		p := parsing{site: s, single: records.Rank() == 0}
		if p.single {
			records = s.ExpandDims(records, 0)
		}
		p.rows = s.Dim(want(records, array.Text, 1), 0)
		defaults := in[len(in)-len(defaulted):]
		for i, f := range defaulted {
			s.Fix(defaults[i], ir.Axes(defaults[i].Rank())...)
			n := defaults[i].Len()
			require(defaults[i].DType == f.DType && (f.Form == tfexample.Padded && n == 1 || f.Form == tfexample.Fixed && (n == 0 || n == array.Count(f.Shape))),
				"the feature %q cannot have a default of %v", f.Key, defaults[i].Type)
		}
		results := ir.Each(features, p.results)
		given := s.Step(step, append(values{records}, defaults...), slices.Concat(results...)...)
		for _, g := range groups {
			var lists [3]values
			for _, f := range g {
				for i, x := range p.tensors(f, given[:len(results[0])]) {
					lists[i] = append(lists[i], x)
				}
				given, results = given[len(results[0]):], results[1:]
			}
			out = slices.Concat(out, lists[0], lists[1], lists[2])
		}
		return out
	}
}

// parsing is one lowering of such a node. A single record is parsed as a batch of one.
type parsing struct {
	site
	rows     open.Size
	single   bool
	unknowns int
}

// found is a new unknown length, with room for what so many records hold.
func (p *parsing) found(records int) dataflow.Unknown {
	p.unknowns++
	return found(p.unknowns-1, records)
}

// results describes what the kernel gives for a feature.
func (p *parsing) results(f tfexample.Feature) []dataflow.Result {
	shape, rows := open.Consts(f.Shape...), p.rows.Bound()
	switch {
	case f.Form == tfexample.Sparse && f.List:
		return sparse(f.DType, p.found(rows), p.found(1), p.found(1))
	case f.Form == tfexample.Sparse:
		return sparse(f.DType, p.found(rows), p.found(1))
	case f.Form == tfexample.Ragged && f.List:
		return []dataflow.Result{dataflow.Gives(f.DType, p.found(rows)), splits(f.Splits, p.rows), dataflow.Gives(f.Splits, p.found(rows))}
	case f.Form == tfexample.Ragged:
		return []dataflow.Result{dataflow.Gives(f.DType, p.found(rows)), splits(f.Splits, p.rows)}
	case f.List:
		return []dataflow.Result{dataflow.Gives(f.DType, p.rows, p.found(1), shape), dataflow.Gives(array.Int64, p.rows)}
	case f.Form == tfexample.Padded:
		return []dataflow.Result{dataflow.Gives(f.DType, p.rows, p.found(1), shape)}
	default:
		return []dataflow.Result{dataflow.Gives(f.DType, p.rows, shape)}
	}
}

// tensors makes the node's outputs of those.
func (p *parsing) tensors(f tfexample.Feature, given values) values {
	switch {
	case f.Form == tfexample.Sparse && p.single:
		indices := p.SliceAxis(given[0], 1, 1, given[0].Shape[1])
		return p.sparse(p.Dim(given[2], 0), slices.Concat(values{indices, given[1]}, given[3:]))
	case f.Form == tfexample.Sparse:
		return p.sparse(p.rows, given)
	case f.Form != tfexample.Ragged && p.single:
		return ir.Each(given, func(x value) value { return p.Squeeze(x, 0) })
	default:
		return given
	}
}
