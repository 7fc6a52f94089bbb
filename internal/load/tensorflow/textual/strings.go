package textual

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/basic"
	"github.com/weft/weft/internal/run/text/tfops"
)

func init() {
	each := func(names string, dtype array.DType, op func(n source) text.Op) {
		define(rules, names, func(n source) lowering { return elementwise(op(n), dtype) })
	}
	each("StringLower StringUpper", array.String, func(n source) text.Op {
		return tfops.Case{Upper: n.GetOp() == "StringUpper", Unicode: n.Choice("encoding", "", "utf-8") != ""}
	})
	each("StringStrip", array.String, func(source) text.Op { return tfops.Strip{} })
	each("StringLength", array.Int32, func(n source) text.Op { return tfops.Length{Characters: n.inCharacters()} })
	each("RegexFullMatch", array.Bool, func(source) text.Op { return tfops.Match{} })
	each("StaticRegexFullMatch", array.Bool, func(n source) text.Op { return tfops.Match{Pattern: n.Text("pattern")} })
	each("RegexReplace", array.String, func(n source) text.Op { return tfops.Replace{All: n.Bool("replace_global")} })
	each("StaticRegexReplace", array.String, func(n source) text.Op {
		return tfops.Replace{Pattern: n.Text("pattern"), Rewrite: n.Text("rewrite"), All: n.Bool("replace_global")}
	})
	each("DecodeBase64", array.String, func(source) text.Op { return tfops.Base64{} })
	each("EncodeBase64", array.String, func(n source) text.Op { return tfops.Base64{Encode: true, Pad: n.Bool("pad")} })
	each("UnicodeTranscode", array.String, func(n source) text.Op { return tfops.Mend{Errors: n.errors()} })
	each("StringToHashBucket", array.Int64, func(n source) text.Op { return tfops.Bucket{Hash: tfops.Murmur, Buckets: n.Int64("num_buckets")} })
	each("StringToHashBucketFast", array.Int64, func(n source) text.Op { return tfops.Bucket{Hash: tfops.Farm, Buckets: n.Int64("num_buckets")} })
	each("StringToHashBucketStrong", array.Int64, func(n source) text.Op {
		return tfops.Bucket{Hash: tfops.Sip, Key: hashKey(array.From(n.List("key").GetI(), len(n.List("key").GetI()))), Buckets: n.Int64("num_buckets")}
	})
	define(rules, "StringToNumber", func(n source) lowering {
		return elementwise(tfops.Number{DType: n.number("out_type")}, n.number("out_type"))
	})
	define(rules, "AsString", asString)
	define(rules, "Substr", func(n source) lowering {
		step := text.Must(tfops.Substring{Characters: n.inCharacters()})
		return func(s site, in values) values {
			in = s.Together(want(in[0], array.Text, anyRank), want(in[1], array.Signed, anyRank), want(in[2], array.Signed, anyRank))
			return s.Step(step, in, dataflow.Like(array.String, in[0]))
		}
	})
	define(rules, "StringJoin", func(n source) lowering { return join(n.Text("separator")) })
	define(rules, "ReduceJoin", reduceJoin)
	define(rules, "UnsortedSegmentJoin", segmentJoin)

	define(overloads, "Add AddV2", func(source) lowering { return join("") })
	define(overloads, "Equal NotEqual", func(n source) lowering {
		n.Ignore("incompatible_shape_error")
		negated := n.GetOp() == "NotEqual"
		return func(s site, in values) values {
			if negated {
				return values{s.Not(s.EqualStrings(in[0], in[1]))}
			}
			return values{s.EqualStrings(in[0], in[1])}
		}
	})
	define(overloads, "Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", func(n source) lowering {
		step, unique := text.Must(tfops.Firsts{DType: array.Int32}), numeric.As(n.Node, n.GetOp())
		return func(s site, in values) values {
			x := want(in[0], array.Text, anyRank)
			out := unique(s.Context, append(s.Step(step, values{x}, dataflow.Like(array.Int32, x)), in[1:]...)...)
			out[0] = s.TakeInRange(s.Reshape(x, x.Len()), 0, out[0])
			return out
		}
	})
	define(overloads, "ListDiff", func(n source) lowering {
		step, difference := text.Must(tfops.Firsts{DType: array.Int32}), numeric.As(n.Node, n.GetOp())
		return func(s site, in values) values {
			s.Lengths().PinShapes("it needs fixed lengths", in...)
			both := s.Concat(0, want(in[0], array.Text, 1), want(in[1], array.Text, 1))
			ids := s.Step(step, values{both}, dataflow.Like(array.Int32, both))[0]
			out := difference(s.Context, s.SliceAxis(ids, 0, 0, in[0].Len()), s.SliceAxis(ids, 0, in[0].Len(), both.Len()))
			out[0] = s.TakeInRange(both, 0, out[0])
			return out
		}
	})
}

func (n source) inCharacters() bool { return n.Choice("unit", "BYTE", "UTF8_CHAR") != "BYTE" }

// number reads an attribute that is the type of numbers.
func (n source) number(name string) array.DType {
	require(n.DType(name) != array.String, "the attribute %s must be a type of numbers", name)
	return n.DType(name)
}

func hashKey(key *array.Array) [2]uint64 {
	require(key.Len() == 2, "the key of a hash must have 2 numbers, not %d", key.Len())
	return [2]uint64{key.Bits(0), key.Bits(1)}
}

func asString(n source) lowering {
	if n.GetAttr()["T"] != nil {
		n.DType("T") // which refuses variants
	}
	format := tfops.Format{Flag: n.Text("fill"), Width: n.Int("width"), Precision: n.Int("precision"), Verb: "f"}
	if n.Bool("scientific") {
		format.Verb = "e"
	}
	if n.Bool("shortest") {
		format.Verb = "g"
	}
	step := text.Must(format)
	return func(s site, in values) values { return s.Step(step, in, dataflow.Like(array.String, in[0])) }
}

func join(separator string) lowering {
	step := text.Must(basic.Concat{Separator: separator})
	return func(s site, in values) values {
		require(len(in) > 0, "it has nothing to join")
		in = s.Together(ir.Each(in, func(x value) value { return want(x, array.Text, anyRank) })...)
		return s.Step(step, in, dataflow.Like(array.String, in[0]))
	}
}

func reduceJoin(n source) lowering {
	step, keep := text.Must(tfops.JoinAxes{Separator: n.Text("separator")}), n.Bool("keep_dims")
	return func(s site, in values) values {
		x := want(in[0], array.Text, anyRank)
		joined := ir.Each(s.Ints(in[1]), func(axis int) int { return compose.Axis(axis, x.Rank()) })
		kept := slices.DeleteFunc(ir.Axes(x.Rank()), func(axis int) bool { return slices.Contains(joined, axis) })
		slices.Reverse(joined) // The first axis that is listed varies fastest.
		x = s.Permute(x, slices.Concat(kept, joined))
		out := s.Step(step, values{x, s.Integer(array.Int64, int64(len(kept)))}, dataflow.Gives(array.String, s.Dims(x)[:len(kept)]))
		if keep {
			out[0] = s.ExpandDims(out[0], joined...)
		}
		return out
	}
}

func segmentJoin(n source) lowering {
	step := text.Must(tfops.JoinSegments{Separator: n.Text("separator")})
	return func(s site, in values) values {
		x, ids := want(in[0], array.Text, anyRank), want(in[1], array.Signed, anyRank)
		require(ids.Rank() <= x.Rank(), "segments of shape %v do not suit strings of shape %v", ids.Shape, x.Shape)
		count := s.Length(s.Size(want(in[2], array.Signed, anyRank)))
		return s.Step(step, values{x, ids, s.Lengths().Scalar(array.Int64, count)}, dataflow.Gives(array.String, count, s.Dims(x)[ids.Rank():]))
	}
}
