// Package panel lays out a product's constant operand as its register tiles read it.
//
// A panel holds the columns that fill one cache line, for one term after another. The
// layout is the same for every instruction set, so programs for several can share it.
package panel

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/base/array"
)

// RowBytes is the width of a panel.
const RowBytes = array.Alignment

// Bytes is the size of a panel of that many terms. It has a spare line, so that panels fall in different cache sets.
func Bytes(terms int) int { return (terms + 1) * RowBytes }

// Axis is a number of steps through an array, of Stride elements each.
type Axis struct{ Steps, Stride int }

// Layout describes a stack of matrices within an array.
type Layout struct {
	Size         int // of an element: 4 or 8
	Start        int
	Stack, Terms []Axis
	Columns      Axis
}

// MatrixBytes is the size of the panels of one matrix.
func (l *Layout) MatrixBytes() int {
	return (l.Columns.Steps*l.Size + RowBytes - 1) / RowBytes * Bytes(count(l.Terms))
}

// PackedBytes is the size of all panels.
func (l *Layout) PackedBytes() int { return count(l.Stack) * l.MatrixBytes() }

func count(axes []Axis) int {
	n := 1
	for _, a := range axes {
		n *= a.Steps
	}
	return n
}

// offsets lists the points of axes, the last changing fastest.
func offsets(axes []Axis) []int {
	points := []int{0}
	for _, a := range axes {
		finer := make([]int, 0, len(points)*a.Steps)
		for _, p := range points {
			for i := range a.Steps {
				finer = append(finer, p+i*a.Stride)
			}
		}
		points = finer
	}
	return points
}

// joined merges neighbouring axes that step as one, so that equal layouts look equal.
func joined(axes []Axis) (merged []Axis) {
	for _, a := range axes {
		if last := len(merged) - 1; last >= 0 && merged[last].Stride == a.Steps*a.Stride {
			merged[last] = Axis{merged[last].Steps * a.Steps, a.Stride}
		} else if a.Steps > 1 {
			merged = append(merged, a)
		}
	}
	return merged
}

// packInto writes the panels of data. Columns past the last are left as they are.
func (l *Layout) packInto(packed, data []byte) {
	if l.Size == 4 {
		pack(l, view[uint32](packed), view[uint32](data))
	} else {
		pack(l, view[uint64](packed), view[uint64](data))
	}
}

func view[T uint32 | uint64](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(T(0))))
}

func pack[T uint32 | uint64](l *Layout, to, from []T) {
	const termsTogether = 64 // so that the lines and pages in use stay few
	terms, width, stride := offsets(l.Terms), RowBytes/l.Size, l.Columns.Stride
	panelLen := Bytes(len(terms)) / l.Size
	for m, matrix := range offsets(l.Stack) {
		at := m * l.MatrixBytes() / l.Size
		for block := range slices.Chunk(terms, termsTogether) {
			for first := 0; first < l.Columns.Steps; first += width {
				rows, n := to[at+first/width*panelLen:], min(width, l.Columns.Steps-first)
				for k, term := range block {
					row, source := rows[k*width:k*width+n], l.Start+matrix+term+first*stride
					if stride == 1 {
						copy(row, from[source:])
						continue
					}
					for c := range row {
						row[c] = from[source+c*stride]
					}
				}
			}
			at += len(block) * width
		}
	}
}
