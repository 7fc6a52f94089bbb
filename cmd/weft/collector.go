package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// limitGarbage paces the collector by the part of the heap that it must scan, unless GOGC is set.
// By default garbage may grow as large as the whole heap, most of which is weights that cost a collection nothing.
var limitGarbage = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
})

// pace sets the collector's goal, and runs again after its next cycle.
func pace(none struct{}) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	debug.SetGCPercent(garbagePercent(heap[0].Value.Uint64(), heap[1].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, none) // a pointer, as an object without any may share its block with live ones
}

// garbagePercent allows as much garbage as there is to scan, which is what a program without weights would get.
func garbagePercent(live, scanned uint64) int {
	const leastGarbage = 8 << 20
	return int(min(100*max(scanned, leastGarbage)/(live+1)+1, 100))
}
