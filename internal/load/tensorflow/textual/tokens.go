package textual

import (
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/tfops"
)

func init() {
	define(rules, "StringSplit", func(n source) lowering { return split(tfops.SplitAtBytes{SkipEmpty: n.Bool("skip_empty")}) })
	define(rules, "StringSplitV2", func(n source) lowering { return split(tfops.Split{Most: n.Int("maxsplit")}) })
	define(rules, "StringNGrams", nGrams)
	define(rules, "UnicodeDecode UnicodeDecodeWithOffsets", func(n source) lowering {
		dtype, outputs := n.integer("Tsplits"), n.NumOutputs()
		step := text.Must(tfops.Decode{Errors: n.errors(), Splits: dtype})
		return func(s site, in values) values {
			x := s.Reshape(want(in[0], array.Text, anyRank), in[0].Len())
			count := found(0, x.Len())
			return s.Step(step, values{x}, splits(dtype, s.Dim(x, 0)), dataflow.Gives(array.Int32, count), dataflow.Gives(array.Int64, count))[:outputs]
		}
	})
	define(rules, "UnicodeEncode", func(n source) lowering {
		step := text.Must(tfops.Encode{Errors: n.errors()})
		return func(s site, in values) values {
			return s.Step(step, values{s.Convert(want(in[0], array.Signed, 1), array.Int32), in[1]}, dataflow.Gives(array.String, s.rowsOf(in[1])))
		}
	})
}

func split(op text.Op) lowering {
	step := text.Must(op)
	return func(s site, in values) values {
		x := want(in[0], array.Text, 1)
		return s.sparse(s.Dim(x, 0), s.Step(step, values{x, s.single(in[1])}, sparse(array.String, found(0, x.Len()), found(1, 1))...))
	}
}

func nGrams(n source) lowering {
	op := tfops.NGrams{
		Widths: n.Ints("ngram_widths"), Separator: n.Text("separator"), Left: n.Text("left_pad"), Right: n.Text("right_pad"),
		Padding: n.Int("pad_width"), KeepShort: n.Bool("preserve_short_sequences"),
	}
	step := text.Must(op)
	return func(s site, in values) values {
		tokens, rows := want(in[0], array.Text, 1), s.rowsOf(in[1])
		most := rows.Bound() // for short rows
		for _, width := range op.Widths {
			most += tokens.Len() + rows.Bound()*(width-1)
		}
		return s.Step(step, in, dataflow.Gives(array.String, dataflow.AtMost(0, most)), splits(in[1].DType, rows))
	}
}

// errors reads the attributes of the ops on Unicode.
func (n source) errors() tfops.Errors {
	for _, name := range []string{"input_encoding", "output_encoding"} {
		if n.Defines(name) && !strings.EqualFold(strings.ReplaceAll(n.Text(name), "-", ""), "utf8") {
			n.Refuse("%s %q", name, n.Text(name))
		}
	}
	const controls = "replace_control_characters"
	return tfops.Errors{
		Policy: n.Choice("errors", "strict", "replace", "ignore"), Replacement: rune(n.Int64("replacement_char")),
		Controls: n.Defines(controls) && n.Bool(controls),
	}
}
