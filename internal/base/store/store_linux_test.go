//go:build amd64 || arm64

package store

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/weft/weft/internal/base/array"
)

const large = 3<<20 + 5

var largeType = array.Of(array.Uint8, large)

// source returns an open file of random bytes, and those.
func source(t *testing.T) (*os.File, []byte) {
	t.Helper()
	content := make([]byte, 2*large+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	file, err := os.Create(filepath.Join(t.TempDir(), "weights"))
	if err == nil {
		t.Cleanup(func() { _ = file.Close() })
		_, err = file.Write(content)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file, content
}

func needDisk(t *testing.T) {
	t.Helper()
	file := nameless()
	if file == nil || !hasRoom(file, 4*large) {
		t.Skip("there is no disk for temporary files")
	}
	_ = file.Close()
}

// collectUntil runs the collector until only so many bytes are stored.
func collectUntil(t *testing.T, stored int) {
	t.Helper()
	for start := time.Now(); Bytes() != stored; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Since(start) > time.Minute {
			t.Fatalf("%d bytes are stored, want %d", Bytes(), stored)
		}
	}
}

// residentPages counts the pages of data that are in this process's page tables.
func residentPages(t *testing.T, data []byte) (count int) {
	t.Helper()
	page := os.Getpagesize()
	table := make([]byte, len(data)/page*8)
	file, err := os.Open("/proc/self/pagemap")
	if err == nil {
		defer func() { _ = file.Close() }()
		_, err = file.ReadAt(table, int64(addressOf(data))/int64(page)*8)
	}
	if err != nil {
		t.Skip(err)
	}
	for i := 7; i < len(table); i += 8 {
		count += int(table[i] >> 7)
	}
	return count
}

func TestArraysOutlastTheirSourceAndEviction(t *testing.T) {
	for _, kind := range []string{"file", "reader", "no folder"} {
		t.Run(kind, func(t *testing.T) {
			file, content := source(t)
			var from io.ReaderAt = file
			switch kind {
			case "file":
				needDisk(t)
			case "reader":
				from = bytes.NewReader(content)
			default:
				t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
			}
			var s Store
			first, second := s.Read(largeType, from, 1), s.Read(largeType, from, large+1)
			if s.Read(largeType, from, large+2) != nil {
				t.Error("an array was read past the end")
			}
			s.Close()
			if err := file.Truncate(0); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				for i, a := range []*array.Array{first, second} {
					if !bytes.Equal(a.Data, content[1+i*large:][:large]) || addressOf(a.Data)%array.Alignment != 0 {
						t.Fatalf("array %d is wrong or misaligned", i)
					}
					Evict(a.Data)
					if gone := residentPages(t, a.Data) == 0; gone != (kind == "file") {
						t.Errorf("array %d: its pages are gone: %t", i, gone)
					}
				}
			}
			runtime.KeepAlive(first)
			runtime.KeepAlive(second)
		})
	}
}

func TestWhatStaysInTheHeap(t *testing.T) {
	file, _ := source(t)
	var s Store
	defer s.Close()
	if s.Read(array.Of(array.Uint8, heapBytes/2), file, 0) != nil {
		t.Error("a small model was stored")
	}
	if s.Read(largeType, file, 0) == nil || s.Read(array.Of(array.Uint8, leastArray), file, 0) == nil {
		t.Error("a large model was not stored")
	}
	for _, typ := range []array.Type{array.Of(array.Uint8, leastArray-1), array.Of(array.Bool, large), array.Of(array.Complex64, large/8)} {
		if s.Read(typ, file, 0) != nil {
			t.Errorf("a %v was stored", typ)
		}
	}
}

func TestBytesLastAsLongAsAnArrayOrAHold(t *testing.T) {
	file, content := source(t)
	read := func() *array.Array {
		var s Store
		defer s.Close()
		return s.Read(largeType, file, 0)
	}
	collectUntil(t, 0)
	shared, copied, held := As(array.Of(array.Int8, large), read()), Detach(read()), read()
	data, hold := held.Data, Hold([][]byte{held.Data[5:], content})
	runtime.KeepAlive(held)
	collectUntil(t, 2*large)
	runtime.GC()
	for i, got := range [][]byte{shared.Data, copied.Data, data} {
		if !bytes.Equal(got, content[:large]) {
			t.Errorf("array %d is wrong", i)
		}
	}
	runtime.KeepAlive(shared)
	runtime.KeepAlive(hold)
	collectUntil(t, 0)
	if Detach(copied) != copied {
		t.Error("an array in the heap was copied")
	}
}
