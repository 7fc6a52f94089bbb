package textual

import (
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/tfops"
)

func init() {
	define(rules, "SparseCross", func(n source) lowering {
		n.Ignore("out_type", "internal_type")
		return sparseCross(n, n.cross())
	})
	define(rules, "SparseCrossV2", func(n source) lowering {
		return sparseCross(n, tfops.Cross{Separator: n.scalar(n.NumInputs()-1, array.Text, "the separator").Strings[0]})
	})
	define(rules, "SparseCrossHashed", func(n source) lowering {
		at := n.NumInputs() - 3
		op := tfops.Cross{Hashed: true, Salted: true, Buckets: n.scalar(at, array.Signed, "the number of buckets").Int(0)}
		if op.Key = hashKey(n.constant(at+2, array.Signed, "the salt")); n.scalar(at+1, array.Boolean, "strong_hash").Bits(0) != 0 {
			op.Hash = tfops.Sip
		}
		return sparseCross(n, op)
	})
	define(rules, "RaggedCross", func(n source) lowering {
		n.Ignore("out_values_type")
		op := n.cross()
		op.Columns, op.Splits = n.Text("input_order"), n.integer("out_row_splits_type")
		ragged, sparse := strings.Count(op.Columns, "R"), strings.Count(op.Columns, "S")
		require(2*ragged+3*sparse+strings.Count(op.Columns, "D") == n.NumInputs() && strings.Trim(op.Columns, "RSD") == "",
			"the order %q does not suit its inputs", op.Columns)
		return cross(op)
	})
	define(rules, "Fingerprint", func(n source) lowering {
		if method := n.scalar(1, array.Text, "the method").Strings[0]; method != "farmhash64" {
			n.Refuse("method %q", method)
		}
		step := text.Must(tfops.Fingerprint{Hash: tfops.Farm})
		return func(s site, in values) values {
			require(in[0].Rank() > 0, "the data cannot be a scalar")
			return s.Step(step, in[:1], dataflow.Gives(array.Uint8, s.Dim(in[0], 0), 8))
		}
	})
}

// scalar is constant for one element.
func (n source) scalar(i int, class array.Class, what string) *array.Array {
	a := n.constant(i, class, what)
	require(a.Len() == 1, "%s must be a scalar, not of shape %v", what, a.Shape)
	return a
}

func (n source) cross() tfops.Cross {
	return tfops.Cross{Separator: "_X_", Hashed: n.Bool("hashed_output"), Buckets: n.Int64("num_buckets"), Key: [2]uint64{uint64(n.Int64("hash_key"))}}
}

func sparseCross(n source, op tfops.Cross) lowering {
	sparse := len(n.List("sparse_types").GetType())
	require(sparse == n.Int("N"), "it needs a type for each sparse feature")
	op.Columns = strings.Repeat("S", sparse) + strings.Repeat("D", len(n.List("dense_types").GetType()))
	return cross(op)
}

// cross lowers a node whose inputs are lists: of ragged values, splits, sparse indices, values, shapes, and dense features.
func cross(op tfops.Cross) lowering {
	require(op.Columns != "", "it has no features")
	step, dtype := text.Must(op), array.String
	if op.Hashed {
		dtype = array.Int64
	}
	raggeds, sparses := strings.Count(op.Columns, "R"), strings.Count(op.Columns, "S")
	const feature = array.Text | array.Signed
	return func(s site, in values) values {
		nextRagged, nextSparse, nextDense := in, in[2*raggeds:], in[2*raggeds+3*sparses:]
		var operands values
		var rows open.Size
		width := open.Const(1) // of the dense features alone
		for _, form := range op.Columns {
			switch form {
			case 'R':
				operands, rows = append(operands, want(nextRagged[0], feature, 1), nextRagged[raggeds]), s.rowsOf(nextRagged[raggeds])
				nextRagged = nextRagged[1:]
			case 'S':
				shape := want(nextSparse[2*sparses], array.Signed, 1)
				require(len(s.Sizes(shape)) == 2, "a sparse feature must be a matrix")
				operands, rows = append(operands, want(nextSparse[0], array.Signed, 2), want(nextSparse[sparses], feature, 1), shape), s.Length(s.Sizes(shape)[0])
				nextSparse = nextSparse[1:]
			default:
				x := want(nextDense[0], feature, 2)
				operands, rows, width, nextDense = append(operands, x), s.Dim(x, 0), width.Times(s.Dim(x, 1)), nextDense[1:]
			}
		}
		switch {
		case op.Splits != 0:
			return s.Step(step, operands, dataflow.Gives(dtype, found(0, rows.Bound())), splits(op.Splits, rows))
		case raggeds+sparses > 0:
			return s.sparse(rows, s.Step(step, operands, sparse(dtype, found(0, rows.Bound()), found(1, 1))...))
		}
		entries := rows.Times(width)
		out := s.Step(step, operands, dataflow.Gives(array.Int64, entries, 2), dataflow.Gives(dtype, entries))
		return append(out, s.Lengths().Vector(array.Int64, []open.Size{rows, width}))
	}
}
