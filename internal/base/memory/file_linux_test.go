//go:build amd64 || arm64

package memory

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"
)

const fileBytes = 8<<20 + 100

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileOfSevens(t *testing.T) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "sevens")
	check(t, os.WriteFile(path, bytes.Repeat([]byte{7}, fileBytes), 0o644))
	return path
}

func mapFile(t *testing.T, path string, flag int) []byte {
	t.Helper()
	f, err := os.OpenFile(path, flag, 0)
	check(t, err)
	data := MapFile(f.Fd(), fileBytes)
	check(t, f.Close())
	return data
}

// mappingsOf asks the kernel how often a file is mapped, and how much of that is resident.
func mappingsOf(t *testing.T, path string) (count, resident int) {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/smaps")
	check(t, err)
	for _, match := range regexp.MustCompile(`(?s)`+regexp.QuoteMeta(path)+`.*?\nRss: +(\d+)`).FindAllSubmatch(maps, -1) {
		kibibytes, err := strconv.Atoi(string(match[1]))
		check(t, err)
		count, resident = count+1, resident+kibibytes<<10
	}
	return count, resident
}

// collectUntil collects garbage until a file has that many mappings. Finalizers run in their own time.
func collectUntil(t *testing.T, path string, want int) {
	t.Helper()
	for range 2000 {
		runtime.GC()
		time.Sleep(time.Millisecond)
		if count, _ := mappingsOf(t, path); count == want {
			return
		}
	}
	t.Fatalf("the file never comes to have %d mappings", want)
}

func wantSevens(t *testing.T, data []byte, n int) {
	t.Helper()
	if got := bytes.Count(data, []byte{7}); got != n {
		t.Fatalf("%d bytes are right, of %d", got, n)
	}
}

func TestASliceKeepsItsFileMappedAndNoOther(t *testing.T) {
	path := fileOfSevens(t)
	tail := mapFile(t, path, os.O_RDONLY)[fileBytes-10:]
	for range 20 {
		wantSevens(t, mapFile(t, path, os.O_RDONLY)[:10], 10)
	}
	check(t, os.Remove(path))
	collectUntil(t, path, 1)
	wantSevens(t, tail, 10)
	collectUntil(t, path, 0)

	// The heap has its pages back, as ordinary ones that Evict leaves alone.
	for range 25 {
		data := bytes.Repeat([]byte{7}, fileBytes)
		Evict(data[4<<20:][:1<<20])
		wantSevens(t, data, fileBytes)
	}
}

func TestEvictedPagesComeBack(t *testing.T) {
	path := fileOfSevens(t)
	data := mapFile(t, path, os.O_RDONLY)
	if _, resident := mappingsOf(t, path); resident != 0 {
		t.Errorf("%d bytes are resident before any is read", resident)
	}
	wantSevens(t, data, fileBytes)
	Evict(nil)
	if _, resident := mappingsOf(t, path); resident < fileBytes {
		t.Errorf("only %d bytes are resident after all are read", resident)
	}
	Evict(data[1 : fileBytes-1])
	if _, resident := mappingsOf(t, path); resident != 0 {
		t.Errorf("%d bytes are still resident", resident)
	}
	wantSevens(t, data, fileBytes)
}

func TestAFileThatCannotBeMappedGivesNil(t *testing.T) {
	if mapFile(t, fileOfSevens(t), os.O_WRONLY) != nil {
		t.Error("a file that cannot be read is mapped")
	}
}
