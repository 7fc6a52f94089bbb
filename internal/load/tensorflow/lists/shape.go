package lists

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// partialShape is a shape such as "[2,-1]", or "" if even the rank is unknown. It is text so that it is comparable.
type partialShape string

func shapeOf(dims []int) partialShape {
	texts := make([]string, len(dims))
	for i, dim := range dims {
		texts[i] = strconv.Itoa(max(dim, -1))
	}
	return partialShape("[" + strings.Join(texts, ",") + "]")
}

func shapeOfAttr(shape *pb.Shape) partialShape {
	if dims, rankKnown := shape.Dims(); rankKnown {
		return shapeOf(dims)
	}
	return ""
}

// shapeIn reads a tensor that states a shape, which may cut. A scalar stands for any rank.
func shapeIn(c *dataflow.Context, x *ir.Value) partialShape {
	if x.Rank() != 1 {
		return ""
	}
	return shapeOf(c.Ints(x))
}

// knownShapeIn is shapeIn for a shape that is not worth a cut.
func knownShapeIn(c *dataflow.Context, x *ir.Value) partialShape {
	if known(c, x) == nil {
		return ""
	}
	return shapeIn(c, x)
}

// known is Context.Known, for a tensor that becomes a part of a Tag. A Tag holds no lengths, so those of the inputs are pinned.
func known(c *dataflow.Context, x *ir.Value) *array.Array {
	if sizes := c.Lengths().Spelled(x); !slices.ContainsFunc(sizes, open.Size.IsComputed) {
		c.Lengths().Pin("it keeps a shape in a container", sizes...)
	}
	return c.Known(x)
}

func (s partialShape) dims() []int {
	dims := []int{}
	for text := range strings.FieldsFuncSeq(string(s), func(r rune) bool { return strings.ContainsRune("[,]", r) }) {
		dim, _ := strconv.Atoi(text)
		dims = append(dims, dim)
	}
	return dims
}

func (s partialShape) full() ([]int, bool) {
	return s.dims(), s != "" && !slices.Contains(s.dims(), -1)
}

func (s partialShape) fits(shape []int) bool {
	return s == "" || slices.EqualFunc(s.dims(), shape, func(want, got int) bool { return want < 0 || want == got })
}

// with fills in what s leaves open from other.
func (s partialShape) with(other partialShape) partialShape {
	dims, others := s.dims(), other.dims()
	if s == "" {
		return other
	}
	for i := range dims {
		if dims[i] < 0 && len(others) == len(dims) {
			dims[i] = others[i]
		}
	}
	return shapeOf(dims)
}
