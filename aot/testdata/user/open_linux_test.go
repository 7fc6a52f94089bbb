package user

import (
	"encoding/binary"
	"math"
	"os"
	"runtime"
	"syscall"
	"testing"

	"example.com/user/encoder"
	"example.com/user/listed"
	"example.com/user/pinned"
	"example.com/user/positive"
	"example.com/user/tally"
	"github.com/weft/weft/aot/rt"
)

// cases reads what writeCases has written.
type cases struct {
	*testing.T
	rest []byte
}

func (c *cases) number() (n int) {
	n, c.rest = int(binary.LittleEndian.Uint32(c.rest)), c.rest[4:]
	return n
}

// next returns an array that ends where an inaccessible page starts.
func (c *cases) next() (shape []int, data []byte) {
	for range c.number() {
		shape = append(shape, c.number())
	}
	n, page := c.number(), os.Getpagesize()
	room := (n/page + 1) * page
	all := must(syscall.Mmap(-1, 0, room+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	must(0, syscall.Mprotect(all[room:], syscall.PROT_NONE))
	data = all[room-n : room]
	c.rest = c.rest[copy(data, c.rest):]
	return shape, data
}

func (c *cases) expect(shape []int, got []float32) {
	c.Helper()
	wantShape, data := c.next()
	want := rt.View[float32](data)
	equal(c.T, shape, wantShape)
	equal(c.T, len(got), len(want))
	for i, y := range want {
		if !(math.Abs(float64(got[i]-y)) <= 1e-5+1e-4*math.Abs(float64(y))) {
			c.Fatalf("element %d of %v is %v, want %v", i, shape, got[i], y)
		}
	}
}

func TestSameResultsAtAnyLength(t *testing.T) {
	e := encoder.New(2)
	for c := (cases{t, must(os.ReadFile("encoder.cases"))}); len(c.rest) > 0; {
		shape, x := c.next()
		size := encoder.SizeOf(shape[0], shape[1])
		out := must(e.Run(ctx, encoder.Args{X: rt.View[float32](x), Size: size}))
		c.expect(e.MixedShape(), out.Mixed)
		c.expect(e.MeanShape(), out.Mean)
		c.expect(e.HeadShape(), out.Head)
		signature := encoder.Signature(size)
		equal(t, signature.Args[0], rt.Port{Name: "x", DType: "float32", Shape: shape, Count: len(x) / 4, Bytes: len(x)})
		equal(t, signature.Results[2].Shape, e.HeadShape())
	}
	p := positive.New(1)
	for c := (cases{t, must(os.ReadFile("positive.cases"))}); len(c.rest) > 0; {
		_, x := c.next()
		out := must(p.Run(ctx, positive.Args{X: rt.View[float32](x)}))
		shape, places := c.next()
		equal(t, p.PlacesShape(), shape)
		equal(t, out.Places, rt.View[int64](places))
		c.expect(p.ValuesShape(), out.Values)
	}
	d := pinned.New(1)
	for c := (cases{t, must(os.ReadFile("pinned.cases"))}); len(c.rest) > 0; {
		_, x := c.next()
		y := must(d.Run(ctx, pinned.Args{X: rt.View[float32](x)})).Y
		c.expect(d.YShape(), y)
	}
}

func TestLengthsFromData(t *testing.T) {
	m := listed.New(1)
	out := must(m.Run(ctx, listed.Args{X: []float32{1, -1, 2, 0, 0, 3, 4, -5}}))
	equal(t, out, listed.Results{Places: []int64{0, 2, 5, 6}, Values: []float32{1, 2, 3, 4}})
	equal(t, must(m.Run(ctx, listed.Args{X: out.Values[1:], Size: listed.Size3})).Values, []float32{2, 3, 4})
	equal(t, must(m.Run(ctx, m.Args(listed.Size8))).Values, []float32{})
	equal(t, listed.Signature(listed.Size8).Results[0].Shape, []int{1, 8})

	counter := tally.New(1)
	equal(t, must(counter.Run(ctx, tally.Args{Flags: []bool{false, true}})), tally.Results{Places: []int64{1}, Count: 8})
	equal(t, must(counter.Run(ctx, tally.Args{Flags: []bool{true, false, true, true}})), tally.Results{Places: []int64{0, 2, 3}, Count: 9})
	equal(t, *counter.Vars().Calls, int32(9))
}

func TestChoiceOfLengths(t *testing.T) {
	m := encoder.New(1)
	run := func(elements int, size encoder.Size) error {
		_, err := m.Run(ctx, encoder.Args{X: make([]float32, elements), Size: size})
		return err
	}
	fails(t, run(4*6, encoder.SizeOf(6, 1)), rt.ErrInvalid, "out of range: the program was built for batch=1..5")
	fails(t, run(4*71, encoder.SizeOf(1, 71)), rt.ErrInvalid, "out of range: the program was built for length=1..70")
	fails(t, run(0, encoder.SizeOf(1, 0)), rt.ErrInvalid, "length=1..70")
	fails(t, run(4, encoder.SizeOf(5, 70)+1), rt.ErrInvalid, "no size 351")
	fails(t, run(4, encoder.SizeOf(2, 3)), rt.ErrInvalid, "X has 4 elements, but must have 24")
	fails(t, run(4*6, 0), rt.ErrInvalid, "several sizes")
	fails(t, run(4*71, 0), rt.ErrInvalid, "fit none of the sizes that were built, batch=1..5, length=1..70; X has 284")
	must(0, run(4*3*67, 0))
	equal(t, m.MixedShape(), []int{3, 67, 4})
	equal(t, m.Args(encoder.SizeOf(6, 1)).X, []float32(nil))
	equal(t, encoder.Signature(0), rt.Signature{})

	// Few enough sizes have names, as they do in a list.
	equal(t, positive.Size37, positive.SizeOf(37))
	equal(t, len(positive.New(1).Args(positive.Size37).X), 37)
}

func TestMemoryFollowsTheSize(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := encoder.New(1)
	small := m.Args(encoder.SizeOf(1, 9))
	must(m.Run(ctx, small))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > encoder.TempBytes/2 {
		t.Errorf("a small size took %d bytes, and the largest needs %d", used, encoder.TempBytes)
	}
	large := m.Args(encoder.SizeOf(5, 70))
	equal(t, testing.AllocsPerRun(5, func() {
		must(m.Run(ctx, large))
		must(m.Run(ctx, small))
	}), 0.0)
}
