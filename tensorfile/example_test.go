package tensorfile_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorfile"
)

func Example() {
	type Line struct{ Slope, Offset weft.Tensor }
	dir, err := os.MkdirTemp("", "weft")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "line.safetensors")

	if err := tensorfile.Save(path, Line{weft.Scalar(2.0), weft.Scalar(0.5)}); err != nil {
		panic(err)
	}
	fmt.Println(tensorfile.Load(path, Line{weft.Zeros(weft.Float64), weft.Zeros(weft.Float64)}))
	fmt.Println(tensorfile.Read(path))
	// Output:
	// {2 0.5} <nil>
	// map[Offset:0.5 Slope:2] <nil>
}

func ExampleReadGGUF() {
	file, err := tensorfile.ReadGGUF("testdata/tiny.gguf")
	if err != nil {
		panic(err)
	}
	weight := file.Quantized["Q4_K"]
	fmt.Println(file.Metadata["general.architecture"], weight.Shape())
	fmt.Println(weight.MatVec(weft.Ones(weft.Float32, 3, 512)).Shape())
	// Output:
	// tiny [2 512]
	// [3 2]
}
