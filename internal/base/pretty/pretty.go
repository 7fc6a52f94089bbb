// Package pretty prints arrays for people.
package pretty

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
)

const (
	longest = 1000 // elements; a larger array is abridged
	edge    = 3    // how many entries that leaves at each end of an axis
)

// Array prints a as nested lists with one row on a line, each element by a fmt directive such as "%v".
func Array(a *array.Array, directive string) string {
	if a.Len() == 0 {
		return "[]"
	}
	p := printer{Array: a, directive: directive, strides: array.Strides(a.Shape)}
	if a.Rank() > 1 { // once only to learn the width of the columns
		p.list(0, 0)
		p.text.Reset()
		p.width = p.widest
	}
	p.list(0, 0)
	return p.text.String()
}

type printer struct {
	*array.Array
	directive     string
	strides       []int
	text          strings.Builder
	width, widest int
}

func (p *printer) list(axis, offset int) {
	if axis == p.Rank() {
		cell := fmt.Sprintf(p.directive, p.element(offset))
		p.widest = max(p.widest, len(cell))
		fmt.Fprintf(&p.text, "%*s", p.width, cell)
		return
	}
	separator := " "
	if inner := p.Rank() - 1 - axis; inner > 0 {
		separator = strings.Repeat("\n", inner) + strings.Repeat(" ", axis+1)
	}
	p.text.WriteString("[")
	for i, n := 0, p.Shape[axis]; i < n; i++ {
		if i > 0 {
			p.text.WriteString(separator)
		}
		if i == edge && n > 2*edge && p.Len() > longest {
			p.text.WriteString("..." + separator)
			i = n - edge
		}
		p.list(axis+1, offset+i*p.strides[axis])
	}
	p.text.WriteString("]")
}

func (p *printer) element(i int) any {
	switch dtype := p.DType; {
	case p.Strings != nil && strings.HasSuffix(p.directive, "v"):
		return strconv.Quote(p.Strings[i])
	case p.Strings != nil:
		return p.Strings[i]
	case dtype == array.Bool:
		return p.Int(i) != 0
	case dtype.Is(array.Signed):
		return p.Int(i)
	case dtype.Is(array.Unsigned):
		return p.Bits(i)
	case dtype == array.Float64:
		return p.Float(i)
	case dtype == array.Complex128:
		return p.Complex(i)
	case dtype == array.Complex64:
		return complex64(p.Complex(i))
	default:
		return float32(p.Float(i))
	}
}
