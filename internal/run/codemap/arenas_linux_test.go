package codemap

import (
	"runtime"
	"testing"
)

func TestUncollectedArenasGrowOutsideTheHeap(t *testing.T) {
	a := Arenas{Uncollected: true}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, size := range []int{leastShared, 1 << 20, 8 << 20, 2 << 20} {
		lent := a.take(size)
		lent.data[size-1] = 1
		a.put(lent)
		runtime.GC() // which must not unmap what is in use
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken >= 1<<20 {
		t.Errorf("%d bytes came from the heap", taken)
	}
	busy, idle := a.take(8<<20), a.take(1<<20)
	a.put(idle)
	a.Clear()
	if idle.data != nil || busy.data[8<<20-1] != 1 {
		t.Error("Clear must free the idle arena, and only that")
	}
}

func TestOnlyLargeIdleArenasAreShed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // so that two stay idle
	a := Arenas{Uncollected: true}
	busy, large, small := a.take(32<<20), a.take(32<<20), a.take(1<<20)
	a.put(large)
	a.put(small)
	a.Shed()
	if large.data != nil || busy.data == nil || a.take(1<<20) != small {
		t.Error("Shed must free the large idle arena, and only that")
	}
}
