package printer

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// maxSpelled is the most elements that are written as numbers rather than as bytes.
const maxSpelled = 64

// mostInBrief is the most elements that Options.Brief shows.
const mostInBrief = 16

func (o Options) constant(a *array.Array) string {
	if o.Brief && a.Len() > mostInBrief {
		return "dense_resource<__elided__> : " + syntax.Spell(a.Type)
	}
	return dense(a)
}

// dense spells a constant and its type, exactly.
func dense(a *array.Array) string {
	var text strings.Builder
	text.WriteString("dense<")
	switch {
	case a.Len() == 0:
	case a.Len() > maxSpelled && a.DType != array.Bool: // MLIR's versions disagree on the bytes of booleans.
		raw := a
		if syntax.BigEndian {
			raw = a.Clone()
			syntax.SwapIfBigEndian(raw)
		}
		fmt.Fprintf(&text, `"0x%X"`, raw.Data)
	default:
		writeNested(&text, a, a.Shape, 0)
	}
	return text.String() + "> : " + syntax.Spell(a.Type)
}

func writeNested(text *strings.Builder, a *array.Array, shape []int, first int) {
	if len(shape) == 0 {
		text.WriteString(element(a, first))
		return
	}
	text.WriteString("[")
	for i := range shape[0] {
		if i > 0 {
			text.WriteString(", ")
		}
		writeNested(text, a, shape[1:], first+i*array.Count(shape[1:]))
	}
	text.WriteString("]")
}

func element(a *array.Array, i int) string {
	switch {
	case a.DType == array.Bool:
		return strconv.FormatBool(a.Bits(i) != 0)
	case a.DType.Is(array.Signed):
		return strconv.FormatInt(a.Int(i), 10)
	case a.DType.Is(array.Unsigned):
		return strconv.FormatUint(a.Bits(i), 10)
	case a.DType.Is(array.Complex):
		parts := &array.Array{Type: array.Of(a.DType.Real(), 2*a.Len()), Data: a.Data}
		return "(" + element(parts, 2*i) + ", " + element(parts, 2*i+1) + ")"
	}
	x := a.Float(i)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Sprintf("0x%0*X", 2*a.DType.Size(), a.Bits(i))
	}
	text := strconv.FormatFloat(x, 'g', -1, max(32, 8*a.DType.Size()))
	// MLIR rounds twice, by way of float64, which spoils the shortest form of a rare float32.
	if read, _ := strconv.ParseFloat(text, 64); a.DType != array.Float64 && float64(float32(read)) != x {
		text = strconv.FormatFloat(x, 'g', -1, 64)
	}
	if !strings.Contains(text, ".") {
		mantissa, _, _ := strings.Cut(text, "e")
		text = mantissa + ".0" + text[len(mantissa):]
	}
	return text
}
