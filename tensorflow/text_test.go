package tensorflow_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/tensorflow"
)

// textCases holds what testdata/make_text.py wrote.
func textCases(t *testing.T) fs.FS { return openArchive(t, "testdata/text.zip") }

func callText(t *testing.T, name string, in named) (named, error) {
	model := must(tensorflow.LoadFS(textCases(t), name+"/model"))
	defer model.Close()
	return model.Call(t.Context(), in)
}

func TestStringOpsAgreeWithTensorFlow(t *testing.T) {
	files := textCases(t)
	for _, entry := range must(fs.ReadDir(files, ".")) {
		name := entry.Name()
		t.Run(name, func(t *testing.T) {
			out := must(callText(t, name, tensorsIn(files, name+"/inputs.npz")))
			for result, want := range tensorsIn(files, name+"/expected.npz") {
				switch got := out[result]; {
				case name == "jpeg_files":
					wantSameImage(t, result, got, want)
				case want.DType() != weft.String:
					wantClose(t, result, got, want)
				case !slices.Equal(got.Shape(), want.Shape()) || !slices.Equal(weft.Strings(got), weft.Strings(want)):
					t.Errorf("%s is %q of shape %v, want %q of shape %v", result, weft.Strings(got), got.Shape(), weft.Strings(want), want.Shape())
				}
			}
		})
	}
}

// wantSameImage allows for JPEG's decoders, which need not agree. TensorFlow's has a fast transform that truncates.
func wantSameImage(t *testing.T, name string, got, want weft.Tensor) {
	t.Helper()
	x, y := must(bridge.Array(got)), must(bridge.Array(want))
	if !x.Equal(y.Type) {
		t.Fatalf("%s is %v, want %v", name, x.Type, y.Type)
	}
	for i := range x.Len() {
		if max(x.Int(i)-y.Int(i), y.Int(i)-x.Int(i)) > 5 {
			t.Fatalf("element %d of %s is %v, want %v", i, name, x.Float(i), y.Float(i))
		}
	}
}

// Under Jit nothing can be cut, as in a built package. So the lengths that depend on the strings have fixed room.
func TestStringModelsAreOneProgram(t *testing.T) {
	files := textCases(t)
	for name, result := range map[string]string{"mapped_files": "o0", "keras_text": "o3", "estimator_table": "y"} {
		model := must(tensorflow.LoadFS(files, name+"/model", tensorflow.WithFetches(result)))
		out := must(weft.Jit(model.Apply).Call(t.Context(), tensorsIn(files, name+"/inputs.npz")))
		wantClose(t, name, out[result], tensorsIn(files, name+"/expected.npz")[result])
		model.Close()
	}
}

func TestBadStringsAreReported(t *testing.T) {
	files := textCases(t)
	with := func(name, input string, at int, change func(string) string) named {
		in := tensorsIn(files, name+"/inputs.npz")
		strings := slices.Clone(weft.Strings(in[input]))
		strings[at] = change(strings[at])
		in[input] = weft.FromStrings(strings, in[input].Shape()...)
		return in
	}
	is := func(s string) func(string) string { return func(string) string { return s } }
	halved := func(s string) string { return s[:len(s)/2-1] }
	vast := func(png string) string {
		data := []byte(png)
		binary.BigEndian.PutUint64(data[16:], 5000<<32|5000)
		binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
		return string(data)
	}
	for _, c := range []struct {
		name, input string
		at          int
		change      func(string) string
		kind        error
		says        string
	}{
		{"numbers", "n", 1, is("1.5"), weft.ErrInvalid, `"1.5" is not a number of type int`},
		{"records", "x", 1, is("1,2"), weft.ErrInvalid, "record 1 has 2 fields, not 3"},
		{"records", "x", 0, is(",2,a"), weft.ErrInvalid, "record 0 lacks field 0"},
		{"records", "b", 1, is("1234"), weft.ErrInvalid, "equally long"},
		{"examples", "x", 1, halved, weft.ErrInvalid, "record 1: it is not a serialised tf.Example"},
		{"examples", "x", 1, is(""), weft.ErrInvalid, `the feature "x" of record 1: it is missing`},
		{"examples", "x", 1, func(s string) string {
			return strings.Replace(s, "\n\x01x", "\n\x01y", 1) + "\n\t\n\a\n\x01x\x12\x02\n\x00"
		}, weft.ErrInvalid, "it holds string"},
		{"mapped_files", "x", 1, is("a+b/"), weft.ErrInvalid, "not base64"},
		{"jpeg_files", "x", 0, is("text"), weft.ErrInvalid, "is no JPEG, PNG, GIF or BMP"},
		{"jpeg_files", "x", 0, halved, weft.ErrInvalid, "cannot be decoded"},
		{"other_files", "x", 2, vast, weft.ErrLimit, "claims 25000000 pixels"},
	} {
		_, err := callText(t, c.name, with(c.name, c.input, c.at, c.change))
		wantError(t, err, c.kind, c.says)
	}
}

func TestVocabulariesStayInTheModelsFolder(t *testing.T) {
	folder := t.TempDir()
	outside := filepath.Join(folder, "words.txt")
	graph := func(file string) []byte {
		return []byte(node("x", "Placeholder", "dtype=type: DT_STRING") + constant("file", "dtype: DT_STRING string_val: '"+filepath.ToSlash(file)+"'") +
			constant("none", "dtype: DT_INT64 int64_val: -1") + node("table", "HashTableV2", "key_dtype=type: DT_STRING", "value_dtype=type: DT_INT64") +
			node("init", "InitializeTableFromTextFileV2", "table", "file", "key_index=i: -2", "value_index=i: -1") +
			node("y", "LookupTableFindV2", "table", "x", "none", "Tout=type: DT_INT64"))
	}
	files := fstest.MapFS{
		"words.txt": {Data: []byte("secret\n")}, "gap/graph.pbtxt": {Data: graph("words.txt")}, "gap/words.txt": {Data: []byte("a\n\nb\n")},
		"up/graph.pbtxt": {Data: graph("../words.txt")}, "absolute/graph.pbtxt": {Data: graph(outside)}, "link/graph.pbtxt": {Data: graph("words.txt")},
		"copied/graph.pbtxt": {Data: graph(outside)}, "copied/words.txt": {Data: []byte("a\nb\n")},
	}
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	options := []weft.Option{tensorflow.WithFetches("y"), tensorflow.WithInit("init")}
	for _, load := range []func(name string) (*weft.Model, error){
		func(name string) (*weft.Model, error) {
			return tensorflow.Load(filepath.Join(folder, name, "graph.pbtxt"), options...)
		},
		func(name string) (*weft.Model, error) {
			return tensorflow.LoadFS(os.DirFS(folder), name+"/graph.pbtxt", options...)
		},
	} {
		model := must(load("copied"))
		out := must(model.Call(t.Context(), named{"x": weft.FromStrings([]string{"b", "secret"})}))
		wantClose(t, "y", out["y"], weft.From([]int64{1, -1}))
		model.Close()
		for _, name := range []string{"up", "absolute"} {
			_, err := load(name)
			wantError(t, err, fs.ErrNotExist, "copy the file to words.txt")
		}
		_, err := load("gap")
		wantError(t, err, weft.ErrInvalid, "line 2", "empty")
		if link := filepath.Join(folder, "link", "words.txt"); os.Symlink(outside, link) == nil {
			_, err = load("link")
			wantError(t, err, weft.ErrInvalid, "link")
			_ = os.Remove(link)
		}
	}
}

func TestCorruptStringsInACheckpoint(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"} {
		files[name] = &fstest.MapFile{Data: must(fs.ReadFile(textCases(t), "restored_tables/model/"+name))}
	}
	data := files["variables/variables.data-00000-of-00001"].Data
	data[bytes.Index(data, []byte("team"))]++
	_, err := tensorflow.LoadFS(files, ".")
	wantError(t, err, weft.ErrInvalid, "checksum")
}
