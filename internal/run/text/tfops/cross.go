package tfops

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[Cross]("tf.SparseCross") }

// Cross gives, for each row, every way to take one feature from each column, as a sparse or ragged tensor.
type Cross struct {
	// Columns has a letter for each column, whose features are strings or Int64.
	// D takes one input, a matrix. R takes values and splits. S takes indices, values and a shape.
	Columns string
	// Splits is the type of a ragged result's splits. If it is zero, the result is as Sparse gives it.
	Splits array.DType

	// Separator joins the features, unless they are Hashed.
	Separator string
	Hashed    bool
	Buckets   int64
	// Key[0] starts the hash. If Salted is set, the first feature's hash does, and Key is that of Hash.
	Key    [2]uint64
	Salted bool
	Hash   Hash
}

type column struct {
	values *array.Array
	splits Splits
	form   rune
}

func (c Cross) columns(in arrays) (columns []column) {
	for _, form := range c.Columns {
		next := column{values: in[0], form: form}
		switch form {
		case 'D':
			for row := range in[0].Shape[0] + 1 {
				next.splits = append(next.splits, row*in[0].Shape[1])
			}
			in = in[1:]
		case 'R':
			next.splits, in = splitsOf(in[1], in[0].Len()), in[2:]
		default:
			next.values, next.splits, in = in[1], sparseRows(in[0], in[1].Len(), in[2].Int(0)), in[3:]
		}
		columns = append(columns, next)
		require(next.splits.Rows() == columns[0].splits.Rows(), "its features have %d and %d rows", columns[0].splits.Rows(), next.splits.Rows())
	}
	return columns
}

// sparseRows divides the n entries of a sparse matrix into its rows.
func sparseRows(indices *array.Array, n int, rows int64) Splits {
	require(indices.Len() == 2*n, "a sparse feature has indices of shape %v for %d values", indices.Shape, n)
	require(0 <= rows && rows <= limit.MadeElements, "a sparse feature cannot have %d rows", rows)
	splits, at := make(Splits, rows+1), 0
	for row := range rows {
		for at < n && indices.Int(2*at) == row {
			at++
		}
		splits[row+1] = at
	}
	require(at == n, "the indices of a sparse feature are out of order or out of range")
	return splits
}

// combinations calls visit with the position of a feature in each column. The last column varies fastest.
func combinations(columns []column, visit func(at []int)) Splits {
	splits := make(Splits, len(columns[0].splits))
	for row := range splits.Rows() {
		count := int64(1)
		for _, c := range columns {
			count = min(count*int64(c.splits[row+1]-c.splits[row]), limit.MadeElements+1)
		}
		requireMade(int64(splits[row]) + count)
		splits[row+1] = splits[row] + int(count)
	}
	at := make([]int, len(columns))
	for row := range splits.Rows() {
		for number := range splits[row+1] - splits[row] {
			for i := len(columns) - 1; i >= 0; i-- {
				start, end := columns[i].splits[row], columns[i].splits[row+1]
				at[i], number = start+number%(end-start), number/(end-start)
			}
			visit(at)
		}
	}
	return splits
}

func requireMade(elements int64) {
	if elements > limit.MadeElements {
		fault.Raise(fault.ErrLimit, "its result would have more than %d elements", limit.MadeElements)
	}
}

func (c Cross) hash(from column, i int) uint64 {
	if from.values.DType == array.String {
		return c.Hash.of(from.values.Strings[i], c.Key)
	}
	number := from.values.Bits(i)
	if c.Salted && (from.form == 'S' || c.Hash == Sip) { // TensorFlow hashes only the low half.
		return c.Hash.of(string(binary.LittleEndian.AppendUint32(nil, uint32(number))), c.Key)
	}
	return number
}

func (c Cross) hashes(columns []column) (*array.Array, Splits) {
	buckets := uint64(math.MaxInt64)
	if c.Buckets > 0 {
		buckets = uint64(c.Buckets)
	}
	var out []int64
	splits := combinations(columns, func(at []int) {
		h := c.Key[0]
		for i, from := range columns {
			if next := c.hash(from, at[i]); i == 0 && c.Salted {
				h = next
			} else {
				h = finish(absorb(h^murmurFactor, next))
			}
		}
		out = append(out, int64(h%buckets))
	})
	return array.From(out, len(out)), splits
}

func (c Cross) joined(columns []column) (*array.Array, Splits) {
	var out []string
	parts := make([]string, len(columns))
	splits := combinations(columns, func(at []int) {
		for i, from := range columns {
			if from.values.DType == array.String {
				parts[i] = from.values.Strings[at[i]]
			} else {
				parts[i] = strconv.FormatInt(from.values.Int(at[i]), 10)
			}
		}
		out = append(out, strings.Join(parts, c.Separator))
	})
	return array.FromStrings(out, len(out)), splits
}

// Kernel implements text.Op.
func (c Cross) Kernel() (text.Kernel, error) {
	cross := c.joined
	if c.Hashed {
		cross = c.hashes
	}
	return kernel(func(in arrays) arrays {
		values, splits := cross(c.columns(in))
		if c.Splits == 0 {
			return Sparse(values, splits)
		}
		return arrays{values, splits.Array(c.Splits)}
	})
}
