package tensorflow_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

func ExampleLoad() {
	model, err := tensorflow.Load("testdata/scale.pbtxt", tensorflow.WithFetches("y"))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	out, err := model.Call(context.Background(), map[string]weft.Tensor{"x": weft.From([]float32{1, 2, 3})})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(weft.Data[float32](out["y"]))
	// Output: [2 4 6]
}

func TestSignaturesAndTags(t *testing.T) {
	folder := unpack(t, "sharded_checkpoint")
	if names := must(tensorflow.Signatures(folder, tensorflow.WithTags("serve"))); !slices.Equal(names, []string{"serving_default", "text"}) {
		t.Errorf("the signatures are %q", names)
	}
	model := must(tensorflow.Load(filepath.Join(folder, "saved_model.pb")))
	defer model.Close()
	if in := model.Inputs(); len(in) != 1 || in[0].Name != "x" || !slices.Equal(in[0].Shape, []int{-1, 150}) {
		t.Errorf("the inputs are %v", in)
	}

	other := must(tensorflow.Load(folder, tensorflow.WithSignature("text")))
	defer other.Close()
	if out := other.Outputs(); len(out) != 1 || out[0].DType != weft.Int32 {
		t.Errorf("the results of the other signature are %v", out)
	}

	_, err := tensorflow.Load(folder, tensorflow.WithSignature("predict"))
	wantError(t, err, weft.ErrInvalid, `no signature "predict"`, `"serving_default" "text"`)
	_, err = tensorflow.Load(folder, tensorflow.WithTags("train"))
	wantError(t, err, weft.ErrInvalid, `"train"`, `"serve"`)
	_, err = tensorflow.SignaturesFS(cases(t), "keras_lstm/model", weft.WithThreads(1))
	wantError(t, err, weft.ErrInvalid, "WithTags")
	_, err = weft.Jit(model.Apply, tensorflow.WithInit("init")).Call(t.Context(), nil)
	wantError(t, err, weft.ErrInvalid, "tensorflow.WithInit does not apply")
}

func TestDamagedSavedModel(t *testing.T) {
	const graph, index, data = "saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"
	halve := func(content []byte) []byte { return content[:len(content)/2] }
	flip := func(content []byte) []byte {
		for i := range len(content) / 2 {
			content[i] ^= 1
		}
		return content
	}
	other := func([]byte) []byte { return must(fs.ReadFile(cases(t), "hash_table/model/"+index)) }
	for _, test := range []struct {
		file   string
		damage func([]byte) []byte // nil removes the file
		says   string
	}{
		{graph, nil, "no saved_model.pb"},
		{graph, halve, "saved_model.pb is truncated or corrupt"},
		{graph, func([]byte) []byte { return nil }, "saved_model.pb is empty"},
		{"variables", nil, "variables folder, which holds its weights, is missing"},
		{index, nil, "index cannot be read"},
		{index, halve, "index is truncated"},
		{index, flip, "a checksum does not match"},
		{index, other, "belongs to another model"},
		{data, nil, "variables.data-00000-of-00001"},
		{data, func(content []byte) []byte { return content[:10] }, "variables.data-00000-of-00001 is truncated"},
		{data, flip, "the checksum of"},
	} {
		t.Run(test.says, func(t *testing.T) {
			folder := unpack(t, "keras_lstm")
			path := filepath.Join(folder, test.file)
			if test.damage == nil {
				must(0, os.RemoveAll(path))
			} else {
				must(0, os.WriteFile(path, test.damage(must(os.ReadFile(path))), 0o600))
			}
			_, err := tensorflow.Load(folder)
			wantError(t, err, weft.ErrInvalid, folder, test.says)
		})
	}
}

func TestOtherFiles(t *testing.T) {
	index := must(fs.ReadFile(cases(t), "keras_lstm/model/variables/variables.index"))
	for content, says := range map[string]string{
		"PK\x03\x04\x14\x00":                 ".keras model; load it with keras.saving.load_model",
		"\x89HDF\r\n\x1a\n":                  ".h5 model; load it with keras.saving.load_model",
		"\x1c\x00\x00\x00TFL3":               "TensorFlow Lite",
		"version https://git-lfs.github.com": "git lfs pull",
		"\x08\x07\x12\x07pytorch":            "ONNX",
		string(index):                        "holds weights but no graph",
		`node { name: "x" op: `:              "no GraphDef in text form",
		"\x0a\x7f\x0a\x01x":                  "truncated or corrupt",
		"# nothing":                          "holds no graph",
	} {
		_, err := tensorflow.LoadFS(fstest.MapFS{"m": {Data: []byte(content)}}, "m")
		wantError(t, err, weft.ErrInvalid, says)
	}
	_, err := tensorflow.LoadFS(cases(t), "keras_lstm")
	wantError(t, err, weft.ErrInvalid, "did you mean its folder model?")
	_, err = tensorflow.Load("testdata/absent")
	wantError(t, err, fs.ErrNotExist, "testdata/absent")
	_, err = tensorflow.LoadFS(nil, "m")
	wantError(t, err, weft.ErrInvalid, "nil")
}
