package forest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// keying maps floats to integers of their width, in the same order. The least and the greatest integer are left for NaN.
type keying struct {
	float, integer  array.DType
	least, greatest int64
}

func keyingOf(float array.DType) keying {
	if float == array.Float64 {
		return keying{float, array.Int64, math.MinInt64, math.MaxInt64}
	}
	return keying{float, array.Int32, math.MinInt32, math.MaxInt32}
}

// floor gives the key of the greatest float that is at most x, and tells whether that float is x.
func (k keying) floor(x float64) (key int64, exact bool) {
	if math.IsNaN(x) {
		return k.least, false
	}
	key, rounded := int64(math.Float64bits(math.Abs(x))), x
	if k.float == array.Float32 {
		key, rounded = int64(math.Float32bits(float32(math.Abs(x)))), float64(float32(x))
	}
	if x < 0 {
		key = -key
	}
	if rounded > x {
		key--
	}
	return key, rounded == x
}

// keys emits the keys of x, with others in place of NaN.
func (k keying) keys(b compose.Builder, x, missing *ir.Value) *ir.Value {
	raw := b.Expr(b.Op(ir.Bitcast, ir.ElementType(k.integer), x))
	magnitude := raw.And(k.scalar(b, k.greatest))
	return magnitude.Unless(raw.Lt(0), magnitude.Neg()).Unless(b.Expr(x).IsNaN(), missing).Value
}

func (k keying) scalar(b compose.Builder, key int64) *ir.Value {
	return b.Constant(array.ScalarBits(k.integer, uint64(key)))
}

// integers makes an array of a type that holds all of values.
func integers(dtype array.DType, values []int64, shape ...int) *array.Array {
	a := allocate(dtype, shape...)
	for i, x := range values {
		a.SetBits(i, uint64(x))
	}
	return a
}

// columns describes what the slots test. It has only the features that some node asks for.
//
// The first columns hold keys. A feature has two of them if NaN goes left at some nodes and right at others.
// The rest hold codes: a category's position among those that the forest names for its feature.
type columns struct {
	keying
	features []int64 // by column
	missing  []int64 // by column of keys: the key of NaN
	// categories has the sorted keys of each column of codes. Two more codes follow theirs: for any other number, and for NaN.
	categories [][]int64

	// These arrays are made once, and serve every program.
	keyFeatures, missingKeys, codeFeatures, sorted, counts *array.Array
}

// seal makes the arrays, once all columns are known.
func (c *columns) seal() {
	keyed, coded, width := len(c.missing), len(c.categories), 1
	counts := make([]int64, coded)
	for i, keys := range c.categories {
		counts[i], width = int64(len(keys)), max(width, 1<<bits.Len(uint(len(keys))))
	}
	c.keyFeatures, c.missingKeys = integers(array.Int32, c.features[:keyed], keyed), integers(c.integer, c.missing, keyed, 1)
	c.codeFeatures, c.counts = integers(array.Int32, c.features[keyed:], coded), integers(array.Int32, counts, coded, 1)
	c.sorted = allocate(c.integer, coded, width)
	for i, keys := range c.categories {
		for j, key := range slices.Concat(keys, ir.Repeat(c.greatest, width-len(keys))) {
			c.sorted.SetBits(i*width+j, uint64(key))
		}
	}
}

// of emits the columns for a matrix of features, in blocks of some rows. The axes are the block, the column and the row.
// What follows the last row is undefined, which is harmless: any keys lead to some leaf.
func (c *columns) of(b compose.Builder, x *ir.Value, block int) *ir.Value {
	lengths := b.Lengths()
	shape := []open.Size{lengths.CeilDiv(lengths.Dim(x, 0), block), open.Const(block), open.Const(x.Shape[1])}
	x = b.ReshapeDims(lengths.Resize(x, []open.Size{open.Product(shape[:2]), shape[2]}), shape)
	take := func(features *array.Array) *ir.Value { return b.Take(b.Transpose(x, 0, 2, 1), 1, b.Constant(features)) }
	keys := c.keys(b, take(c.keyFeatures), b.Constant(c.missingKeys))
	if len(c.categories) == 0 {
		return keys
	}
	return b.Concat(1, keys, b.Convert(c.codes(b, take(c.codeFeatures)), c.integer))
}

// codes finds each element of x among the categories of its column, by a binary search of fixed length.
func (c *columns) codes(b compose.Builder, x *ir.Value) *ir.Value {
	key, sorted := b.Expr(c.keys(b, x, c.scalar(b, c.least))), b.Constant(c.sorted)
	at := b.Expr(b.BroadcastLike(b.Scalar(array.Int32, 0), x))
	for step := sorted.Shape[1] / 2; step > 0; step /= 2 {
		at = at.Unless(key.Gt(lookUp(b, sorted, at.Add(step-1).Value)), at.Add(step))
	}
	other := b.Expr(b.Constant(c.counts))
	return other.Unless(key.Eq(lookUp(b, sorted, at.Value)), at).Unless(b.Expr(x).IsNaN(), other.Add(1)).Value
}

// lookUp gives table[j, at[i, j, k]] for each i, j and k.
func lookUp(b compose.Builder, table, at *ir.Value) *ir.Value {
	if table.Shape[1] == 1 {
		return b.BroadcastLike(table, at)
	}
	return b.Op(ir.Gather, ir.GatherSpec{Sizes: []int{1, 1}, Indexing: ir.Indexing{
		CollapsedAxes: []int{1}, IndexedAxes: []int{1}, OperandBatchAxes: []int{0}, IndexBatchAxes: []int{1}, VectorAxis: at.Rank(),
	}}, table, at)
}
