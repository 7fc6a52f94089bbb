package panel

import (
	"runtime"
	"testing"
	"time"

	"github.com/weft/weft/internal/base/array"
)

func TestPackPutsEachElementInItsPanel(t *testing.T) {
	data := make([]uint32, 4000)
	for i := range data {
		data[i] = uint32(i + 1)
	}
	for _, columns := range []Axis{{21, 1}, {17, 3}, {16, -2}} {
		l := &Layout{Size: 4, Start: 50, Stack: []Axis{{2, 7}}, Terms: []Axis{{35, 100}, {2, 40}}, Columns: columns}
		packed := view[uint32](new(Cache).Pack(l, Source{Arrays: [][]byte{array.From(data, len(data)).Data}}).Data)
		for m := range 2 {
			for term := range 70 {
				for c := range (columns.Steps + 15) / 16 * 16 {
					want := uint32(0)
					if c < columns.Steps {
						want = data[50+7*m+term/2*100+term%2*40+c*columns.Stride]
					}
					if got := packed[(m*l.MatrixBytes()+c/16*Bytes(70))/4+term*16+c%16]; got != want {
						t.Fatalf("columns %v: matrix %d has %d at (%d, %d), want %d", columns, m, got, term, c, want)
					}
				}
			}
		}
	}
}

func TestCacheSharesPanelsWhileTheyAreInUse(t *testing.T) {
	var c Cache
	data := Source{Arrays: [][]byte{make([]byte, 4*6*20)}}
	split := &Layout{Size: 4, Terms: []Axis{{2, 60}, {3, 20}}, Columns: Axis{20, 1}}
	whole := &Layout{Size: 4, Terms: []Axis{{6, 20}}, Columns: Axis{20, 1}}
	across := &Layout{Size: 4, Terms: []Axis{{6, 1}}, Columns: Axis{20, 6}}
	if first := &c.Pack(split, data).Data[0]; first != &c.Pack(whole, data).Data[0] || first == &c.Pack(across, data).Data[0] {
		t.Error("want the same panels for equal layouts, and others for another")
	}
	for left := 1; left > 0; time.Sleep(time.Millisecond) { // The test's own limit ends it, if they stay.
		runtime.GC()
		c.mu.Lock()
		left = len(c.entries)
		c.mu.Unlock()
	}
}
