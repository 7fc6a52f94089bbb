package main

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/base/pretty"
)

// As in NumPy, a large array shows only the edges of each axis.
const (
	maxPrinted = 1000
	edgeItems  = 3
	lineWidth  = 100
)

// printArrays writes each array under its name and type, as nested, aligned rows.
func printArrays(w io.Writer, arrays []npy.Named) error {
	out := bufio.NewWriter(w)
	for _, named := range arrays {
		a := named.Array
		fmt.Fprintf(out, "%s: %v\n", pretty.Text(named.Name), a.Type)
		if a.Len() == 0 {
			fmt.Fprintln(out, "[]")
			continue
		}
		p := printer{out: io.Discard, array: a, strides: array.Strides(a.Shape)}
		p.block(0, 0) // a dry run finds the widest element
		p.out = out
		p.block(0, 0)
		fmt.Fprintln(out)
	}
	return out.Flush()
}

type printer struct {
	out     io.Writer
	array   *array.Array
	strides []int
	width   int
}

// block prints the part of the array that starts at element first and spans the axes from axis on.
func (p *printer) block(axis, first int) {
	if axis == p.array.Rank() {
		text := formatElement(p.array, first)
		p.width = max(p.width, len(text))
		fmt.Fprintf(p.out, "%*s", p.width, text)
		return
	}
	dim := p.array.Shape[axis]
	elide := p.array.Len() > maxPrinted && dim > 2*edgeItems
	fmt.Fprint(p.out, "[")
	for i, shown := 0, 0; i < dim; i, shown = i+1, shown+1 {
		fmt.Fprint(p.out, p.separator(axis, shown))
		if elide && i == edgeItems {
			fmt.Fprint(p.out, "...")
			i = dim - edgeItems - 1
			continue
		}
		p.block(axis+1, first+i*p.strides[axis])
	}
	fmt.Fprint(p.out, "]")
}

// separator is what precedes an item along axis, after shown others.
func (p *printer) separator(axis, shown int) string {
	inner := p.array.Rank() - 1 - axis
	perLine := max((lineWidth-2*p.array.Rank())/(p.width+1), 1)
	switch {
	case shown == 0:
		return ""
	case inner == 0 && shown%perLine != 0:
		return " "
	default:
		return strings.Repeat("\n", min(max(inner, 1), 2)) + strings.Repeat(" ", axis+1)
	}
}

// formatElement gives the shortest text that reads back as element i.
func formatElement(a *array.Array, i int) string {
	switch {
	case a.DType == array.String:
		return strconv.Quote(a.Strings[i])
	case a.DType == array.Bool:
		return strconv.FormatBool(a.Bits(i) != 0)
	case a.DType.Is(array.Signed):
		return strconv.FormatInt(a.Int(i), 10)
	case a.DType.Is(array.Unsigned):
		return strconv.FormatUint(a.Bits(i), 10)
	case a.DType.Is(array.Complex):
		return strconv.FormatComplex(a.Complex(i), 'g', -1, 8*a.DType.Size())
	case a.DType.Size() == 2:
		return formatHalf(a.Float(i), a.DType)
	default:
		return strconv.FormatFloat(a.Float(i), 'g', -1, 8*a.DType.Size())
	}
}

// formatHalf does for 16-bit floats what strconv does for wider ones.
func formatHalf(x float64, dtype array.DType) string {
	const enough = 5
	for digits := 1; digits <= enough; digits++ {
		short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		if err == nil && array.Scalar(dtype, short).Float(0) == x {
			x = short
			break
		}
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
