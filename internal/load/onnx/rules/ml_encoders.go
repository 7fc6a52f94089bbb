package rules

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text/basic"
)

func init() {
	defineML("OneHotEncoder", 1, oneHotEncoder)
	defineML("LabelEncoder", 1, labelEncoder)
	defineML("CategoryMapper", 1, categoryMapper)
}

// finder gives, for each element of x, its Int32 position in a list of keys, or the length of the list if it is not there.
type finder func(c *dataflow.Context, x *ir.Value) *ir.Value

// newFinder searches numbers by bisection. NaN is a key like any other, and of equal keys the last counts.
func newFinder(keys *array.Array) finder {
	absent, ofNaN := keys.Len(), keys.Len()
	var places []int
	if keys.DType.Is(array.Float) {
		places = lastPlaces(keys.Len(), keys.Float)
		for len(places) > 0 && math.IsNaN(keys.Float(places[0])) {
			ofNaN, places = places[0], places[1:]
		}
	} else {
		places = lastPlaces(keys.Len(), keys.Int)
	}
	sorted := array.New(array.Of(keys.DType, len(places)))
	for i, place := range places {
		sorted.SetBits(i, keys.Bits(place))
	}
	return func(c *dataflow.Context, x *ir.Value) *ir.Value {
		require(x.DType == keys.DType, "has keys of %v, but its input is %v", keys.DType, x.Type)
		flat, list := flattened(c, x), c.Constant(sorted)
		at := c.Search(ir.LT, list, flat)
		place := c.Where(c.Eq(c.TakeInRange(list, 0, at), flat), c.TakeInRange(c.Vector(array.Int32, places), 0, at), absent)
		if len(places) == 0 {
			place = c.FullLike(place, float64(absent))
		}
		if ofNaN != absent {
			place = c.Where(c.Ne(flat, flat), ofNaN, place)
		}
		return c.Lengths().Reshape(place, c.Dims(x))
	}
}

// lastPlaces lists the last position of each of n keys, in the order of the keys. NaNs come first, each with its own.
func lastPlaces[K cmp.Ordered](n int, key func(int) K) []int {
	last := map[K]int{}
	for i := range n {
		last[key(i)] = i
	}
	return slices.SortedFunc(maps.Values(last), func(i, j int) int { return cmp.Or(cmp.Compare(key(i), key(j)), i-j) })
}

func oneHotEncoder(n *node) dataflow.Lowering {
	categories, lenient := n.labels("cats_int64s", "cats_strings"), n.flag("zeros", true)
	count := len(categories.Text)
	if categories.Ints == nil {
		table := placesOf(stringList(categories.Text))
		table.Strict = !lenient
		find := byTable(table)
		return func(c *dataflow.Context) { c.Return(c.OneHot(find(c, c.In(0)), array.Float32, count)) }
	}
	find := newFinder(array.From(categories.Ints, count))
	return func(c *dataflow.Context) {
		x := c.In(0)
		place := find(c, c.Convert(x, array.Int64))
		if x.DType.Is(array.Float) { // a NaN would pass for 0
			place = c.Where(c.Ne(x, x), count, place)
		}
		if !lenient && x.Len() > 0 {
			unknown := flattened(c, c.Eq(place, count))
			first := c.Arg(ir.Max, c.PadAxis(c.Convert(unknown, array.Int32), 0, 0, 1, c.Scalar(array.Int32, 0)), 0)
			c.Check(c.Not(unknown), "%v is not among the categories", c.Take(flattened(c, x), 0, first))
		}
		c.Return(c.OneHot(place, array.Float32, count))
	}
}

// encoderList reads the keys or the values of a LabelEncoder, which are in one of several attributes.
func encoderList(n *node, role string) *array.Array {
	var given []*array.Array
	if ints := n.int64s(role + "_int64s"); len(ints) > 0 {
		given = append(given, array.From(ints, len(ints)))
	}
	if floats := n.floats(role + "_floats"); len(floats) > 0 {
		given = append(given, arrayOf(array.Float32, floats))
	}
	if texts := n.texts(role + "_strings"); len(texts) > 0 {
		given = append(given, stringList(texts))
	}
	if n.Opset >= 4 && n.has(role+"_tensor") {
		given = append(given, n.array(role+"_tensor"))
	}
	require(len(given) == 1 && given[0].Rank() == 1, "needs one list of %s", role)
	return given[0]
}

// encoderDefault reads the value that a LabelEncoder gives for an unknown key.
func encoderDefault(n *node, dtype array.DType) *array.Array {
	unused, integer, float := n.text("default_string", "_Unused"), n.int64("default_int64", -1), n.float("default_float", math.Copysign(0, -1))
	switch {
	case n.Opset >= 4 && n.has("default_tensor"):
		given := n.array("default_tensor")
		require(given.Len() == 1 && given.DType == dtype, "default_tensor must hold one %v, not be %v", dtype, given.Type)
		return given
	case dtype == array.String:
		return array.FromStrings([]string{unused})
	case dtype.Is(array.Float):
		return array.Scalar(dtype, float)
	}
	return array.ScalarBits(dtype, uint64(integer))
}

func labelEncoder(n *node) dataflow.Lowering {
	if n.Opset < 2 {
		classes := n.texts("classes_strings")
		return bothWays(n, classes, countUp(len(classes)))
	}
	keys, values := encoderList(n, "keys"), encoderList(n, "values")
	return encode(keys, values, encoderDefault(n, values.DType))
}

func categoryMapper(n *node) dataflow.Lowering {
	return bothWays(n, n.texts("cats_strings"), n.int64s("cats_int64s"))
}

// bothWays encodes strings as integers, or integers as strings, whichever the input holds.
func bothWays(n *node, texts []string, ints []int64) dataflow.Lowering {
	names, numbers := stringList(texts), array.From(ints, len(ints))
	toNumbers, toNames := encode(names, numbers, encoderDefault(n, array.Int64)), encode(numbers, names, encoderDefault(n, array.String))
	return func(c *dataflow.Context) {
		if c.In(0).DType == array.String {
			toNumbers(c)
		} else {
			toNames(c)
		}
	}
}

// encode replaces each key with its value, and anything else with the one element of otherwise.
func encode(keys, values, otherwise *array.Array) dataflow.Lowering {
	require(keys.Len() == values.Len(), "has %d keys and %d values", keys.Len(), values.Len())
	if keys.DType == array.String {
		find := byTable(basic.Lookup{Keys: keys, Values: values, Default: otherwise})
		return func(c *dataflow.Context) { c.Return(find(c, c.In(0))) }
	}
	find := newFinder(keys)
	if values.DType == array.String { // As a constant, all of them would be handed to each call.
		spell := byTable(basic.Lookup{Keys: placesOf(values).Values, Values: values, Default: otherwise})
		return func(c *dataflow.Context) { c.Return(spell(c, find(c, c.In(0)))) }
	}
	return func(c *dataflow.Context) {
		all := c.Join(0, []*ir.Value{c.Constant(values), c.Reshape(c.Constant(otherwise), 1)}, false)
		c.Return(c.TakeInRange(all, 0, find(c, c.In(0))))
	}
}
