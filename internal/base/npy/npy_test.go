package npy

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

// counting is the array that testdata/make.py saves in every dtype.
func counting(dtype array.DType) *array.Array {
	a := array.New(array.Of(dtype, 2, 3, 4))
	for k := range a.Len() {
		a.SetComplex(k, complex(float64(k), float64(-2*k)))
	}
	return a
}

func wantArray(t *testing.T, name string, got, want *array.Array) {
	t.Helper()
	if got == nil || !got.Equal(want.Type) || !bytes.Equal(got.Data, want.Data) {
		t.Errorf("%s: got %+v, want %+v", name, got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// file gives a version 1 file with any header text.
func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header))), header+data...)
}

func dict(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

func read(data []byte) (*array.Array, error) { return Read(bytes.NewReader(data), int64(len(data))) }

func readArchive(data []byte) (map[string]*array.Array, error) {
	return ReadArchive(bytes.NewReader(data), int64(len(data)))
}

func TestReadsEveryDTypeInEveryOrder(t *testing.T) {
	arrays := must(ReadArchiveFile("testdata/dtypes.npz"))
	for _, dtype := range array.DTypes(array.Any) {
		forms := []string{"", " big-endian", " fortran"}
		if dtype == array.BFloat16 {
			forms = forms[:1]
		}
		for _, form := range forms {
			name := dtype.String() + form
			wantArray(t, name, arrays[name], counting(dtype))
		}
	}
}

func TestReadsEveryVersion(t *testing.T) {
	for _, name := range []string{"version1.npy", "version2.npy", "version3.npy"} {
		wantArray(t, name, must(ReadFile("testdata/"+name)), counting(array.Float32))
	}
}

func TestReadsScalarsAndEmptyArrays(t *testing.T) {
	arrays := must(ReadArchiveFile("testdata/shapes.npz"))
	wantArray(t, "scalar", arrays["scalar"], array.Scalar(array.Float32, 2.5))
	wantArray(t, "empty", arrays["empty"], array.New(array.Of(array.Int32, 3, 0)))
	wantArray(t, "vector", arrays["vector"], array.From([]int8{1, -2}, 2))
}

func TestReadsHeadersOfOtherWriters(t *testing.T) {
	for _, header := range []string{
		`{"shape":(1,3),"fortran_order":False,"descr":"|b1"}`,
		"{'descr': '<b1', 'fortran_order': True, 'shape': (1L, 3L,) }\n", // Python 2
	} {
		wantArray(t, header, must(read(file(header, "\x00\x01\xff"))), array.From([]bool{false, true, true}, 1, 3))
	}
}

func TestWritesWhatNumPyWrites(t *testing.T) {
	var got bytes.Buffer
	for _, dtype := range []array.DType{array.Float32, array.BFloat16} {
		got.Reset()
		if err := Write(&got, counting(dtype)); err != nil {
			t.Fatal(err)
		}
		if want := must(os.ReadFile("testdata/version1.npy")); !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%v: got %q, want %q", dtype, &got, want)
		}
	}
	archive := must(zip.OpenReader("testdata/shapes.npz"))
	defer func() { _ = archive.Close() }()
	for _, member := range archive.File {
		want := must(io.ReadAll(must(member.Open())))
		got.Reset()
		if err := Write(&got, must(read(want))); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s: got %q and error %v, want %q", member.Name, &got, err, want)
		}
	}
}

func TestArchiveRoundTrip(t *testing.T) {
	var arrays []Named
	for _, dtype := range array.DTypes(array.Any) {
		if dtype != array.BFloat16 {
			arrays = append(arrays, Named{"läger/" + dtype.String() + ":0", counting(dtype)})
		}
	}
	for _, arrays := range [][]Named{arrays, nil} {
		var data bytes.Buffer
		if err := WriteArchive(&data, arrays); err != nil {
			t.Fatal(err)
		}
		got := must(readArchive(data.Bytes()))
		if len(got) != len(arrays) {
			t.Fatalf("got %d arrays, want %d", len(got), len(arrays))
		}
		for _, want := range arrays {
			wantArray(t, want.Name, got[want.Name], want.Array)
		}
	}
}

// wantRefusal also checks that the refusal comes before any large allocation.
func wantRefusal[T any](t *testing.T, read func([]byte) (T, error), data []byte, want string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := read(data)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("%s: allocated %d bytes", want, allocated)
	}
}

func TestRefusesBadArrays(t *testing.T) {
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "empty"},
		{[]byte("1,2,3\n"), "not a .npy file"},
		{[]byte("\x80\x04\x95 pickle"), "pickled"},
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), "Git LFS"},
		{must(os.ReadFile("testdata/shapes.npz")), "an archive"},
		{[]byte(magic + "\x04\x00"), "version 4.0"},
		{[]byte(magic + "\x02\x00\xff\xff\xff\xff"), "above the limit"},
		{file(dict("'<f4'", "(2,)"), "")[:30], "cut short"},
		{file(dict("'<f4'", "(2,)"), "1234"), "8 bytes, but the file holds 4"},
		{file(dict("'<f4'", "()"), "12345678"), "4 bytes, but the file holds 8"},
		{file(dict("'<f4'", "(20000, 20000)"), ""), "but the file holds 0"},
		{file(dict("'<f4'", "(1073741824, 1073741824, 16)"), ""), "larger than the limit"},
		{file(dict("'<f4'", "(99999999999999999999,)"), ""), "too large"},
		{file(dict("'<f4'", "("+strings.Repeat("1, ", 40)+")"), "1234"), "rank 40"},
		{file(dict("'<f4'", "(-1,)"), ""), "malformed"},
		{file("{}", ""), "malformed"},
		{file(dict("'|O'", "(2,)"), ""), "pickled"},
		{file(dict("'<U3'", "(2,)"), ""), "24 bytes"},
		{file(dict("'<f16'", "(2,)"), ""), `"f16" is not supported`},
		{file(dict("[('a', '<f4')]", "(2,)"), ""), "structured"},
	} {
		wantRefusal(t, read, c.data, c.want)
	}
}

// archiveOf stores content under each header, believing the header's sizes.
func archiveOf(content []byte, headers ...zip.FileHeader) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, header := range headers {
		must(must(archive.CreateRaw(&header)).Write(content))
	}
	must(0, archive.Close())
	return data.Bytes()
}

func TestRefusesBadArchives(t *testing.T) {
	good := must(os.ReadFile("testdata/shapes.npz"))
	flipped := bytes.Replace(good, []byte("\n\x01\xfe"), []byte("\n\x01\xff"), 1)
	var twice bytes.Buffer
	must(0, WriteArchive(&twice, []Named{{"x", counting(array.Int8)}, {"x", counting(array.Int8)}}))

	huge := file(dict("'|u1'", "(1000000000,)"), "x")
	size := uint64(len(huge))
	claimed := size - 1 + 1000000000
	deflated := append([]byte{1, byte(size), 0, ^byte(size), 0xff}, huge...) // one stored block

	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "empty"},
		{must(os.ReadFile("testdata/version1.npy")), "this is a .npy file"},
		{must(os.ReadFile("testdata/pickled.npz")), `array "ragged": the array holds pickled`},
		{good[:len(good)/2], "cut short"},
		{flipped, "checksum"},
		{twice.Bytes(), `two arrays are named "x"`},
		{archiveOf(huge, zip.FileHeader{Name: "x", CompressedSize64: size, UncompressedSize64: claimed}), "but the file holds"},
		{archiveOf(huge, zip.FileHeader{Name: "x", CompressedSize64: claimed, UncompressedSize64: claimed}), "declares more data"},
		{archiveOf(deflated, zip.FileHeader{Name: "x", Method: zip.Deflate, CompressedSize64: size + 5, UncompressedSize64: claimed}), "but the file holds"},
	} {
		wantRefusal(t, readArchive, c.data, c.want)
	}
}

// FuzzRead checks that no input panics, and that what is read has as many bytes as its type says.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"version1.npy", "version3.npy", "shapes.npz"} {
		f.Add(must(os.ReadFile("testdata/" + name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		arrays, _ := readArchive(data)
		if a, err := read(data); err == nil {
			arrays = map[string]*array.Array{"": a}
		}
		for _, a := range arrays {
			if len(a.Data) != a.Bytes() {
				t.Errorf("%v has %d bytes", a.Type, len(a.Data))
			}
		}
	})
}
