package codemap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRegionSharesNoPageAndLosesNone(t *testing.T) {
	const page, pages = 4, 64
	r, random := newRegion(make([]byte, page*pages), page), rand.New(rand.NewPCG(1, 2))
	var held [][]byte
	for range 5000 {
		if len(held) > 0 && random.IntN(5) < 2 {
			i := random.IntN(len(held))
			clear(held[i])
			r.give(held[i])
			held = slices.Delete(held, i, i+1)
			continue
		}
		size := 1 + random.IntN(6*page)
		want := bytes.Index(r.bytes, make([]byte, (size+page-1)/page*page))
		taken := r.take(size)
		if taken == nil && want < 0 {
			continue
		}
		if got := len(r.bytes) - cap(taken); got != want || len(taken) < size || len(taken)%page != 0 {
			t.Fatalf("for %d bytes: got %d at %d, but the first room is at %d", size, len(taken), got, want)
		}
		copy(taken, bytes.Repeat([]byte{1}, len(taken)))
		held = append(held, taken)
	}
	for _, taken := range held {
		r.give(taken)
	}
	if r.take(page*pages) == nil {
		t.Errorf("all was given back, but the free pages are %v", r.free)
	}
}
