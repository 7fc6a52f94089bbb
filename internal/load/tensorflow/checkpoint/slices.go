package checkpoint

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// box is a part of a tensor. A partitioned variable is one, and a large tensor is stored as several.
type box struct{ start, size []int }

type piece struct {
	box
	data *array.Array
}

func wholeBox(shape []int) box { return box{make([]int, len(shape)), slices.Clone(shape)} }

func (b box) len() int { return array.Count(b.size) }

func (b box) meet(other box) box {
	both := wholeBox(b.size)
	for i := range b.size {
		both.start[i] = max(b.start[i], other.start[i])
		both.size[i] = max(0, min(b.start[i]+b.size[i], other.start[i]+other.size[i])-both.start[i])
	}
	return both
}

func (b box) overlaps(other box) bool {
	for i, start := range b.start {
		if start >= other.start[i]+other.size[i] || other.start[i] >= start+b.size[i] {
			return false
		}
	}
	return true
}

// narrow takes a range of an axis that is still whole, and reports whether it fits.
func (b box) narrow(axis int, start, length int64) bool {
	fits := start >= 0 && length >= 0 && start <= int64(b.size[axis])-length
	b.start[axis], b.size[axis] = int(start), int(length)
	return fits
}

// parseBox reads a spec such as "10 4 0,5:-", which is rows 0 to 5 of a 10×4 tensor.
func parseBox(key, spec string, shape []int) box {
	b, fields := wholeBox(shape), strings.Fields(spec)
	if len(fields) == 0 {
		return b
	}
	ranges := strings.Split(fields[len(fields)-1], ":")
	ok := len(ranges) == len(shape) &&
		slices.EqualFunc(fields[:len(fields)-1], shape, func(s string, dim int) bool { return s == strconv.Itoa(dim) })
	for axis, text := range ranges {
		if ok && text != "-" {
			first, second, _ := strings.Cut(text, ",")
			start, badStart := strconv.ParseInt(first, 10, 64)
			length, badLength := strconv.ParseInt(second, 10, 64)
			ok = badStart == nil && badLength == nil && b.narrow(axis, start, length)
		}
	}
	if !ok {
		fault.Raise(fault.ErrInvalid, "the checkpoint's %q has shape %v, but the model asks for the part %q", key, shape, spec)
	}
	return b
}

func sliceBox(key string, slice *pb.BundleEntry_Slice, shape []int) box {
	b, ok := wholeBox(shape), len(slice.GetExtent()) == len(shape)
	for axis, extent := range slice.GetExtent() {
		ok = ok && (extent.Length == nil || b.narrow(axis, extent.GetStart(), extent.GetLength()))
	}
	if !ok {
		corrupt("corrupt: a slice lies outside " + strconv.Quote(key))
	}
	return b
}

// sliceKey is the key of a slice's own entry, in an encoding that sorts as the numbers do.
func sliceKey(name string, slice *pb.BundleEntry_Slice) string {
	key := []byte("\x00" + strings.NewReplacer("\x00", "\x00\xff", "\xff", "\xff\x00").Replace(name) + "\x00\x01")
	if rank := len(slice.GetExtent()); rank == 0 {
		key = append(key, 0)
	} else {
		key = append(key, 1, byte(rank))
	}
	for _, extent := range slice.GetExtent() {
		key = appendOrdered(key, uint64(extent.GetStart()))
		if extent.Length == nil {
			key = append(key, 0x7f) // -1
		} else {
			key = appendOrdered(key, uint64(extent.GetLength()))
		}
	}
	return string(key)
}

// appendOrdered writes n bytes: n one bits, a zero bit, and x in the rest.
func appendOrdered(key []byte, x uint64) []byte {
	n := min(bits.Len64(x)/7+1, 8)
	return append(key, binary.BigEndian.AppendUint64(nil, x|(1<<n-1)<<(7*n))[8-n:]...)
}

// mostSlices, of one tensor, keeps it quick to compare each with every other.
const mostSlices = 1 << 14

// assemble copies what the pieces hold of wanted into one array, unless one piece is just that.
func assemble(key string, dtype array.DType, wanted box, pieces []piece) *array.Array {
	covered, overlap := 0, len(pieces) > mostSlices
	for i := 0; i < len(pieces) && !overlap; i++ {
		p := pieces[i]
		if slices.Equal(p.start, wanted.start) && slices.Equal(p.size, wanted.size) {
			return p.data
		}
		covered += p.meet(wanted).len()
		overlap = slices.ContainsFunc(pieces[:i], func(other piece) bool { return p.overlaps(other.box) })
	}
	if covered != wanted.len() || overlap {
		corrupt("corrupt: the slices of " + strconv.Quote(key) + " do not add up to it")
	}
	whole := piece{wanted, array.New(array.Of(dtype, wanted.size...))}
	for _, p := range pieces {
		copyBox(whole, p, p.meet(wanted))
	}
	return whole.data
}

// copyBox copies a part that both pieces hold, whose rank is at least 1, row by row.
func copyBox(to, from piece, part box) {
	last, size := len(part.size)-1, to.data.DType.Size()
	offset := func(p piece, row int) int {
		at, stride := part.start[last]-p.start[last], p.size[last]
		for axis := last - 1; axis >= 0; axis-- {
			at += (part.start[axis] + row%part.size[axis] - p.start[axis]) * stride
			row, stride = row/part.size[axis], stride*p.size[axis]
		}
		return at * size
	}
	for row := range part.len() / max(part.size[last], 1) {
		copy(to.data.Data[offset(to, row):][:part.size[last]*size], from.data.Data[offset(from, row):])
	}
}
