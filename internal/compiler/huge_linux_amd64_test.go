package compiler

import (
	"context"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
)

// Only the last few columns of a vast matrix are ever touched, so it takes no memory.
func TestOffsetsBeyond32Bits(t *testing.T) {
	const rows, columns = 70, 9
	for _, width := range []int{1<<24 + 1, 1<<28 - 1, 1<<29 + 3} {
		vast := &array.Array{Type: array.Of(array.Float32, rows, width)}
		data, err := unix.Mmap(-1, 0, vast.Bytes(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
		if err != nil {
			t.Skip("no room for a vast matrix: ", err)
		}
		t.Cleanup(func() { _ = unix.Munmap(data) })
		_ = unix.Madvise(data, unix.MADV_NOHUGEPAGE)
		vast.Data = data
		corner := small(1, array.Float32, rows, columns)
		for i := range corner.Len() {
			vast.SetFloat((i/columns+1)*width-columns+i%columns, corner.Float(i))
		}
		indices := filled(array.Of(array.Int32, 20, 2), func(i int) float64 { return float64(i * 7 % []int{rows, columns}[i%2]) })
		body := func(b *ir.Builder, p values) values {
			x := b.SliceAxis(p[0], 1, p[0].Shape[1]-columns, p[0].Shape[1])
			across := b.Transpose(x, 1, 0)
			gather := ir.GatherSpec{Indexing: ir.Indexing{CollapsedAxes: []int{0, 1}, IndexedAxes: []int{0, 1}, VectorAxis: 1}, Sizes: []int{1, 1}}
			return values{
				across, b.Reduce(ir.Add, x, 0), b.Reduce(ir.Max, x, 1), matmul(b, x, across), matmul(b, across, x),
				b.Op(ir.Gather, gather, x, p[1]), b.Op(ir.Reverse, ir.AxisList{0}, b.Reshape(x, rows*columns)),
				b.Emit(ir.TopK, ir.TopKSpec{K: 3}, values{across})[1],
				argsort(b, 0, values{x}, func(p values) *ir.Value {
					return b.Op(ir.Compare, ir.Comparison{Direction: ir.LT, TotalOrder: true}, p[0], p[1])
				})[1],
			}
		}
		// Each result is a program of its own, or the others would read a compact copy.
		run := func(inputs arrays, backend Backend) (all arrays) {
			for i := range build(inputs, body).Body.Results {
				f := build(inputs, func(b *ir.Builder, p values) values { return body(b, p)[i : i+1] })
				e, results := compiled(t, f, Options{Backend: backend})
				if err := e.Run(context.Background(), bytesOf(inputs), bytesOf(results)); err != nil {
					t.Fatal(err)
				}
				all = append(all, results...)
			}
			return all
		}
		if err := irtest.Compare(run(arrays{vast, indices}, Native), run(arrays{corner, indices}, Interpreter)); err != nil {
			t.Errorf("width %d: %v", width, err)
		}
	}
}

// An Iota takes no memory either, and each element of a view of it says where it came from.
func TestViewsOfAVastIota(t *testing.T) {
	needNative(t)
	const samples = 19
	for _, length := range []int{210 * 10_000_019, 210 * 100_000_007, 210 * 40_000_000_003} {
		for _, splits := range [][]int{{10}, {length / 10}, {10, 6}, {14, 14, 10}, {6, 10, 6}, {length / 10, 14}, {6, length / 14, length / 10, 14}} {
			step := length/samples - 1
			f := build(nil, func(b *ir.Builder, _ values) values {
				x := b.Iota(array.Of(array.Int64, length), 0)
				for _, rows := range splits {
					x = b.Reshape(b.Transpose(b.Reshape(x, rows, length/rows), 1, 0), length)
				}
				return values{b.Op(ir.Slice, ir.SliceSpec{Start: []int{length - 1 - (samples-1)*step}, Limit: []int{length}, Stride: []int{step}}, x)}
			})
			got, err := runNative(t, f, nil, Options{})
			if err != nil {
				t.Errorf("%d by %v: %v", length, splits, err)
				continue
			}
			for i := range samples {
				want := length - 1 - (samples-1-i)*step
				for _, rows := range slices.Backward(splits) {
					want = want%rows*(length/rows) + want/rows
				}
				if got[0].Int(i) != int64(want) {
					t.Errorf("%d by %v: element %d is %d, want %d", length, splits, i, got[0].Int(i), want)
					break
				}
			}
		}
	}
}
