package memory

import (
	"runtime"
	"sync"
)

// Ledger counts bytes that the collector does not, but that it frees along with their owners. The zero Ledger is empty.
type Ledger struct {
	mu    sync.Mutex
	bytes int
	least int // since the last collection that Reclaim ran
}

// Add counts more bytes, or fewer.
func (l *Ledger) Add(size int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bytes += size
	l.least = min(l.least, l.bytes)
}

// Total is the sum of all that was added.
func (l *Ledger) Total() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bytes
}

// Reclaim runs the collector if the total has doubled since it last did. Otherwise the bytes of unreachable owners would pile up.
func (l *Ledger) Reclaim() {
	const slack = 32 << 20
	l.mu.Lock()
	due := l.bytes-l.least > l.least+slack
	if due {
		l.least = l.bytes
	}
	l.mu.Unlock()
	if due {
		runtime.GC()
		runtime.GC() // The first leaves whatever holds a sync.Pool, as compiled functions do.
	}
}
