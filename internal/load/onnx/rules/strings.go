package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/basic"
	"github.com/weft/weft/internal/run/text/onnxops"
)

// The ops that read or make strings are steps in Go. Those that only move strings need no rule of their own.

func init() {
	define("StringConcat", 2, stringConcat)
	define("StringSplit", 1, stringSplit)
	define("StringNormalizer", 1, stringNormalizer)
	define("RegexFullMatch", 1, regexFullMatch)
	defineFused("Tokenizer", 1, tokenizer)
	defineFused("MurmurHash3", 1, murmurHash)
}

// stringsIn is an input that must hold strings.
func stringsIn(c *dataflow.Context, i int) *ir.Value {
	x := c.In(i)
	require(x.DType == array.String, "input %d must hold strings, not %v", i, x.DType)
	return x
}

// stringList makes a vector.
func stringList(list []string) *array.Array { return array.FromStrings(list, len(list)) }

func (n *node) text(name, otherwise string) string { return only(n, name, n.texts(name), otherwise) }

// eachElement runs a step whose one result has the shape of its inputs.
func eachElement(c *dataflow.Context, step *text.Step, dtype array.DType, in ...*ir.Value) *ir.Value {
	return c.Step(step, in, dataflow.Like(dtype, in[0]))[0]
}

// castTo is Convert, also from and to strings.
func castTo(c *dataflow.Context, x *ir.Value, to array.DType) *ir.Value {
	const reals = array.Any &^ array.Complex
	switch {
	case x.DType == to:
		return x
	case x.DType == array.String:
		compose.Require(to, reals)
		return eachElement(c, text.Must(onnxops.Parse{To: to}), to, x)
	case to == array.String:
		compose.Require(x.DType, reals)
		return eachElement(c, text.Must(onnxops.Format{}), to, x)
	default:
		return c.Convert(x, to)
	}
}

func equal(c *dataflow.Context) {
	if c.In(0).DType == array.String {
		c.Return(c.EqualStrings(c.In(0), c.In(1)))
	} else {
		c.Return(c.Test(ir.EQ, c.In(0), c.In(1)))
	}
}

func stringConcat(*node) dataflow.Lowering {
	step := text.Must(basic.Concat{})
	return func(c *dataflow.Context) {
		c.Return(eachElement(c, step, array.String, c.Lengths().Together(stringsIn(c, 0), stringsIn(c, 1))...))
	}
}

func regexFullMatch(n *node) dataflow.Lowering {
	step := text.Must(onnxops.FullMatch{Pattern: n.text("pattern", "")})
	return func(c *dataflow.Context) { c.Return(eachElement(c, step, array.Bool, stringsIn(c, 0))) }
}

func stringSplit(n *node) dataflow.Lowering {
	op, parts := onnxops.Split{Delimiter: n.text("delimiter", ""), MostCuts: n.int("maxsplit", -1)}, dataflow.Found(0, limit.TokensPerString)
	if op.MostCuts >= 0 && op.MostCuts < limit.TokensPerString {
		parts = dataflow.AtMost(0, op.MostCuts+1)
	}
	step := text.Must(op)
	return func(c *dataflow.Context) {
		x := stringsIn(c, 0)
		c.Return(c.Step(step, []*ir.Value{x}, dataflow.Gives(array.String, c.Dims(x), parts), dataflow.Like(array.Int64, x))...)
	}
}

func stringNormalizer(n *node) dataflow.Lowering {
	change, locale := n.choice("case_change_action", "NONE", "LOWER", "UPPER"), n.text("locale", "")
	op := onnxops.Normalizer{
		StopWords: n.texts("stopwords"), CaseSensitive: n.flag("is_case_sensitive", false),
		Lower: change == "LOWER", Upper: change == "UPPER", ASCII: locale == "C" || locale == "POSIX",
	}
	step := text.Must(op)
	return func(c *dataflow.Context) {
		x := stringsIn(c, 0)
		if x.Rank() == 2 {
			c.Fix(x, 0)
		}
		require(x.Rank() == 1 || x.Rank() == 2 && x.Shape[0] == 1, "needs a vector, or a matrix with one row")
		result := dataflow.Like(array.String, x)
		if len(op.StopWords) > 0 {
			result = dataflow.Gives(array.String, c.Dims(x)[:x.Rank()-1], dataflow.AtMost(0, max(x.Len(), 1)))
		}
		c.Return(c.Step(step, []*ir.Value{x}, result)...)
	}
}

func tokenizer(n *node) dataflow.Lowering {
	n.need("mark", "pad_value", "mincharnum")
	op := onnxops.Tokenizer{
		Separators: n.texts("separators"), Shortest: n.count("mincharnum", 1), Marks: n.flag("mark", false), Padding: n.text("pad_value", ""),
	}
	if pattern := n.text("tokenexp", ""); len(op.Separators) == 0 {
		require(pattern != "", "needs either separators or tokenexp")
		op.Tokens = pattern
	}
	step := text.Must(op)
	return func(c *dataflow.Context) {
		x := stringsIn(c, 0)
		require(x.Rank() == 1 || x.Rank() == 2, "needs a vector or a matrix")
		c.Return(c.Step(step, []*ir.Value{x}, dataflow.Gives(array.String, c.Dims(x), dataflow.Found(0, limit.TokensPerString)))...)
	}
}

func murmurHash(n *node) dataflow.Lowering {
	op := onnxops.Murmur{Seed: uint32(n.int64("seed", 0)), To: array.Int32}
	if n.flag("positive", true) {
		op.To = array.Uint32
	}
	step := text.Must(op)
	return func(c *dataflow.Context) {
		x := c.In(0)
		compose.Require(x.DType, array.Text|array.Integer|array.Float)
		c.Return(eachElement(c, step, op.To, x))
	}
}

// byTable is the lowering of a table, for keys that are strings or integers.
func byTable(table basic.Lookup) finder {
	step := text.Must(table)
	return func(c *dataflow.Context, x *ir.Value) *ir.Value {
		require(x.DType == table.Keys.DType, "has keys of %v, but its input is %v", table.Keys.DType, x.Type)
		return eachElement(c, step, table.Values.DType, x)
	}
}

// placesOf is the table from each string of a list to its position, and from any other to the length of the list.
func placesOf(list *array.Array) basic.Lookup {
	require(list.Len() <= math.MaxInt32, "has too many keys")
	places := make([]int32, list.Len()+1)
	for i := range places {
		places[i] = int32(i)
	}
	return basic.Lookup{Keys: list, Values: array.From(places[:list.Len()], list.Len()), Default: array.From(places[list.Len():])}
}
