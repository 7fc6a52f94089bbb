package npy

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func TestReadsStrings(t *testing.T) {
	arrays := must(ReadArchiveFile("testdata/strings.npz"))
	for _, name := range []string{"unicode", "big-endian", "fortran", "bytes"} {
		if a := arrays[name]; !slices.Equal(a.Shape, []int{2, 3}) || !slices.Equal(a.Strings, []string{"a", "", "büro", "a\x00b", "🙂", " "}) {
			t.Errorf("%s: got %v %q", name, a.Type, a.Strings)
		}
	}
}

func TestWritesStrings(t *testing.T) {
	for descr, a := range map[string]*array.Array{
		"U4": array.FromStrings([]string{"büro", "", "a\x00b"}, 3, 1),
		"S3": array.FromStrings([]string{"\xff", "üa"}, 2),
		"U2": array.FromStrings([]string{"ab"}),
		"U1": array.FromStrings(nil, 0, 2),
	} {
		var file bytes.Buffer
		must(0, Write(&file, a))
		if got := must(read(file.Bytes())); !strings.Contains(file.String(), descr+"'") || !got.Equal(a.Type) || !slices.Equal(got.Strings, a.Strings) {
			t.Errorf("%q comes back from %q as %q", a.Strings, file.String(), got.Strings)
		}
	}
}

func TestRefusesStringsThatWouldChange(t *testing.T) {
	_, surrogate := read(file(dict("'<U1'", "()"), "\x00\xd8\x00\x00"))
	_, narrow := read(file(dict("'|S0'", "(1000000000,)"), ""))
	zero := Write(io.Discard, array.FromStrings([]string{"a\x00"}))
	for words, err := range map[string]error{"no Unicode character": surrogate, "no width": narrow, "ends in a zero": zero} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got the error %v, want one with %q", err, words)
		}
	}
}
